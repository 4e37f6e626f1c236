package protocol

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// payloads follow each agent's documentation. The value is the agent, the kind, the folder, the
// session, and the scripts and edited files.
var payloads = map[string]string{
	`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/r","tool_name":"PowerShell","tool_input":{"command":"x"}}`:                          "Claude Code shell /r s [x] []",
	`{"hook_event_name":"UserPromptSubmit","session_id":"s","cwd":"/r","prompt":"p"}`:                                                             "Claude Code prompt /r s [] []",
	`{"hook_event_name":"PreCompact","session_id":"s","cwd":"/r","trigger":"auto"}`:                                                               "Claude Code compact /r s [] []",
	`{"hook_event_name":"SessionStart","session_id":"s","cwd":"/r","source":"compact"}`:                                                           "Claude Code start /r s [] []",
	`{"hook_event_name":"Stop","session_id":"s","turn_id":"t","cwd":"/r","last_assistant_message":null}`:                                          "Codex stop /r s [] []",
	`{"hook_event_name":"BeforeTool","session_id":"s","cwd":"/r","tool_name":"run_shell_command","tool_input":{"command":"x","dir_path":"sub"}}`:  "Gemini CLI shell /r/sub s [x] []",
	`{"hook_event_name":"AfterTool","session_id":"s","cwd":"/r","tool_name":"replace","tool_input":{"file_path":"a"}}`:                            "Gemini CLI edit /r s [] [/r/a]",
	`{"hook_event_name":"AfterAgent","session_id":"s","cwd":"/r","prompt":"p"}`:                                                                   "Gemini CLI stop /r s [] []",
	`{"hook_event_name":"BeforeAgent","session_id":"s","cwd":"/r","prompt":"p"}`:                                                                  "Gemini CLI prompt /r s [] []",
	`{"hook_event_name":"PreCompress","session_id":"s","cwd":"/r"}`:                                                                               "Gemini CLI compact /r s [] []",
	`{"hook_event_name":"beforeShellExecution","conversation_id":"s","workspace_roots":["/r"],"cwd":"","command":"x"}`:                            "Cursor shell /r s [x] []",
	`{"hook_event_name":"preToolUse","conversation_id":"s","cwd":"/r","tool_name":"Shell","tool_input":{"command":"x","working_directory":"/o"}}`: "Cursor shell /o s [x] []",
	`{"hook_event_name":"afterFileEdit","conversation_id":"s","workspace_roots":["/r"],"file_path":"/r/a"}`:                                       "Cursor edit /r s [] [/r/a]",
	`{"hook_event_name":"stop","conversation_id":"s","workspace_roots":["/r"],"loop_count":0}`:                                                    "Cursor stop /r s [] []",
	`{"hook_event_name":"sessionStart","conversation_id":"s","workspace_roots":["/r"]}`:                                                           "Cursor start /r s [] []",
	`{"sessionId":"s","cwd":"/r","toolName":"bash","toolArgs":"{\"command\":\"x\"}"}`:                                                             "Copilot shell /r s [x] []",
	`{"sessionId":"s","cwd":"/r","toolName":"edit","toolArgs":{"path":"a"},"toolResult":{}}`:                                                      "Copilot edit /r s [] [/r/a]",
	`{"sessionId":"s","cwd":"/r","toolName":"apply_patch","toolArgs":"*** Add File: a\n","toolResult":{}}`:                                        "Copilot edit /r s [] [/r/a]",
	`{"sessionId":"s","cwd":"/r","stopReason":"end_turn"}`:                                                                                        "Copilot stop /r s [] []",
	`{"sessionId":"s","cwd":"/r","source":"new","initialPrompt":"p"}`:                                                                             "Copilot start /r s [] []",
	`{"sessionId":"s","cwd":"/r","prompt":"p"}`:                                                                                                   "Copilot prompt /r s [] []",
	`{"sessionId":"s","cwd":"/r","trigger":"auto"}`:                                                                                               "Copilot compact /r s [] []",
	`{"hook_event_name":"Stop","session_id":"s","timestamp":"t","cwd":"/r"}`:                                                                      "Copilot stop /r s [] []",
	`{"hook_event_name":"PreToolUse","cwd":"/r","tool_name":"mcp__sh__run","tool_input":{"cmd":["a","b"]}}`:                                       "Claude Code shell /r  ['a' 'b'] []",
	`{"event":"run","cwd":"/r","calls":[{"info":{"command_line":"x"}},{"command":"y"}]}`:                                                          " shell /r  [x y] []",
	`{"hook_event_name":"PostToolUse","cwd":"/r","tool_name":"Bash","tool_input":{"command":"x"}}`:                                                "  /r  [] []",
	`{"sessionId":"s","cwd":"/r","toolName":"bash","toolArgs":{"command":"x"},"toolResult":{}}`:                                                   "  /r s [] []",
	`{"sessionId":"s","cwd":"/r","toolName":"view","toolArgs":{"path":"a"}}`:                                                                      "Copilot  /r s [] []",
}

func TestRead(t *testing.T) {
	for payload, want := range payloads {
		r, err := Read([]byte("\ufeff" + payload + "\r\n"))
		got := fmt.Sprintf("%s %s %s %s %v %v", r.Agent, r.Kind, r.Dir, r.Session, r.Scripts, r.Edited)
		if err != nil || strings.ReplaceAll(got, "'", "") != strings.ReplaceAll(want, "'", "") {
			t.Errorf("%s: %q, %v, want %q", payload, got, err, want)
		}
	}
}

func TestEveryAgentHasEveryKind(t *testing.T) {
	for _, p := range All {
		for _, kind := range []Kind{Shell, Edit, Stop, Start, Prompt, Compact} {
			hook, ok := p.HookFor(kind)
			mustBlock := kind == Shell || kind == Edit || kind == Stop
			if !ok || mustBlock && hook.Block == "" {
				t.Errorf("%s: %s: %+v", p.Name, kind, hook)
			}
		}
		for _, hook := range p.Hooks {
			for verb := Warn; verb <= Block; verb++ {
				var stdout, stderr strings.Builder
				Request{Hook: hook}.reply(Answer{verb, "a \"$EVENT\"\n"}, &stdout, &stderr, false)
				if !json.Valid([]byte(stdout.String())) && (stdout.Len() > 0 || stderr.Len() == 0) {
					t.Errorf("%s: %s: %q", p.Name, hook.Event, &stdout)
				}
			}
		}
	}
}

func TestReply(t *testing.T) {
	const claude, codex, cursor, gemini, copilot = 0, 1, 2, 3, 4
	for _, c := range []struct {
		agent     int
		kind      Kind
		verb      Verb
		onWindows bool
		code      int
		stdout    string
	}{
		{claude, Shell, Pass, false, 0, ""},
		{claude, Shell, Block, false, 2, ""},
		{claude, Shell, Ask, false, 0, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"why"}}`},
		{claude, Stop, Block, false, 0, `{"decision":"block","reason":"why"}`},
		{claude, Start, Tell, false, 0, `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"why"}}`},
		{codex, Shell, Ask, false, 2, ""},
		{codex, Shell, Block, true, 0, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"why"}}`},
		{codex, Stop, Warn, false, 0, `{"systemMessage":"why"}`},
		{cursor, Shell, Block, false, 2, `{"permission":"deny","user_message":"why","agent_message":"why"}`},
		{cursor, Stop, Block, false, 0, `{"followup_message":"why"}`},
		{cursor, Stop, Warn, false, 0, ""},
		{gemini, Edit, Block, false, 0, `{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":"why"}}`},
		{gemini, Stop, Block, false, 0, `{"decision":"deny","reason":"why"}`},
		{copilot, Edit, Block, false, 0, `{"additionalContext":"why"}`},
		{copilot, Shell, Ask, false, 0, `{"permissionDecision":"ask","permissionDecisionReason":"why"}`},
	} {
		hook, _ := All[c.agent].HookFor(c.kind)
		var stdout, stderr strings.Builder
		code := Request{Hook: hook}.reply(Answer{c.verb, "why"}, &stdout, &stderr, !c.onWindows)
		if code != c.code || strings.TrimSpace(stdout.String()) != c.stdout || code == BlockCode && stderr.Len() == 0 {
			t.Errorf("%+v: exit code %d, %q, %q", c, code, &stdout, &stderr)
		}
	}
}

func FuzzRead(f *testing.F) {
	for payload := range payloads {
		f.Add([]byte(payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		r, err := Read(payload)
		if err == nil && r.Kind == Shell && len(r.Scripts) == 0 {
			t.Errorf("%s: a shell command without a script", payload)
		}
	})
}

func TestShortenKeepsWholeFirstAndLastLines(t *testing.T) {
	got := shorten("first\n" + strings.Repeat("a finding\n", 2000) + "verdict\n")
	lines := slices.Compact(strings.Split(got, "\n"))
	want := []string{"first", "a finding", "[cut short: `gatepost check --worktree` lists everything]", "a finding", "verdict", ""}
	if len(got) >= 10_000 || !slices.Equal(lines, want) {
		t.Errorf("%d bytes: %q", len(got), lines)
	}
}
