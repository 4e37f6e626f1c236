package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/testenv"
)

func init() {
	benchmarks["cycles"] = benchCycles
	benchmarks["cycles-scale"] = benchCyclesScale
}

// benchCycles races the check with dpdm and madge on real TypeScript: the source of two npm packages,
// and the folder in $GATEPOST_BENCH_SOURCE if that is set.
func benchCycles(b *bench) {
	b.need("node", "dpdm", "madge")
	for _, name := range []string{"rxjs", "effect"} {
		b.raceOnSource(name, filepath.Join(testenv.Outer("GATEPOST_TOOLS"), "source", "node_modules", name, "src"))
	}
	if folder := testenv.Outer("GATEPOST_BENCH_SOURCE"); folder != "" {
		b.raceOnSource(filepath.Base(folder), folder)
	}
}

func (b *bench) raceOnSource(name, source string) {
	dir := b.fixture("cycles-"+name, func(dir string) {
		run(dir, "cp", "-R", source, "src")
		check(os.RemoveAll(filepath.Join(dir, "src", ".git")))
		// An old cycle, so that each tool must report one, and a file that imports all the others.
		write(dir, "src/bench-a.ts", "import './bench-b'\n")
		write(dir, "src/bench-b.ts", "import './bench-a'\n")
		write(dir, "src/bench-new.ts", "\n")
		run(dir, "git", "init", "--quiet")
		run(dir, "git", "add", "--all")
		var all strings.Builder
		for _, file := range typeScriptFiles(dir) {
			fmt.Fprintf(&all, "import %q\n", "../"+file)
		}
		write(dir, "src/bench-all.ts", all.String())
		run(dir, "git", "add", "--all")
		run(dir, "git", "commit", "--quiet", "--message=source")
		run(dir, "git", "gc", "--quiet")
	})
	// The costliest commit of one file: never seen before, it closes a cycle through all the others.
	edits := 0
	edit := func() {
		edits++
		write(dir, "src/bench-new.ts", fmt.Sprintf("import './bench-all'\nexport const edit = %d\n", edits))
		run(dir, "git", "add", "src/bench-new.ts")
	}
	clearCache := func() { check(os.RemoveAll(os.Getenv("GATEPOST_CACHE"))) }
	t := race(3,
		job{dir: dir, args: []string{"gatepost-cycles", "--all"}, exit: 1, before: clearCache},
		job{dir: dir, args: []string{"gatepost-cycles"}, exit: 1, before: edit},
		job{name: "dpdm -T", dir: dir, exit: 1, args: strings.Fields("dpdm -T --no-tree --no-warning --no-progress --exit-code circular:1 src/**/*.{ts,tsx}")},
		job{name: "madge", dir: dir, exit: 1, args: strings.Fields("madge --circular --no-spinner --extensions ts,tsx src")},
	)
	what := fmt.Sprintf("%s, %d files", name, len(typeScriptFiles(dir)))
	faster(what+": all, cold cache", t[0], t[2], 5)
	faster(what+": all, cold cache", t[0], t[3], 5)
	faster(what+": one-file commit, warm cache", t[1], t[2], 50)
}

func typeScriptFiles(dir string) []string {
	files := run(dir, "git", "ls-files", "-z", "*.ts", "*.tsx")
	if files == "" {
		log.Fatalf("no TypeScript in %s", dir)
	}
	return strings.Split(strings.TrimSuffix(files, "\x00"), "\x00")
}

// benchCyclesScale measures growth, memory and the worst shapes on generated files.
func benchCyclesScale(b *bench) {
	// In a web each file imports five earlier ones, and the first the last.
	web := func(count int) func(int) []int {
		return func(i int) []int {
			if i == 0 {
				return []int{count - 1}
			}
			return []int{i - 1, i / 2, i / 3, i * 9 / 10, 7919 % i}
		}
	}
	all := func(name string, count int, imports func(int) []int) job {
		dir := b.importingFiles(name, count, imports)
		return job{name: name, dir: dir, args: []string{"gatepost-cycles", "--all", "--no-cache"}, exit: 1}
	}
	const dense = 500
	everyFile := make([]int, dense)
	for i := range everyFile {
		everyFile[i] = i
	}
	t := race(1,
		all("10,000 files", 10_000, web(10_000)),
		all("100,000 files", 100_000, web(100_000)),
		all("chain", 50_000, func(i int) []int { return []int{(i + 1) % 50_000} }),
		all("dense", dense, func(int) []int { return everyFile }),
	)
	within("100,000 files, cold cache", t[1], t[0], 12)
	memory("100,000 files, peak memory", t[1], 1000)
	within("a ring of 50,000 files", t[2], t[0], 6)
	within("500 files that all import each other", t[3], t[0], 6)
}

// importingFiles is a repository of generated files in which the i-th imports those that imports lists.
func (b *bench) importingFiles(name string, count int, imports func(i int) []int) string {
	return b.fixture("cycles-"+strings.NewReplacer(" ", "-", ",", "").Replace(name), func(dir string) {
		paths := make([]string, count)
		for i := range paths {
			paths[i], _ = sourceFile(i)
		}
		commitFiles(dir, count, func(i int) (string, string) {
			var head strings.Builder
			for _, target := range imports(i) {
				fmt.Fprintf(&head, "import '../../../%s';\n", strings.TrimSuffix(paths[target], ".js"))
			}
			path, content := sourceFile(i)
			return path, head.String() + content
		})
	})
}
