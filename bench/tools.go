package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

func init() { benchmarks["tools"] = (*bench).tools }

// tools times the engine itself: each of the tools does nothing, and none can be cached.
func (b *bench) tools() {
	var config strings.Builder
	config.WriteString("tools:\n")
	for i := range 20 {
		fmt.Fprintf(&config, "  - {name: tool%d, run: \"exit 0\"}\n", i)
	}
	write(b.dir, "twenty.yml", config.String())
	ours := []string{"gatepost", "check", "tools", "--config", filepath.Join(b.dir, "twenty.yml")}

	dir := b.fixture("tools-10k", func(dir string) { commitFiles(dir, 10_000, sourceFile) })
	file, content := sourceFile(4321)
	staged, partly := editor(dir, file, content)
	clean := func() {
		run(dir, "git", "clean", "--force", "--quiet")
		staged()
	}
	dirty := func() {
		partly()
		write(dir, "untracked.txt", "notes\n")
	}
	times := race(9,
		job{name: "a clean tree", dir: dir, args: ours, before: clean},
		job{dir: dir, args: ours, before: dirty},
	)
	within("10,000 files, twenty trivial tools on a dirty tree", times[1], times[0], 1.5)
}
