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
		case isWrittenByTools(entry.Name()):
		case entry.IsDir() && (entry.Name()[0] == '@' || entry.Name() == ".bin"):
			l.addNodeModules(name)
		// A junction, which is what npm makes on Windows, is irregular.
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
			l.addSymlink(name)
		default:
			l.root.add(name, standInFor(filepath.Join(l.disk, name)))
		}
	}
}

// isWrittenByTools reports whether an entry of node_modules is a tool's cache, and no package.
func isWrittenByTools(name string) bool {
	return name == ".cache" || name == ".tmp" || strings.HasPrefix(name, ".vite") || strings.HasSuffix(name, ".tsbuildinfo")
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
		case entry.Type()&fs.ModeSymlink != 0:
			l.addSymlink(name)
		case entry.IsDir() && leadsToPackages(name):
			l.addVirtualenv(name)
		case entry.Type().IsRegular() && mayNameSources(name):
			l.root.add(name, l.launcher(disk))
		default:
			l.root.add(name, standInFor(disk))
		}
	}
}

// launcher returns a copy of a script that names the mirror wherever that names the working tree.
func (l *layout) launcher(source string) *node {
	info, err := os.Lstat(source)
	if err != nil || info.Size() > maxScript {
		return standInFor(source)
	}
	script := copyOf(source, Version(info), info.Mode())
	script.adapt = func(content string) string {
		if strings.Contains(content, "\x00") {
			return content
		}
		return Reroot(content, l.disk, l.mirrored)
	}
	return script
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
