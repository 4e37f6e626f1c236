package mirror

import (
	"io/fs"
	"os"
	"path/filepath"
)

// symlink is a variable so that tests can stand where symbolic links are refused.
var symlink = os.Symlink

// writeLink makes name lead to target. Windows allows symbolic links only to some users; the others
// get a junction for a folder, and a hard link for a file. Across volumes that takes a copy, of a large
// file only if it is needed.
func writeLink(target, name string, isNeeded bool) error {
	if err := symlink(target, name); err == nil {
		return nil
	}
	target = absoluteTarget(target, name)
	info, err := os.Stat(target)
	// What is not there yet is a folder behind a link that is still to be written.
	if err != nil || info.IsDir() {
		return junction(target, name)
	}
	err = os.Link(target, name)
	if err == nil || !isNeeded && info.Size() > eachAllowance.bytes {
		return err
	}
	if err := copyFile(target, name, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(name, info.ModTime(), info.ModTime())
}

// leadsTo reports whether what lies at name is something that writeLink makes for the target.
func leadsTo(target, name string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		actual, _ := os.Readlink(name)
		return actual == target || actual == absoluteTarget(target, name)
	}
	original, err := os.Stat(absoluteTarget(target, name))
	return err == nil && Version(original) == Version(info)
}

func absoluteTarget(target, name string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(name), target)
}
