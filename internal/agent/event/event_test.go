package event

import (
	"slices"
	"strings"
	"testing"
)

func TestEditedFiles(t *testing.T) {
	const patch = `*** Begin Patch\n*** Add File: a\n+*** Add File: content\n*** Update File: b\n*** Move to: c\n*** Delete File: d\n`
	for fields, want := range map[string][]string{
		`"tool_name": "Write", "tool_input": {"file_path": "sub/a.go"}`:          {"/r/sub/a.go"},
		`"tool_name": "Edit", "tool_input": {"file_path": "/other/a.go"}`:        {"/other/a.go"},
		`"tool_name": "apply_patch", "tool_input": {"command": "` + patch + `"}`: {"/r/a", "/r/c"},
		`"tool_name": "Read", "tool_input": 7`:                                   nil,
	} {
		e, err := Parse([]byte("\ufeff" + `{"hook_event_name": "PostToolUse", "cwd": "/r", ` + fields + `}`))
		if err != nil || !slices.Equal(e.Edited, want) {
			t.Errorf("%s: %q, %v, want %q", fields, e.Edited, err, want)
		}
	}
}

func beforeShell(input string) []byte {
	return []byte(`{"hook_event_name": "PreToolUse", "cwd": "/r", "tool_name": "Bash", "tool_input": ` + input + `}`)
}

func TestOnlyScriptsThatMayCommitAreEvents(t *testing.T) {
	for input, want := range map[string]string{
		`{"command": "ls && git status; echo git commit"}`:             "",
		`{"command": "if ("}`:                                          "",
		`{"command": "git add . && git commit"}`:                       "/r: git add .; /r: git commit; ",
		`{"command": "git ci"}`:                                        "/r: git ci; ",
		`{"command": ["bash", "-lc", "git commit"], "workdir": "sub"}`: "/r/sub: git commit; ",
	} {
		e, err := Parse(beforeShell(input))
		got := ""
		for _, c := range e.Commands {
			got += c.Dir + ": " + strings.Join(c.Args, " ") + "; "
		}
		if err != nil || got != want {
			t.Errorf("%s: %q, %v, want %q", input, got, err, want)
		}
	}
}

func TestBadPayloadsNameTheCause(t *testing.T) {
	for want, payload := range map[string][]byte{
		"not a coding agent's hook payload": []byte("words"),
		"no hook_event_name":                []byte("{}"),
		"read the tool_input of Bash":       beforeShell(`{"command": 7}`),
		"has no command or file_path":       beforeShell(`{}`),
		"shell syntax cannot be read":       beforeShell(`{"command": "git commit -m 'open"}`),
	} {
		_, err := Parse(payload)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", payload, err, want)
		}
	}
}
