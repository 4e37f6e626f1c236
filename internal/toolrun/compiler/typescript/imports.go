package typescript

import (
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/pkg/change"
)

// findImporters asks the import graph who imports what. The graph knows only the snapshot, so it is told
// where aliases in installed or generated configs, and links in node_modules, lead.
func (w *workspace) findImporters() (*importgraph.Importers, error) {
	graph, err := w.graph()
	if err != nil {
		return nil, err
	}
	return graph.Importers(w.ctx, imports.JavaScript, func(file, spec string) []string {
		return w.placesOf(path.Dir(file), spec, w.governing(file))
	})
}

// governing lists the projects whose settings may apply to a script's imports.
func (w *workspace) governing(file string) []*tsProject {
	projects, known := w.governors[file]
	if !known {
		projects = slices.Concat(w.owners(file), w.nearest(file))
		w.governors[file] = projects
	}
	return projects
}

// placesOf lists where a module that is named in dir may be: a file with any ending, or anything in a folder.
func (w *workspace) placesOf(dir, spec string, governing []*tsProject) []string {
	if strings.HasPrefix(spec, ".") {
		return []string{path.Join(dir, spec)}
	}
	var places []string
	for _, p := range governing {
		configured, _ := p.Places(spec)
		places = append(places, configured...)
	}
	name, _ := project.SplitPackage(spec)
	if home := w.linked(dir, name); home != "" {
		places = append(places, home)
	}
	return places
}

// importedPackages lists the folders of the workspace packages that the scripts import by name, and not
// through an alias.
func (w *workspace) importedPackages(scripts []change.Entry) ([]string, error) {
	graph, err := w.graph()
	if err != nil {
		return nil, err
	}
	links, err := graph.AllLinks(w.ctx, pathsOf(scripts))
	var homes []string
	for _, link := range links {
		if strings.HasPrefix(link.Spec, ".") {
			continue
		}
		name, _ := project.SplitPackage(link.Spec)
		home := w.linked(path.Dir(link.From), name)
		if home != "" && !slices.Contains(homes, home) && !w.isAlias(link.From, link.Spec) {
			homes = append(homes, home)
		}
	}
	return homes, err
}

func (w *workspace) isAlias(file, spec string) bool {
	return slices.ContainsFunc(w.governing(file), func(p *tsProject) bool {
		_, pattern := p.Aliased(spec)
		return pattern != "" && pattern != "*"
	})
}

func pathsOf(entries []change.Entry) []string {
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	return paths
}
