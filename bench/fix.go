package main

import (
	"fmt"
	"strings"
)

func init() { benchmarks["fix"] = (*bench).fix }

// fix times formatting five staged files and staging the result, beside lint-staged with the same prettier.
func (b *bench) fix() {
	b.need("node", "prettier", "lint-staged")
	b.fixAgainstLintStaged("5 staged of 700 files", 700, 1.3)
	b.fixAgainstLintStaged("5 staged of 100,000 files", 100_000, 3)
}

func (b *bench) fixAgainstLintStaged(what string, files int, target float64) {
	formatted := func(i int) (path, content string) {
		path, content = sourceFile(i)
		return path, strings.TrimSuffix(content, "\n")
	}
	dir := b.fixture(fmt.Sprint("fix-", files), func(dir string) {
		commitFiles(dir, files+2, func(i int) (string, string) {
			switch i - files {
			case 0:
				return ".prettierrc", "{}\n"
			case 1:
				return ".lintstagedrc.json", `{"*.js": "prettier --write"}`
			}
			return formatted(i)
		})
	})
	stageUnformatted := func() {
		add := []string{"git", "add"}
		for i := range 5 {
			path, content := formatted(i * files / 5)
			write(dir, path, content+"export const edited = {a:1,   b:'two'}\n")
			add = append(add, path)
		}
		run(dir, add...)
	}
	ours := job{dir: dir, args: []string{"gatepost", "fix"}, before: stageUnformatted}
	peer := job{name: "lint-staged", dir: dir, args: []string{"lint-staged", "--quiet"}, before: stageUnformatted}
	for _, j := range []job{ours, peer} {
		j.before()
		j.run()
		if strings.Count(run(dir, "git", "diff", "--cached"), `{ a: 1, b: "two" };`) != 5 {
			check(fmt.Errorf("%s did not stage five formatted files", j.args[0]))
		}
	}
	timings := race(7, ours, peer)
	faster(what, timings[0], timings[1], target)
}
