package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/testenv"
)

func init() { benchmarks["agent"] = (*bench).agent }

// shellPayloads are what each agent sends before a shell command.
var shellPayloads = []struct{ agent, payload string }{
	{"Claude Code", `{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"COMMAND"}}`},
	{"Claude Code's PowerShell", `{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"PowerShell","tool_input":{"command":"COMMAND"}}`},
	{"Codex", `{"hook_event_name":"PreToolUse","session_id":"s","turn_id":"t","tool_name":"Bash","tool_input":{"command":"COMMAND"}}`},
	{"Cursor", `{"hook_event_name":"beforeShellExecution","conversation_id":"c","workspace_roots":["."],"command":"COMMAND"}`},
	{"Gemini CLI", `{"hook_event_name":"BeforeTool","session_id":"s","tool_name":"run_shell_command","tool_input":{"command":"COMMAND"}}`},
	{"Copilot", `{"sessionId":"s","toolName":"bash","toolArgs":"{\"command\":\"COMMAND\"}"}`},
}

// agent times the hook on what it meets most: commands that do not commit, and stops with nothing new to check.
func (b *bench) agent() {
	beforeShell := func(agent, payload, command string) {
		payload = strings.Replace(payload, "COMMAND", command, 1)
		empty := b.emptyProgram(payload)
		timings := race(300, b.agentHook(empty.dir, payload), empty)
		within("Before `"+command+"` in "+agent, timings[0], timings[1], 2)
	}
	for _, p := range shellPayloads {
		beforeShell(p.agent, p.payload, "npm test")
	}
	beforeShell(shellPayloads[0].agent, shellPayloads[0].payload, "git status && git log --grep commit")

	const files = 10_000
	clean := b.fixture("agent-clean", func(dir string) { commitFiles(dir, files, sourceFile) })
	b.quietStop("clean", clean)
	b.quietStop("unchanged", b.fiveStaged(files))
}

func (b *bench) emptyProgram(stdin string) job {
	dir := b.fixture("empty-program", func(dir string) {
		write(dir, "main.go", "package main\n\nfunc main() {}\n")
		must(testenv.Go("build", "-o", filepath.Join(dir, "empty"), filepath.Join(dir, "main.go")))
	})
	return job{name: "an empty Go program", dir: dir, args: []string{filepath.Join(dir, "empty")}, stdin: stdin}
}

func (b *bench) agentHook(dir, payload string) job {
	return job{dir: dir, args: []string{filepath.Join(b.bin, "gatepost-agent")}, stdin: payload}
}

// quietStop times a stop in a tree that is as it was when the session started.
func (b *bench) quietStop(state, dir string) {
	const payload = `{"hook_event_name":%q,"session_id":"bench"}`
	b.agentHook(dir, fmt.Sprintf(payload, "SessionStart")).run()
	timings := race(30,
		b.agentHook(dir, fmt.Sprintf(payload, "Stop")),
		job{name: "`git status`", dir: dir, args: []string{"git", "status", "--porcelain"}})
	adds("A stop with 10,000 files, "+state, timings[0], timings[1], 25*time.Millisecond)
}
