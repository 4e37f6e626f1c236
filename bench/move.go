package main

import (
	"os"
	"path/filepath"
	"strings"
)

func init() { benchmarks["move"] = benchMove }

// benchMove verifies a staged move of 10,000 files in a repository of 100,000, beside the least
// that a script would have to run: a listing of the old folder and a hash of each new file.
func benchMove(b *bench) {
	const from, to = "src/p03", "third_party/p03"
	dir := b.fixture("move", func(dir string) {
		commitFiles(dir, 100_000, sourceFile)
		check(os.Mkdir(filepath.Join(dir, "third_party"), 0o777))
		run(dir, "git", "mv", from, to)
	})
	peer := job{
		name: "git ls-tree + hash-object", dir: dir, stdin: run(dir, "git", "ls-files", to) + "\n",
		args: []string{"sh", "-c", "git ls-tree -r HEAD " + from + " && git hash-object --stdin-paths"},
	}
	// With the commit's own index, the move is one that git has not been told of.
	unstaged := filepath.Join(dir, ".git", "index-before-move")
	run(dir, "git", "read-tree", "--index-output="+unstaged, "HEAD")
	timings := race(15, peer,
		job{dir: dir, args: []string{"gatepost-move", from, to}},
		job{dir: dir, args: []string{"gatepost-move", from, to, "--to", "staged"}},
		job{dir: dir, args: []string{"gatepost-move"}},
		job{dir: dir, args: []string{"env", "GIT_INDEX_FILE=" + unstaged, "gatepost-move", from, to}})
	within("10,000 of 100,000 files, `--to worktree`", timings[1], timings[0], 1)
	within("the same after a plain `mv`, so that every file is hashed", timings[4], timings[0], 1)
	within("10,000 of 100,000 files, `--to staged`", timings[2], timings[0], 0.5)
	within("the same move, found by the check", timings[3], timings[0], 3)

	large := b.fixture("move-large", func(dir string) {
		write(dir, ".gitattributes", "* text=auto\n")
		check(os.Mkdir(filepath.Join(dir, "old"), 0o777))
		// Written in pieces, since a child's peak memory starts from ours.
		file := must(os.Create(filepath.Join(dir, "old", "model.bin")))
		for range 512 {
			must(file.WriteString(strings.Repeat("\x00\r\n.", 1<<18)))
		}
		check(file.Close())
		run(dir, "sh", "-c", "git init --quiet && git add . && git commit --quiet --message=large && mv old new")
	})
	memory("a 512 MiB file, `--to worktree`", race(1, job{dir: large, args: []string{"gatepost-move", "old", "new"}})[0], 50)
}
