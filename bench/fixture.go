package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/testenv"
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
	run(dir, "git", "-c", "checkout.workers=0", "reset", "--quiet", "--hard")
	nextSecond()
	run(dir, "git", "update-index", "--refresh", "--force-write-index")
}

// nextSecond waits until the clock of the file system shows another second. Git rehashes the files
// that are as new as the index, until that is written again.
func nextSecond() {
	const clockLag = 20 * time.Millisecond
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + clockLag)))
}

// installed finds a file that bench/peers installs. Its path may hold patterns.
func installed(pattern string) string {
	found := must(filepath.Glob(filepath.Join(testenv.Outer("GATEPOST_TOOLS"), pattern)))
	if len(found) == 0 {
		log.Fatalf("no %s; `source bench/peers` installs it", pattern)
	}
	return found[0]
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
