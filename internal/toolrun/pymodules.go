package toolrun

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/lockfile"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
)

// pythonPackagesBehind lists the packages that may hold a module. A lock file does not name modules, so
// what is installed tells, and so does a like name. Failing both it is the module's own name.
func (r *reach) pythonPackagesBehind(u *upgrade, spec string) []string {
	module, _, _ := strings.Cut(spec, ".")
	if project.IsPythonLibrary(module) {
		return nil
	}
	name := lockfile.PythonName(module)
	names := slices.Concat(r.modules()[module], []string{name, "py" + name, "python-" + name, name + "-python"})
	names = slices.DeleteFunc(names, func(name string) bool { return !u.diff.Has(name) })
	if len(names) == 0 {
		return []string{name}
	}
	return names
}

// pythonModules maps each top-level module to the packages that installed files in it, in the working
// tree's virtual environments and in the active one.
func (v *View) pythonModules() map[string][]string {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	if d, err := v.session.disk(); err == nil {
		for _, extra := range d.extras {
			if extra.Kind == mirror.Virtualenv {
				prefixes = append(prefixes, v.OnDisk(extra.Path))
			}
		}
	}
	modules := map[string][]string{}
	for _, prefix := range prefixes {
		for _, dir := range sitePackages(prefix) {
			addModules(modules, dir)
		}
	}
	return modules
}

// addModules reads each package's record of the files that it installed.
func addModules(modules map[string][]string, dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".dist-info") {
			continue
		}
		name, _, _ := strings.Cut(entry.Name(), "-")
		name = lockfile.PythonName(name)
		record, _ := os.ReadFile(filepath.Join(dir, entry.Name(), "RECORD"))
		for _, line := range text.Lines(record) {
			end := strings.IndexAny(line, "/.,")
			if end > 0 && !slices.Contains(modules[line[:end]], name) {
				modules[line[:end]] = append(modules[line[:end]], name)
			}
		}
	}
}

// sitePackages lists where a Python environment may keep its packages, given the folder above its bin.
func sitePackages(prefix string) []string {
	if prefix == "" {
		return nil
	}
	dirs := []string{filepath.Join(prefix, "Lib", "site-packages")}
	libraries, _ := os.ReadDir(filepath.Join(prefix, "lib"))
	for _, library := range libraries {
		if strings.HasPrefix(library.Name(), "py") {
			dirs = append(dirs, filepath.Join(prefix, "lib", library.Name(), "site-packages"))
		}
	}
	return dirs
}
