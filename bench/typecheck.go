package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func init() { benchmarks["typecheck"] = (*bench).typecheck }

func (b *bench) typecheck() {
	b.need("tsc", "node", "bash")
	b.typecheckHistory()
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

// overlappingFile is the i-th file of a repository shaped like vuejs/core: one project holds the sources, and
// three small ones import them all. Those three have old errors.
func overlappingFile(i int) (path, content string) {
	const sources = 250
	if i <= sources {
		return typedFile(i)
	}
	dir := fmt.Sprintf("side%d", (i-sources-1)/2)
	if i%2 == 1 {
		return dir + "/tsconfig.json", `{"extends": "../tsconfig.json", "include": ["."]}`
	}
	return dir + "/main.ts", fmt.Sprintf("import { carried } from \"../src/m%d\";\nexport const old: string = carried;\n", sources)
}

// typecheckHistory makes ten commits, and adds up the CPU time of checking each. Three of them alter a file's
// declarations, which is about their share in vuejs/core.
func (b *bench) typecheckHistory() {
	dir := b.fixture("typecheck-overlapping", func(dir string) {
		commitFiles(dir, 257, overlappingFile)
		run(dir, "git", "tag", "start")
	})
	run(dir, "git", "reset", "--quiet", "--hard", "start")
	peer := timing{job: job{name: "`tsc --incremental --noEmit`", dir: dir, args: []string{
		"tsc", "--incremental", "--noEmit", "--tsBuildInfoFile", filepath.Join(dir, ".git", "peer.tsbuildinfo"),
	}}}
	ours := timing{job: job{dir: dir, args: []string{"gatepost-typecheck"}}}
	for commit := range 11 {
		file, content := typedFile(5 + 23*commit)
		if commit%3 == 0 {
			content += fmt.Sprintf("export const added%d: number = 1;\n", os.Getpid())
		} else {
			content = strings.Replace(content, "length > 0", fmt.Sprintf("length > %d", os.Getpid()), 1)
		}
		write(dir, file, content)
		run(dir, "git", "add", file)
		for _, t := range []*timing{&ours, &peer} {
			used := t.cpuTime()
			// The first commit warms the caches.
			if commit > 0 {
				t.time += used
			}
		}
		run(dir, "git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message", "edit")
	}
	within("Four overlapping TypeScript projects, CPU for ten commits", ours, peer, 1)
}

// cpuTime runs a job once, and returns the user and system time of all its processes.
func (j job) cpuTime() time.Duration {
	j.args = append([]string{"bash", "-c", `LC_NUMERIC=C TIMEFORMAT='%3Us%3Ss'; time "$@" >/dev/null 2>&1`, "bash"}, j.args...)
	return must(time.ParseDuration(strings.TrimSpace(string(j.run().Stderr))))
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
	within("100,000 files, all staged: our overhead", times[1], times[0], 3)
	within("100,000 files, unchanged snapshot", times[3], times[0], 3)
}
