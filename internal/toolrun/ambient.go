package toolrun

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// toolsIn lists the packages of a lock file that bear on every file: the job's tools, those that its
// settings load, and those that bring ambient types.
func (r *reach) toolsIn(u *upgrade) []string {
	tools, known := r.tools[u]
	if known {
		return tools
	}
	tools = slices.DeleteFunc(u.diff.Names(), func(name string) bool { return !r.job.Packages.isTool(name) })
	// The snapshot has been listed before, or no job would have run.
	files, _ := r.Files(r.ctx)
	var scripts []string
	for _, file := range files {
		isInside := UnderAny(r.job.Dirs, file.Path)
		switch {
		case project.IsForeign(file.Path):
		case glob.Any(r.job.Packages.Settings, file.Path):
			tools = append(tools, r.loadedBy(u, file.Path)...)
		case isInside && ecosystemOf(file.Path) == project.NPM:
			scripts = append(scripts, file.Path)
		}
	}
	if u.ecosystem == project.NPM && !r.job.Packages.IgnoresImports {
		tools = append(tools, r.ambientPackages(u, scripts)...)
	}
	tools = union(tools, nil)
	r.tools[u] = tools
	return tools
}

func (p *Packages) isTool(name string) bool {
	// To path.Match, a * stops at the slash after a scope.
	flat := func(name string) string { return strings.ReplaceAll(name, "/", "+") }
	return slices.ContainsFunc(p.Tools, func(pattern string) bool {
		matches, _ := path.Match(flat(pattern), flat(name))
		return matches
	})
}

var (
	quoted = lazy.Regexp("[\"'`]([@\\w][\\w@./-]*)[\"'`]")
	// pluginList matches mypy's and pylint's setting, as a list in TOML or as lines in an INI file.
	pluginList = lazy.Regexp(`(?m)^\s*(?:load[-_])?plugins\s*[=:]\s*(\[[^\]]*\]|.*(?:\n[ \t]+.*)*)`)
	moduleName = lazy.Regexp(`\w[\w.]*`)
)

// loadedBy lists the packages that a config file may load. JavaScript's tools name them in too many ways
// to tell apart, so there any string counts.
func (r *reach) loadedBy(u *upgrade, file string) (names []string) {
	content, _ := r.Text(r.ctx, file)
	var specs []string
	if u.ecosystem == project.PyPI {
		for _, match := range pluginList().FindAllSubmatch(content, -1) {
			specs = append(specs, moduleName().FindAllString(string(match[1]), -1)...)
		}
	} else {
		for _, match := range quoted().FindAllSubmatch(content, -1) {
			specs = append(specs, string(match[1]))
		}
	}
	for _, spec := range specs {
		names = append(names, r.packagesBehind(u, spec)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !u.diff.Has(name) })
}

// ambientPackages lists the changed packages whose types, once one script takes them in, all others see.
func (r *reach) ambientPackages(u *upgrade, scripts []string) (names []string) {
	graph, err := r.graph()
	if err != nil {
		return u.diff.Names()
	}
	links, err := graph.AllLinks(r.ctx, scripts)
	if err != nil {
		return u.diff.Names()
	}
	searched := map[string]bool{}
	for _, link := range links {
		if link.To != "" {
			continue
		}
		for _, name := range r.packagesBehind(u, link.Spec) {
			if slices.Contains(names, name) || u.reach(link.From, name) == "" {
				continue
			}
			home := r.InstalledAt(path.Dir(link.From), name)
			if r.sharesImport(link) || home != "" && !searched[home] && declaresGlobals(r.OnDisk(home)) {
				names = append(names, name)
			}
			searched[home] = true
		}
	}
	return names
}

var (
	globalDeclaration = lazy.Regexp(`(?m)^\s*declare\s+(?:global\b|module\s+["'][^.])`)
	bareImport        = lazy.Regexp(`^\s*import\s*["']`)
)

// sharesImport reports whether an import is there for what it does to other files.
func (r *reach) sharesImport(link importgraph.Link) bool {
	if project.IsDeclaration(link.From) || link.Kind == imports.Reference {
		return true
	}
	content, err := r.Text(r.ctx, link.From)
	lines := text.Lines(content)
	isBare := link.Line > 0 && link.Line <= len(lines) && bareImport().MatchString(lines[link.Line-1])
	return err != nil || isBare || globalDeclaration().Match(content)
}

// declaresGlobals reports whether an installed package adds to the global scope or to another package.
func declaresGlobals(dir string) (found bool) {
	// The final separator makes the walk enter a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(name string, _ fs.DirEntry, _ error) error {
		if !project.IsDeclaration(name) {
			return nil
		}
		content, _ := os.ReadFile(name)
		found = globalDeclaration().Match(content)
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// InstalledAt returns the path from the root at which Node would find a package from dir, or "".
func (v *View) InstalledAt(dir, name string) string {
	if v.Change.Root == "" {
		return ""
	}
	for _, dir := range Upward(dir) {
		file := path.Join(dir, "node_modules", name)
		if _, err := os.Lstat(v.OnDisk(file)); err == nil {
			return file
		}
	}
	return ""
}
