package typescript

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// library is a workspace package that others import through its build output, with no project
// reference to say so.
type library struct {
	dir     string
	project *project
	// declarations are the files through which it is imported, and outDir the folder that holds them.
	declarations []string
	outDir       string
}

// libraryFinder follows imports of workspace packages to those whose output may not fit the snapshot.
type libraryFinder struct {
	*workspace
	// differing are the paths that the change touches or that are otherwise on disk.
	differing []string
	// visited tells of each package whether it is stale or leads to one that is.
	visited map[string]bool
	stale   []*library
}

func (w *workspace) newLibraryFinder() (*libraryFinder, error) {
	f := &libraryFinder{workspace: w, visited: map[string]bool{}}
	manifests, err := w.Projects(w.ctx, func(name string) bool { return name == "package.json" })
	if err != nil || len(manifests) == 0 || slices.Equal(manifests, []string{"package.json"}) {
		return f, err
	}
	unstaged, err := w.Unstaged()
	f.differing = slices.Concat(unstaged, w.Touched)
	return f, errors.Join(err, w.scan())
}

// visitProject reports whether a project, or one that it refers to, imports a stale library.
func (f *libraryFinder) visitProject(p *project) (needs bool) {
	referenced := withReferences([]*project{p})
	for _, p := range referenced {
		needs = f.visitImports(p.sources, referenced) || needs
	}
	return needs
}

func (f *libraryFinder) visitImports(sources []change.Entry, referenced []*project) (needs bool) {
	for _, source := range sources {
		for _, t := range f.imports[source.Path] {
			if t.isPackage && !slices.ContainsFunc(referenced, func(p *project) bool { return p.Dir == t.place }) {
				needs = f.visitPackage(t.place) || needs
			}
		}
	}
	return needs
}

func (f *libraryFinder) visitPackage(dir string) bool {
	if needs, seen := f.visited[dir]; seen {
		return needs
	}
	f.visited[dir] = false
	inside := slices.DeleteFunc(slices.Clone(f.scripts), func(e change.Entry) bool { return !toolrun.Under(dir, e.Path) })
	needs := f.visitImports(inside, nil)
	if l := f.library(dir); l != nil {
		differs := slices.ContainsFunc(f.differing, func(file string) bool { return toolrun.Under(dir, file) && (isInput(file) || path.Ext(file) == "") })
		if needs = needs || differs || f.IsOtherCommit() || !l.isNewerThan(f.View, inside); needs {
			f.stale = append(f.stale, l)
		}
	}
	f.visited[dir] = needs
	return needs
}

// library describes a package, or returns nil if its types come straight from tracked files.
func (w *workspace) library(dir string) *library {
	var declared, implied []string
	for i, entry := range w.manifest(dir).entries() {
		file := path.Join(dir, entry)
		ending := path.Ext(file)
		switch {
		case isTyped(file) && (i == 0 && w.Has(w.ctx, file) || !strings.HasSuffix(strings.TrimSuffix(file, ending), ".d")):
			return nil
		case strings.Contains(file, "*") || w.Has(w.ctx, file):
		case isTyped(file):
			declared = append(declared, file)
		case isPlain(file):
			implied = append(implied, strings.TrimSuffix(file, ending)+".d"+strings.Replace(strings.TrimSuffix(ending, "x"), "js", "ts", 1))
		}
	}
	l := &library{dir: dir, declarations: declared}
	if len(declared) == 0 {
		l.declarations = implied
	}
	if len(l.declarations) == 0 {
		return nil
	}
	l.outDir = path.Dir(l.declarations[0])
	if at := slices.IndexFunc(w.projects, func(p *project) bool { return p.Dir == dir && len(p.sources) > 0 }); at >= 0 {
		l.project = w.projects[at]
		for _, configured := range []string{l.project.OutDir, l.project.DeclarationDir} {
			if configured = l.project.Expand(configured); configured != "" && toolrun.Under(configured, l.declarations[0]) {
				l.outDir = configured
			}
		}
	}
	if l.outDir == dir {
		return nil
	}
	return l
}

// isNewerThan reports whether the declarations on disk were written after each of the sources.
func (l *library) isNewerThan(v *toolrun.View, sources []change.Entry) bool {
	built, err := os.Stat(v.OnDisk(l.declarations[0]))
	return err == nil && !slices.ContainsFunc(sources, func(source change.Entry) bool {
		info, err := os.Stat(v.OnDisk(source.Path))
		return err == nil && info.ModTime().After(built.ModTime())
	})
}

// rebuild emits a library's declarations into the mirror. Where a bundler lays them out otherwise
// than tsc does, the ones from the disk have to do.
func (b *build) rebuild(ctx context.Context, checkout *toolrun.Checkout, l *library, report *toolrun.Report) error {
	if l.project != nil {
		if done, err := b.emit(ctx, checkout, l); done || err != nil {
			return err
		}
	}
	var touched []change.Entry
	for _, file := range b.Touched {
		if toolrun.Under(l.dir, file) && isScript(file) {
			touched = append(touched, change.Entry{Path: file})
		}
	}
	if len(touched) == 0 {
		return nil
	}
	if !l.isNewerThan(b.View, touched) {
		return fmt.Errorf("%s is missing or older than the change, so what imports it cannot be checked: build %s first", l.declarations[0], l.dir)
	}
	report.BuiltFromHead = l.declarations[0]
	return nil
}

// emit reports whether tsc wrote all the declarations that the package offers. Errors in the
// library are the business of its own job.
func (b *build) emit(ctx context.Context, checkout *toolrun.Checkout, l *library) (done bool, err error) {
	state, err := checkout.CacheDir()
	if err != nil {
		return false, err
	}
	c, fresh := b.compilers[l.project], filepath.Join(state, "declarations")
	if err := os.RemoveAll(fresh); err != nil {
		return false, err
	}
	if len(l.project.references) > 0 {
		if _, err := b.claimOutputs(checkout, withReferences(l.project.references)); err != nil {
			return false, err
		}
		if _, err := c.run(ctx, checkout, append([]string{"--build"}, l.project.References...)...); err != nil {
			return false, err
		}
	}
	out, err := c.run(ctx, checkout, "-p", "./"+l.project.file, "--noEmit", "false", "--noEmitOnError", "false", "--declaration",
		"--emitDeclarationOnly", "--outDir", fresh, "--declarationDir", fresh, "--incremental", "--tsBuildInfoFile", filepath.Join(fresh, ".tsbuildinfo"))
	if err != nil || slices.ContainsFunc(parse(checkout, ".", out.Both()), stopsDeclarations) {
		return false, err
	}
	// With tests or a config file in the project, tsc keeps the folder of the sources in the paths.
	for _, top := range []string{fresh, filepath.Join(fresh, "src")} {
		if !slices.ContainsFunc(l.declarations, func(file string) bool {
			rel, inside := strings.CutPrefix(file, l.outDir+"/")
			return !inside || toolrun.FileVersion(filepath.Join(top, rel)) == ""
		}) {
			if err := checkout.PrepareOutput(l.outDir, true); err != nil {
				return false, err
			}
			return true, os.Rename(top, checkout.Path(l.outDir))
		}
	}
	return false, nil
}
