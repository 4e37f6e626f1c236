// Package typescript checks TypeScript projects with their own compiler.
package typescript

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project/tsconfig"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// project is a tsconfig.json, or a config that one refers to.
type project struct {
	*tsconfig.Config
	file       string
	references []*project
	// sources are the files that it is to check. One that has none only lists or lends settings.
	sources []change.Entry
	// reachesOut is set if it may include files outside its folder.
	reachesOut bool
}

// workspace is the TypeScript of one snapshot.
type workspace struct {
	*toolrun.View
	// ctx serves the lookups that the workspace makes on demand.
	ctx      context.Context
	projects []*project
	// scripts are all the snapshot's source files, in a project or not.
	scripts   []change.Entry
	manifests map[string]*manifest
	links     map[[2]string]string
	// imports holds, once scan has run, where each script's imports may lead.
	imports map[string][]target
	// compilers is filled while planning: a job runs beside others, and the workspace is not safe for that.
	compilers map[*project]compiler
}

func isTyped(file string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".cts", ".vue"}, path.Ext(file))
}

func isPlain(file string) bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, path.Ext(file))
}

func isInput(file string) bool {
	return isTyped(file) || isPlain(file) || path.Ext(file) == ".json" || IsLock(file)
}

func openWorkspace(ctx context.Context, v *toolrun.View) (*workspace, error) {
	w := &workspace{View: v, ctx: ctx, manifests: map[string]*manifest{}, links: map[[2]string]string{}, compilers: map[*project]compiler{}}
	files, err := v.Projects(ctx, func(name string) bool { return name == "tsconfig.json" })
	if err != nil || len(files) == 0 {
		return w, err
	}
	loader := &tsconfig.Loader{
		Has:       func(file string) bool { return v.Has(ctx, file) || w.isOnlyOnDisk(file) },
		Text:      w.text,
		InPackage: w.inPackage,
		// The compiler reports it, with its place.
		Problem: func(string, error) {},
	}
	for _, file := range files {
		w.load(loader, file)
	}
	all, err := v.Files(ctx)
	for _, file := range all {
		if (isTyped(file.Path) || isPlain(file.Path)) && !isInstalled(file.Path) {
			w.scripts = append(w.scripts, file)
			for _, p := range w.owners(file.Path) {
				p.sources = append(p.sources, file)
			}
		}
	}
	return w, err
}

func isInstalled(file string) bool {
	return strings.HasPrefix(file, "node_modules/") || strings.Contains(file, "/node_modules/")
}

// isOnlyOnDisk reports whether a config is installed, or generated in a folder such as .nuxt.
func (w *workspace) isOnlyOnDisk(file string) bool {
	if !isInstalled(file) && !strings.Contains("/"+path.Dir(file), "/.") || path.Dir(file) == "." {
		return false
	}
	info, err := os.Stat(w.OnDisk(file))
	return err == nil && info.Mode().IsRegular()
}

func (w *workspace) text(file string) string {
	data, err := w.Text(w.ctx, file)
	if err != nil && w.isOnlyOnDisk(file) {
		data, _ = os.ReadFile(w.OnDisk(file))
	}
	return string(text.Decode(data))
}

// inPackage finds a config that is extended through a package, installed or of this workspace.
func (w *workspace) inPackage(dir, spec string) (places []string) {
	name, rest := splitPackage(spec)
	if home := w.linked(dir, name); home != "" {
		places = append(places, path.Join(home, rest))
		for _, entry := range w.manifest(home).entries() {
			if path.Ext(entry) == ".json" && strings.HasPrefix(path.Base(entry), path.Base(rest)) {
				places = append(places, path.Join(home, entry))
			}
		}
		return places
	}
	for _, dir := range toolrun.Upward(dir) {
		places = append(places, path.Join(dir, "node_modules", spec))
	}
	return places
}

func (w *workspace) load(loader *tsconfig.Loader, file string) *project {
	if at := slices.IndexFunc(w.projects, func(p *project) bool { return p.file == file }); at >= 0 {
		return w.projects[at]
	}
	p := &project{Config: loader.Load(file), file: file}
	p.reachesOut = slices.ContainsFunc(slices.Concat(p.Files, p.Include), func(pattern string) bool { return !toolrun.Under(p.Dir, p.Expand(pattern)) })
	w.projects = append(w.projects, p)
	for _, reference := range p.References {
		p.references = append(p.references, w.load(loader, reference))
	}
	return p
}

// isCatchAll reports whether a project takes in everything below it only for want of saying otherwise.
func (p *project) isCatchAll() bool { return p.Files == nil && p.Include == nil }

func (p *project) allowsJS() bool { return p.AllowJS != nil && *p.AllowJS }

// owners lists the projects that include a script. A catch-all yields to any project below it:
// it is often only there to be extended.
func (w *workspace) owners(file string) []*project {
	var owners []*project
	for _, p := range w.projects {
		if (p.reachesOut || toolrun.Under(p.Dir, file)) && (!isPlain(file) || p.allowsJS()) && p.Includes(file) {
			owners = append(owners, p)
		}
	}
	if len(owners) < 2 {
		return owners
	}
	return slices.DeleteFunc(slices.Clone(owners), func(p *project) bool {
		return p.isCatchAll() && slices.ContainsFunc(owners, p.isAbove)
	})
}

func (p *project) isAbove(other *project) bool {
	return p.Dir != other.Dir && toolrun.Under(p.Dir, other.Dir)
}

// nearest lists the projects in the closest folder above a file that has any.
func (w *workspace) nearest(file string) (found []*project) {
	for _, dir := range toolrun.Upward(path.Dir(file)) {
		for _, p := range w.projects {
			if p.Dir == dir {
				found = append(found, p)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// withReferences lists projects and all that they refer to, each after its references.
func withReferences(projects []*project) []*project {
	var order []*project
	seen := map[*project]bool{}
	var visit func(*project)
	visit = func(p *project) {
		if seen[p] {
			return
		}
		seen[p] = true
		for _, reference := range p.references {
			visit(reference)
		}
		order = append(order, p)
	}
	for _, p := range projects {
		visit(p)
	}
	return order
}
