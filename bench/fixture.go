package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// fixture returns the folder of a named fixture, building it if no earlier run has.
func (b *bench) fixture(name string, build func(dir string)) string {
	dir := filepath.Join(b.dir, name)
	if _, err := os.Stat(dir + ".built"); err != nil {
		check(os.RemoveAll(dir))
		check(os.MkdirAll(dir, 0o777))
		build(dir)
		write(b.dir, name+".built", "")
	}
	return dir
}

// commitFiles makes dir a repository with one packed commit of generated files, checked out.
func commitFiles(dir string, count int, file func(i int) (path, content string)) {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Bench <bench@example.com> 1767225600 +0000\ndata 0\n")
	for i := range count {
		path, content := file(i)
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	run(dir, "git", "init", "--quiet")
	job{dir: dir, args: []string{"git", "fast-import", "--quiet"}, stdin: stream.String()}.run()
	run(dir, "git", "reset", "--quiet", "--hard")
	// Files written in the same instant as the index are rehashed until it is written again.
	run(dir, "sleep", "1")
	run(dir, "git", "update-index", "--refresh", "--force-write-index")
}

// sourceFile is the i-th of a tree of small JavaScript files, a hundred to a folder.
func sourceFile(i int) (path, content string) {
	var b strings.Builder
	for f := range 6 {
		fmt.Fprintf(&b, "export function handle%d_%d(request, options) {\n  const total = request.items.length * %d;\n"+
			"  return options.format(total, \"order %d\");\n}\n\n", i, f, f+i%7, i)
	}
	return fmt.Sprintf("src/p%02d/m%02d/f%d.js", i/10000, i/100%100, i), b.String()
}

func write(dir, name, content string) {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(content), 0o666))
}
