package main

import (
	"fmt"
	"strings"
	"time"
)

func init() { benchmarks["weakening"] = benchWeakening }

func benchWeakening(b *bench) {
	tests := b.fixture("weakening", func(dir string) {
		commitFiles(dir, 700, sourceOrTest)
		for i := range 5 {
			path, content := sourceOrTest(i)
			write(dir, path, strings.Replace(content, "order", "the order", 1))
		}
		nextSecond()
		run(dir, "git", "add", "--update")
	})
	for _, c := range []struct{ what, dir string }{
		{"5 staged of 700 files", b.fiveStaged(700)},
		{"the same, two of them files of 50 tests", tests},
		{"5 staged of 100,000 files", b.fiveStaged(100_000)},
	} {
		times := race(101, b.configured(c.dir, "weakening", "weakening: block\n"), b.configured(c.dir, "without it", "weakening: off\n"))
		adds(c.what, times[0], times[1], 5*time.Millisecond)
	}
}

// sourceOrTest is sourceFile with a file of tests in every second place.
func sourceOrTest(i int) (path, content string) {
	path, content = sourceFile(i)
	if i%2 == 0 {
		return path, content
	}
	var b strings.Builder
	for n := range 50 {
		fmt.Fprintf(&b, "it(\"formats case %d\", () => {\n  const text = handle(request(%[1]d), options);\n  expect(text).toBe(\"order %[1]d\");\n});\n\n", n)
	}
	return strings.TrimSuffix(path, ".js") + ".test.js", b.String()
}
