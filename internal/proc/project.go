package proc

import "path/filepath"

// LookInProject finds a program for a project in dir, a folder from root. It prefers the copy
// that the project or one above it installed, whose version is pinned, to the one on PATH.
func LookInProject(root, dir, name string) (string, error) {
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		for _, bin := range []string{"node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"} {
			if found, err := LookPath(filepath.Join(root, dir, bin, name)); err == nil {
				return found, nil
			}
		}
		if dir == filepath.Dir(dir) {
			return LookPath(name)
		}
	}
}
