package resolve

import (
	"slices"
	"strings"
)

// tree answers questions about a sorted list of paths.
type tree struct {
	paths []string
	// index is built only once enough look-ups have been made to repay it.
	index   map[string]int32
	lookups int
}

func (t *tree) has(file string) bool { return t.find(file) != "" }

// find returns the list's own copy of a path, so that the caller need keep no other, or "".
func (t *tree) find(file string) string {
	if t.index != nil {
		if i, ok := t.index[file]; ok {
			return t.paths[i]
		}
		return ""
	}
	t.lookups++
	if t.lookups > len(t.paths)/4 {
		t.index = make(map[string]int32, len(t.paths))
		for i, p := range t.paths {
			t.index[p] = int32(i)
		}
	}
	if i, ok := slices.BinarySearch(t.paths, file); ok {
		return t.paths[i]
	}
	return ""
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

// startingWith lists the paths that have a prefix.
func (t *tree) startingWith(prefix string) []string {
	start, _ := slices.BinarySearch(t.paths, prefix)
	end, _ := slices.BinarySearch(t.paths, prefix+"\xff")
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
