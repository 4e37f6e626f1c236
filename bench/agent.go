package main

import (
	"fmt"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/testenv"
)

func init() { benchmarks["agent"] = (*bench).agent }

// agent times the hook on commands that do not commit, which is nearly all that an agent runs.
func (b *bench) agent() {
	dir := b.fixture("empty-program", func(dir string) {
		write(dir, "main.go", "package main\n\nfunc main() {}\n")
		must(testenv.Go("build", "-o", filepath.Join(dir, "empty"), filepath.Join(dir, "main.go")))
	})
	for _, command := range []string{"npm test", "git status && git log --grep commit"} {
		payload := fmt.Sprintf(`{"hook_event_name": "PreToolUse", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`, dir, command)
		timings := race(300,
			job{dir: dir, args: []string{filepath.Join(b.bin, "gatepost-agent")}, stdin: payload},
			job{name: "an empty Go program", dir: dir, args: []string{filepath.Join(dir, "empty")}, stdin: payload})
		within("Before `"+command+"`", timings[0], timings[1], 3)
	}
}
