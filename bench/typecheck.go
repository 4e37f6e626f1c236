package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func init() { benchmarks["typecheck"] = (*bench).typecheck }

func (b *bench) typecheck() {
	b.need("tsc", "node")
	b.typecheckProject()
	b.typecheckOverhead()
}

// typedFile is the i-th module of a project in which each imports the one before.
func typedFile(i int) (path, content string) {
	if i == 0 {
		return "tsconfig.json", `{"compilerOptions": {"strict": true, "target": "es2022", "module": "preserve"}, "include": ["src"]}`
	}
	var b strings.Builder
	fmt.Fprintf(&b, "export interface Order%d { id: number; items: string[]; note?: string }\n", i)
	if i > 1 {
		fmt.Fprintf(&b, "import { total0 as earlier } from \"./m%d\";\nexport const carried: number = earlier([]).size;\n", i-1)
	}
	for f := range 8 {
		fmt.Fprintf(&b, "export function total%d(orders: Order%d[]): Map<number, string> {\n"+
			"  return new Map(orders.filter((o) => o.items.length > %d).map((o) => [o.id, o.note ?? o.items.join()]));\n}\n", f, i, f)
	}
	return fmt.Sprintf("src/m%d.ts", i), b.String()
}

// editor returns a function that stages a new version of a file, and one that also edits it on disk.
func editor(dir, file, content string) (staged, partly func()) {
	edits := 0
	staged = func() {
		edits++
		write(dir, file, fmt.Sprintf("%s// edit %d of run %d\n", content, edits, os.Getpid()))
		run(dir, "git", "add", file)
	}
	return staged, func() {
		staged()
		write(dir, file, content+"// unstaged\n")
	}
}

func (b *bench) typecheckProject() {
	dir := b.fixture("typecheck-250", func(dir string) { commitFiles(dir, 251, typedFile) })
	run(dir, "git", "reset", "--quiet", "--hard")
	ours := []string{"gatepost-typecheck"}
	file, content := typedFile(200)
	staged, partly := editor(dir, file, content)
	staged()
	times := race(5,
		job{name: "`tsc --noEmit`", dir: dir, args: []string{"tsc", "--noEmit"}},
		job{dir: dir, args: ours, before: staged},
		job{dir: dir, args: ours, before: partly},
		job{dir: dir, args: ours},
	)
	faster("250 TypeScript files, unchanged snapshot", times[3], times[0], 10)
	within("250 TypeScript files, one edited", times[1], times[0], 1)
	within("250 TypeScript files, one partly staged", times[2], times[0], 1)

	// With no compiler on PATH, a run that started one would exit with 2.
	run(dir, "git", "reset", "--quiet", "--hard")
	write(dir, "README.md", "Hello.\n")
	run(dir, "git", "add", "README.md")
	check(os.Remove(filepath.Join(b.dir, "home", "bin", "tsc")))
	faster("A commit that touches no project", race(15, job{dir: dir, args: ours})[0], times[0], 10)
}

// typecheckOverhead times everything but the compiler, for which a command that does nothing stands.
func (b *bench) typecheckOverhead() {
	dir := b.fixture("typecheck-100k", func(dir string) { commitFiles(dir, 100_000, sourceFile) })
	write(b.dir, "idle.yml", `typecheck: [{name: idle, run: "true"}]`)
	ours := []string{"gatepost-typecheck", "--config", filepath.Join(b.dir, "idle.yml")}
	file, content := sourceFile(54_321)
	staged, partly := editor(dir, file, content)
	partly()
	times := race(9,
		job{name: "`git status`", dir: dir, args: []string{"git", "status"}},
		job{dir: dir, args: ours, before: staged},
		job{dir: dir, args: ours, before: partly},
		job{dir: dir, args: ours},
	)
	within("100,000 files, unstaged edits: our overhead", times[2], times[0], 3)
	within("100,000 files, in place: our overhead", times[1], times[0], 3)
	within("100,000 files, unchanged snapshot", times[3], times[0], 3)
}
