package main

import "fmt"

func init() { benchmarks["format"] = (*bench).format }

// format times the check on staged files beside prettier's own check of the same files on disk.
func (b *bench) format() {
	const staged = 50
	b.need("node", "prettier")
	var files []string
	for i := range staged {
		path, _ := sourceFile(1000 + i)
		files = append(files, path)
	}
	dir := b.fixture("format", func(dir string) {
		commitFiles(dir, 1000, sourceFile)
		write(dir, ".prettierrc", "{}\n")
		for i := range staged {
			path, content := sourceFile(1000 + i)
			write(dir, path, content)
		}
		run(dir, append([]string{"prettier", "--write"}, files...)...)
		run(dir, "git", "add", "--all")
	})
	timings := race(7,
		job{dir: dir, args: []string{"gatepost-format"}},
		job{name: "prettier --check", dir: dir, args: append([]string{"prettier", "--check"}, files...)})
	within(fmt.Sprintf("Check of %d staged files", staged), timings[0], timings[1], 1.25)
}
