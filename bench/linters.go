package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/testenv"
)

func init() { benchmarks["linters"] = (*bench).linters }

// linters times five staged files of 700 beside the hook managers that teams run their linters with.
func (b *bench) linters() {
	b.need("node", "eslint", "lint-staged", "ruff")
	ours := []string{"gatepost", "check", "linters"}

	dir, edit := b.lintedProject("linters-eslint", sourceFile, "// edit %d\n", map[string]string{
		"eslint.config.mjs": `export default [{ rules: { eqeqeq: "error", "no-undef": "error", "no-unused-vars": "error" } }];` + "\n",
		".lintstagedrc":     `{"*.js": "eslint"}` + "\n",
	})
	times := race(7,
		job{dir: dir, args: ours, before: edit},
		job{dir: dir, args: ours},
		job{name: "lint-staged", dir: dir, args: []string{"lint-staged", "--quiet"}, before: edit})
	faster("eslint on new text", times[0], times[2], 1.5)
	faster("eslint on text already seen", times[1], times[2], 10)

	// lefthook's own binary, as its hook script calls it, without npm's launcher in front.
	lefthook := must(filepath.Glob(filepath.Join(testenv.Outer("GATEPOST_TOOLS"), "npm/node_modules/lefthook-*/bin/lefthook")))
	if len(lefthook) == 0 {
		check(errors.New("no lefthook; `source bench/peers` installs it"))
	}
	dir, edit = b.lintedProject("linters-ruff", pythonFile, "# edit %d\n", map[string]string{
		"ruff.toml":    "lint.select = [\"E\", \"F\"]\n",
		"lefthook.yml": "pre-commit:\n  commands:\n    ruff:\n      glob: '*.py'\n      run: ruff check {staged_files}\n",
	})
	times = race(41,
		job{dir: dir, args: ours, before: edit},
		job{name: "lefthook", dir: dir, args: []string{lefthook[0], "run", "pre-commit", "--no-auto-install"}, before: edit})
	faster("ruff on new text", times[0], times[1], 1)
}

// lintedProject returns a repository of sources and settings, and a function that stages five of the sources
// with a comment that they have never had.
func (b *bench) lintedProject(name string, source func(int) (string, string), comment string, settings map[string]string) (string, func()) {
	const files = 700
	dir := b.fixture(name, func(dir string) {
		commitFiles(dir, files, source)
		for file, content := range settings {
			write(dir, file, content)
		}
		write(dir, ".gitignore", ".ruff_cache\n")
		run(dir, "git", "add", "--all")
		run(dir, "git", "commit", "--quiet", "--message", "Configure the linter")
	})
	return dir, func() {
		for i := range 5 {
			path, content := source(i * files / 5)
			write(dir, path, content+fmt.Sprintf(comment, time.Now().UnixNano()))
		}
		run(dir, "git", "add", "--update")
	}
}

// pythonFile is sourceFile in Python.
func pythonFile(i int) (path, content string) {
	var b strings.Builder
	for f := range 6 {
		fmt.Fprintf(&b, "def handle_%d(request, options):\n    total = len(request.items) * %d\n    return options.format(total)\n\n\n", f, f+i%7)
	}
	return fmt.Sprintf("src/m%02d/f%d.py", i/100, i), b.String()
}
