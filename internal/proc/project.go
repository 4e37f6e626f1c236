package proc

import (
	"os"
	"path/filepath"
)

// ProjectBins lists the folders in which a project in dir, a folder from root, and those above it
// have installed programs, nearest first. Without a root there are none.
func ProjectBins(root, dir string) (bins []string) {
	for dir = filepath.Clean(dir); root != ""; dir = filepath.Dir(dir) {
		for _, name := range []string{"node_modules/.bin", ".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"} {
			bin := filepath.Join(root, dir, name)
			if _, err := os.Stat(bin); err == nil {
				bins = append(bins, bin)
			}
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return bins
}

// LookInProject finds a program for a project in dir, a folder from root. It prefers the copy
// that the project or one above it installed, whose version is pinned, to the one on PATH.
func LookInProject(root, dir, name string) (string, error) {
	for _, bin := range ProjectBins(root, dir) {
		if found, err := LookPath(filepath.Join(bin, name)); err == nil {
			return found, nil
		}
	}
	return LookPath(name)
}
