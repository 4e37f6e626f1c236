package typescript

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project/jsonc"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
	"github.com/gatepost/gatepost/pkg/change"
)

// manifest is a package.json.
type manifest struct {
	Types, Typings, Main          string
	Exports                       any
	Dependencies, DevDependencies map[string]string
}

var lockNames = []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"}

// IsLock reports whether a file pins npm packages.
func IsLock(file string) bool { return slices.Contains(lockNames, path.Base(file)) }

// Repins reports whether a changed file alters which packages are installed: a lock file or, where
// there is none, a package.json that asks for other versions.
func Repins(ctx context.Context, v *toolrun.View, file string) bool {
	if path.Base(file) != "package.json" || v.Nearest(ctx, path.Dir(file), lockNames...) != "" {
		return IsLock(file)
	}
	wanted := func(s *change.Snapshot) map[string]string {
		data, _ := s.ReadFile(ctx, file)
		m, _ := jsonc.Decode[manifest](string(text.Decode(data)))
		return m.wanted()
	}
	before, after := wanted(v.Change.Base), wanted(v.Change.Head)
	return len(before) > 0 && len(after) > 0 && !maps.Equal(before, after)
}

func (m *manifest) wanted() map[string]string {
	all := map[string]string{}
	maps.Copy(all, m.DevDependencies)
	maps.Copy(all, m.Dependencies)
	return all
}

// entries lists the files that a package offers, from its folder.
func (m *manifest) entries() []string {
	var entries []string
	var collect func(any)
	collect = func(value any) {
		switch value := value.(type) {
		case string:
			if value != "" {
				entries = append(entries, path.Clean(value))
			}
		case []any:
			for _, item := range value {
				collect(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				collect(value[key])
			}
		}
	}
	collect([]any{m.Types, m.Typings, m.Exports, m.Main})
	return entries
}

// manifest returns the package.json in a folder; an empty one if there is none.
func (w *workspace) manifest(dir string) *manifest {
	if w.manifests[dir] == nil {
		m, _ := jsonc.Decode[manifest](w.text(path.Join(dir, "package.json")))
		w.manifests[dir] = &m
	}
	return w.manifests[dir]
}

// splitPackage cuts a bare specifier into a package's name and a path within it.
func splitPackage(spec string) (name, rest string) {
	name, rest, _ = strings.Cut(spec, "/")
	if strings.HasPrefix(name, "@") {
		var inScope string
		inScope, rest, _ = strings.Cut(rest, "/")
		name += "/" + inScope
	}
	return name, rest
}

// installedAt returns the path from the root at which Node would find a package from dir, or "".
func installedAt(v *toolrun.View, dir, name string) string {
	for _, dir := range toolrun.Upward(dir) {
		if file := path.Join(dir, "node_modules", name); v.Change.Root != "" {
			if _, err := os.Lstat(v.OnDisk(file)); err == nil {
				return file
			}
		}
	}
	return ""
}

// linked returns the folder of the repository that a package's name leads to from dir, or "".
func (w *workspace) linked(dir, name string) string {
	key := [2]string{dir, name}
	home, known := w.links[key]
	if known {
		return home
	}
	if _, err := os.Lstat(w.OnDisk(path.Join(dir, "node_modules", name))); err != nil {
		if dir != "." {
			home = w.linked(path.Dir(dir), name)
		}
	} else if link := w.OnDisk(path.Join(dir, "node_modules", name)); name != "" {
		if target, err := os.Readlink(link); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(link, "..", target)
			}
			if rel, inside := mirror.Within(w.Change.Root, target); inside && !isInstalled(rel) {
				home = rel
			}
		}
	}
	w.links[key] = home
	return home
}

// notInstalled lists the packages that the package.json files at and above dir ask for in vain.
func notInstalled(ctx context.Context, v *toolrun.View, dir string) []string {
	var missing []string
	for _, dir := range toolrun.Upward(dir) {
		data, _ := v.Text(ctx, path.Join(dir, "package.json"))
		m, _ := jsonc.Decode[manifest](string(data))
		for name := range m.wanted() {
			if installedAt(v, dir, name) == "" {
				missing = append(missing, name)
			}
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}
