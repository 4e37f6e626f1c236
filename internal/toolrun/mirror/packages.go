package mirror

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// addNodeModules links each installed package. A workspace's link leads to the mirror's own copy
// of that workspace.
func (l *layout) addNodeModules(dir string) {
	entries, _ := os.ReadDir(filepath.Join(l.disk, dir))
	l.root.folder(dir)
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		switch {
		// Tools write to these.
		case entry.Name() == ".cache" || entry.Name() == ".tmp" || strings.HasPrefix(entry.Name(), ".vite") || strings.HasSuffix(name, ".tsbuildinfo"):
		case entry.IsDir() && (entry.Name()[0] == '@' || entry.Name() == ".bin"):
			l.addNodeModules(name)
		// A junction, which is what npm makes on Windows, is irregular.
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 && l.addSymlink(name):
		default:
			l.root.add(name, link(filepath.Join(l.disk, name)))
		}
	}
}

// maxScript is the size of the largest launcher or path file that is rewritten.
const maxScript = 64 << 10

// addVirtualenv makes a Python environment of its own out of links to the packages. Launchers and
// the path files of editable installs are copied, with the mirror in place of the working tree.
func (l *layout) addVirtualenv(dir string) {
	entries, _ := os.ReadDir(filepath.Join(l.disk, dir))
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		disk := filepath.Join(l.disk, name)
		switch {
		case entry.Name() == "__pycache__":
		case entry.Type()&fs.ModeSymlink != 0 && l.addSymlink(name):
		case entry.IsDir() && leadsToPackages(name):
			l.addVirtualenv(name)
		case entry.Type().IsRegular() && mayNameSources(name):
			if info, err := entry.Info(); err == nil && info.Size() <= maxScript {
				script := copyOf(disk, Version(info), info.Mode())
				script.reroot = true
				l.root.add(name, script)
				break
			}
			fallthrough
		default:
			l.root.add(name, link(disk))
		}
	}
}

// leadsToPackages reports whether a folder of a virtual environment holds its launchers or is on
// the way to its site-packages.
func leadsToPackages(dir string) bool {
	parent, name := path.Base(path.Dir(dir)), strings.ToLower(path.Base(dir))
	if parent == "site-packages" {
		return false
	}
	return name == "bin" || name == "lib" || name == "lib64" || name == "site-packages" || parent == "lib" && strings.HasPrefix(name, "py")
}

func mayNameSources(file string) bool {
	name := path.Base(file)
	return path.Base(path.Dir(file)) == "bin" || path.Ext(name) == ".pth" || path.Ext(name) == ".egg-link" ||
		strings.Contains(name, "editable") && path.Ext(name) == ".py"
}
