package resolve

import (
	"slices"
	"strings"
)

// tree answers questions about a sorted list of paths.
type tree struct {
	paths []string
	// index is built only once enough look-ups have been made to repay it.
	index   map[string]struct{}
	lookups int
}

func (t *tree) has(file string) bool {
	if t.index != nil {
		_, ok := t.index[file]
		return ok
	}
	t.lookups++
	if t.lookups > len(t.paths) {
		t.index = make(map[string]struct{}, len(t.paths))
		for _, p := range t.paths {
			t.index[p] = struct{}{}
		}
	}
	_, ok := slices.BinarySearch(t.paths, file)
	return ok
}

// under lists every file below a folder.
func (t *tree) under(dir string) []string {
	if dir == "." {
		return t.paths
	}
	start, _ := slices.BinarySearch(t.paths, dir+"/")
	end, _ := slices.BinarySearch(t.paths, dir+"0") // '0' follows '/'
	return t.paths[start:end]
}

// in lists the files directly in a folder.
func (t *tree) in(dir string) []string {
	var files []string
	prefix := child(dir, "")
	for rest := t.under(dir); len(rest) > 0; {
		if slash := strings.IndexByte(rest[0][len(prefix):], '/'); slash >= 0 {
			rest = rest[len(t.under(rest[0][:len(prefix)+slash])):]
		} else {
			files = append(files, rest[0])
			rest = rest[1:]
		}
	}
	return files
}

// named lists the files below dir that have the given name.
func (t *tree) named(dir, name string) []string {
	var files []string
	suffix := "/" + name
	for _, p := range t.under(dir) {
		if p == name || strings.HasSuffix(p, suffix) {
			files = append(files, p)
		}
	}
	return files
}

// nearest finds the first of the names in dir or, failing that, in the closest folder above that has one.
func (t *tree) nearest(dir string, names ...string) string {
	for dir := range upwards(dir) {
		if file := t.firstIn(dir, names...); file != "" {
			return file
		}
	}
	return ""
}

// firstIn finds the first of the names that dir itself has.
func (t *tree) firstIn(dir string, names ...string) string {
	for _, name := range names {
		if file := child(dir, name); t.has(file) {
			return file
		}
	}
	return ""
}

// opaque reports whether a path leads where the list does not reach: out of the repository, into
// installed packages, or through a submodule or a link to a folder.
func (t *tree) opaque(file string) bool {
	if file == ".." || strings.HasPrefix(file, "../") || inFolder(file, "node_modules") {
		return true
	}
	for dir := range upwards(dirOf(file)) {
		if t.has(dir) {
			return true
		}
	}
	return false
}
