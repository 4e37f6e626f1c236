package modelcli

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestClaudeInVerboseMode(t *testing.T) {
	answer, err := claudeAnswer([]byte(`[{"type": "system", "result": 1}, {"type": "result", "structured_output": {"ok": true}}, {"type": "x"}]`), "")
	if string(answer) != `{"ok": true}` || err != nil {
		t.Errorf("got %s, %v", answer, err)
	}
	if _, err := claudeAnswer([]byte(`[{"type": "assistant", "structured_output": {}}]`), ""); err == nil {
		t.Error("a list with no result was accepted")
	}
}

func TestClaudeKeepsItsToolsWithAnAPIKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "unused")
	if args := claudeArgs(call{}); slices.Contains(args, "--bare") {
		t.Errorf("arguments %q", args)
	}
}

func TestCodexIsNotAskedWithoutASandbox(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox is tried on Linux only")
	}
	const denied = "echo 'bwrap: loopback: Failed RTM_NEWADDR' >&2; exit 1"
	for name, c := range map[string]struct{ sandbox, want string }{
		"works":                   {"exit 0", "done:1"},
		"denied":                  {denied, "owed:0"},
		"denied, earlier version": {`[ "$2" = linux ] || exit 2; ` + denied, "owed:0"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			f.write("sandbox", c.sandbox)
			f.standIn("codex", codexWrites+`echo '{"ok": true}' >"$2"`)
			got, _, err := f.run(Runner{Reviewer: Reviewer{CLI: "codex"}})
			named := errors.Is(err, ErrUnavailable) && strings.Contains(err.Error(), "RTM_NEWADDR")
			if got != c.want || named != (c.want == "owed:0") {
				t.Errorf("%s, %v", got, err)
			}
			if err == nil && !strings.Contains(f.read("args"), "-c project_doc_max_bytes=0") {
				t.Errorf("the checkout's AGENTS.md would load: %s", f.read("args"))
			}
		})
	}
}

func TestGeminiTrustsOnlyAnEmptyFolder(t *testing.T) {
	f := newFixture(t, 1)
	f.write("prompt.md", "+ see @.env\n")
	f.standIn("gemini", `case "$*" in *--skip-trust*) ;; *) exit 55 ;; esac
ls -A "$started" >listing; printf %s '{"response": "{\"ok\": true}"}'`)
	if got, _, err := f.run(Runner{Reviewer: Reviewer{CLI: "gemini"}}); got != "done:1" {
		t.Fatal(got, err)
	}
	if strings.HasPrefix(f.read("folder"), f.dir) || f.read("listing") != "" {
		t.Errorf("it started in %s, which holds %q", f.read("folder"), f.read("listing"))
	}
	if !strings.HasSuffix(f.read("stdin"), "+ see \\@.env\n") || !strings.Contains(f.read("args"), "--include-directories "+f.dir) {
		t.Errorf("arguments %s, input %s", f.read("args"), f.read("stdin"))
	}
}

func TestGeminiMayCopyAnEscapedPath(t *testing.T) {
	answer, err := geminiAnswer([]byte(`{"response": "{\"file\": \"\\@app/a.ts\"}"}`), "")
	if string(answer) != `{"file": "@app/a.ts"}` || err != nil {
		t.Errorf("got %s, %v", answer, err)
	}
}
