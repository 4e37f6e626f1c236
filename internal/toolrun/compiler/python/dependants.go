package python

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
)

// findAffected lists the projects that hold a touched file, and those that import a module by the
// name of a touched file's or of an affected project's.
func findAffected(ctx context.Context, v *toolrun.View, projects []*project, touched []string) ([]*project, error) {
	affected, altered := map[*project]bool{}, map[string]bool{}
	mark := func(p *project) {
		affected[p] = true
		for name := range p.provides(ctx, v) {
			altered[name] = true
		}
	}
	for _, file := range touched {
		if isSource(file) {
			for _, name := range topNames(ctx, v, file) {
				altered[name] = true
			}
		}
		for _, p := range projects {
			if !affected[p] && (p == owner(projects, file) || p.isPinnedBy(file)) {
				if affected[p] = true; len(projects) > 1 {
					mark(p)
				}
			}
		}
	}
	imported := map[*project][]string{}
	for grew := true; grew; {
		grew = false
		for _, p := range projects {
			if affected[p] {
				continue
			}
			if _, known := imported[p]; !known {
				var err error
				if imported[p], err = p.imports(ctx, v); err != nil {
					return nil, err
				}
			}
			if slices.ContainsFunc(imported[p], func(name string) bool { return altered[name] }) {
				mark(p)
				grew = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(projects), func(p *project) bool { return !affected[p] || len(p.sources) == 0 }), nil
}

func (p *project) isPinnedBy(file string) bool {
	dir := path.Dir(file)
	if path.Base(dir) == "requirements" {
		dir = path.Dir(dir)
	}
	return IsLock(file) && toolrun.Under(dir, p.dir)
}

// topNames lists the names by which an import of a file may start. Which it is depends on the
// search path: the outermost package with an __init__, or any folder above as a namespace.
func topNames(ctx context.Context, v *toolrun.View, file string) []string {
	top := strings.TrimSuffix(file, path.Ext(file))
	for dir := path.Dir(top); dir != "." && (v.Has(ctx, dir+"/__init__.py") || v.Has(ctx, dir+"/__init__.pyi")); dir = path.Dir(dir) {
		top = dir
	}
	return strings.Split(strings.ReplaceAll(top, "-stubs", ""), "/")
}

func (p *project) provides(ctx context.Context, v *toolrun.View) map[string]bool {
	names := map[string]bool{}
	for _, source := range p.sources {
		for _, name := range topNames(ctx, v, source.Path) {
			names[name] = true
		}
	}
	return names
}

var importLine = lazy.Regexp(`(?m)(?:^|[:;])[ \t]*(?:from[ \t]+([\pL\d_]+)|import[ \t]+([^#;\n]+))`)

// imports lists the first names of the modules that a project imports.
func (p *project) imports(ctx context.Context, v *toolrun.View) ([]string, error) {
	perFile := make([][]string, len(p.sources))
	err := v.Snapshot.Read(ctx, p.sources, func(i int, c change.Content) error {
		for _, match := range importLine().FindAllSubmatch(text.Decode(c.Data), -1) {
			for module := range strings.SplitSeq(string(match[1])+string(match[2]), ",") {
				name, _, _ := strings.Cut(strings.TrimSpace(module), ".")
				name, _, _ = strings.Cut(name, " ")
				perFile[i] = append(perFile[i], name)
			}
		}
		return nil
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(perFile...)))), err
}
