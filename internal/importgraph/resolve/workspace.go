package resolve

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/tsconfig"
)

// manifest is a package.json.
type manifest struct {
	dir                         string
	Name                        string
	Source, Module, Main, Types string
	Exports, Imports            *target
	Workspaces                  json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

// manifest returns the package.json in a folder, or nil.
func (r *Resolver) manifest(dir string) *manifest {
	m, known := r.manifests[dir]
	if known {
		return m
	}
	file := child(dir, project.PackageJSON)
	if r.has(file) {
		m = new(readJSON[manifest](r, file))
		m.dir = dir
	}
	r.manifests[dir] = m
	return m
}

// dependency is the version that the package asks for, or "" if it does not depend on name.
func (m *manifest) dependency(name string) string {
	return cmp.Or(m.Dependencies[name], m.DevDependencies[name], m.PeerDependencies[name], m.OptionalDependencies[name])
}

// splitPackage cuts "@scope/name/a/b" into "@scope/name" and "./a/b".
func splitPackage(spec string) (name, subpath string) {
	name, rest, _ := strings.Cut(spec, "/")
	if strings.HasPrefix(name, "@") {
		second, _, _ := strings.Cut(rest, "/")
		name = strings.TrimSuffix(name+"/"+second, "/")
	}
	return name, "." + spec[len(name):]
}

// Declared reports whether the package that spec names is installed from outside the repository, by the
// word of a package.json at or above the file.
func (r *Resolver) Declared(file, spec string) bool {
	name, _ := splitPackage(spec)
	for dir := range upwards(dirOf(file)) {
		if m := r.manifest(dir); m != nil && m.dependency(name) != "" {
			return !strings.HasPrefix(m.dependency(name), "workspace:")
		}
	}
	return false
}

// localPackage finds the package of this repository that spec names when imported from dir: the
// importer's own, one that it links to, or a member of its workspace.
func (r *Resolver) localPackage(dir, spec string) (*manifest, string) {
	name, subpath := splitPackage(spec)
	for dir := range upwards(dir) {
		if m := r.manifest(dir); m != nil {
			if m.Name == name && m.Exports != nil {
				return m, subpath
			}
			protocol, place, _ := strings.Cut(m.dependency(name), ":")
			switch {
			case protocol == "npm":
				return nil, ""
			case protocol == "file", protocol == "link", protocol == "portal", protocol == "workspace" && tsconfig.IsRelative(place):
				return r.manifest(path.Join(dir, slashes(place))), subpath
			}
		}
		if member := r.workspace(dir).members[name]; member != nil {
			return member, subpath
		}
	}
	return nil, ""
}

// workspace is the packages that npm, Yarn, pnpm, Bun or Lerna links together below one folder.
type workspace struct{ members map[string]*manifest }

func (r *Resolver) workspace(dir string) *workspace {
	if w, ok := r.workspaces[dir]; ok {
		return w
	}
	w := &workspace{}
	r.workspaces[dir] = w
	patterns := r.memberPatterns(dir)
	if len(patterns) == 0 {
		return w
	}
	files := slices.DeleteFunc(r.named(dir, project.PackageJSON), func(file string) bool {
		relative, _ := below(dir, file)
		return project.IsInstalled(file) || !isMember(patterns, dirOf(relative))
	})
	r.load(files...)
	w.members = map[string]*manifest{}
	for _, file := range files {
		if m := r.manifest(dirOf(file)); m.Name != "" && w.members[m.Name] == nil {
			w.members[m.Name] = m
		}
	}
	return w
}

type packageList struct{ Packages []string }

func (r *Resolver) memberPatterns(dir string) []string {
	var list packageList
	if file := child(dir, project.PNPMWorkspace); r.has(file) {
		if err := yaml.Unmarshal([]byte(r.text(file)), &list); err != nil {
			r.problems[file] = yaml.FormatError(err, false, false)
		}
	}
	m := r.manifest(dir)
	if m != nil && list.Packages == nil {
		if err := json.Unmarshal(m.Workspaces, &list.Packages); err != nil {
			_ = json.Unmarshal(m.Workspaces, &list) // Yarn's other form, or no workspaces at all
		}
	}
	if file := child(dir, project.LernaJSON); list.Packages == nil && r.has(file) {
		list = readJSON[packageList](r, file)
	}
	return list.Packages
}

func isMember(patterns []string, dir string) bool {
	member := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if doublestar.MatchUnvalidated(path.Clean(pattern), dir) {
			if negated {
				return false
			}
			member = true
		}
	}
	return member
}

func anyCondition(string) bool { return true }

// lookup lists, best first, the paths that an exports or imports map gives for a subpath under the
// conditions that hold.
func (t *target) lookup(subpath string, holds func(condition string) bool) []string {
	switch {
	case t == nil:
		return nil
	case len(t.keys) > 0 && (strings.HasPrefix(t.keys[0], ".") || strings.HasPrefix(t.keys[0], "#")):
		if best, star := tsconfig.BestPattern(t.keys, subpath); best >= 0 {
			return t.choices[best].paths(star, holds)
		}
	case subpath == ".":
		return t.paths("", holds)
	}
	return nil
}

func (t *target) paths(star string, holds func(condition string) bool) []string {
	if t.path != "" {
		return []string{strings.ReplaceAll(t.path, "*", star)}
	}
	var paths []string
	for i := range t.choices {
		if t.keys == nil || holds(t.keys[i]) {
			paths = append(paths, t.choices[i].paths(star, holds)...)
		}
	}
	return paths
}
