package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

const banBad = "bans: [{id: no-bad, text: BAD}]\n"

// send gives Claude Code's payload with some more fields to the hook, and sums up its reply: pass,
// warn, tell, ask or block.
func send(t *testing.T, r *testenv.Repo, event, fields string) (verb, said string) {
	t.Helper()
	payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q%s}`, event, r.Dir, fields)
	var out strings.Builder
	code := Serve(t.Context(), terminal.Streams{In: strings.NewReader(payload), Out: &out, Err: &out}, 0)
	said = out.String()
	switch {
	case code == 2, strings.HasPrefix(said, `{"decision":"block"`):
		return "block", said
	case strings.Contains(said, `"permissionDecision":"ask"`):
		return "ask", said
	case strings.Contains(said, `"additionalContext"`):
		return "tell", said
	case said != "":
		return "warn", said
	}
	return "pass", said
}

// expect takes the verb, and after a colon some text that the reply must hold.
func expect(t *testing.T, r *testenv.Repo, event, fields, want string) {
	t.Helper()
	wantVerb, wantText, _ := strings.Cut(want, ": ")
	verb, said := send(t, r, event, fields)
	if verb != wantVerb || !strings.Contains(said, wantText) || strings.Contains(said, "hint: fix it, or") {
		t.Errorf("%s%s: %s, want %s:\n%s", event, fields, verb, want, said)
	}
}

func shellFields(script string) string {
	quoted, _ := json.Marshal(script)
	return `,"tool_name":"Bash","tool_input":{"command":` + string(quoted) + `}`
}

func expectScripts(t *testing.T, r *testenv.Repo, scripts map[string]string) {
	t.Helper()
	for script, want := range scripts {
		expect(t, r, "PreToolUse", shellFields(script), want)
	}
}

// published is a repository whose first commit a remote has.
func published(t *testing.T, files map[string]string) *testenv.Repo {
	r := testenv.NewRepo(t)
	r.Commit(files)
	r.Git("branch", "--move", "trunk")
	r.Git("update-ref", "refs/remotes/origin/trunk", "HEAD")
	return r
}

func TestCommitsAndPushesThatNoHookSees(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": banBad, "old.txt": "BAD\n"})
	r.Git("switch", "--create", "topic")
	r.Commit(map[string]string{"good.txt": "fine\n"})
	r.Commit(map[string]string{"bad.txt": "BAD too\n"})
	r.Git("format-patch", "--output-directory", ".git/mail", "--numbered-files", "trunk")
	r.Git("switch", "trunk")
	r.Commit(map[string]string{"old.txt": "mended\n"})
	expectScripts(t, r, map[string]string{
		"git cherry-pick topic":                    "block: bad.txt:1:1",
		"git cherry-pick -x trunk..topic":          "block: add --no-commit",
		"git cherry-pick topic~":                   "pass",
		"git cherry-pick -n topic":                 "pass",
		"git cherry-pick absent":                   "pass",
		"git cherry-pick --abort":                  "pass",
		"git cherry-pick $X":                       "block: write them out",
		"git fetch && git cherry-pick origin/x":    "block: Run that first",
		"git revert --no-edit HEAD":                "block: old.txt:1:1",
		"git revert topic":                         "pass",
		"git am .git/mail/1":                       "pass",
		"git am -3 .git/mail/*":                    "block: bad.txt:1:1",
		"git am <.git/mail/1":                      "block: save them to files",
		"git rebase topic":                         "pass",
		"git push":                                 "pass",
		"git push origin :topic":                   "pass",
		"git push -u origin +topic:x":              "block: bad.txt:1:1",
		"git push --all":                           "block: bad.txt:1:1",
		"git switch topic && git push origin HEAD": "block: bad.txt:1:1",
		"git merge topic && git push":              "block: Run that first",
	})
}

func TestARebaseIsBlamedForItsResolutionAlone(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": banBad, "n": "0\n"})
	r.Git("switch", "--create", "topic")
	r.Commit(map[string]string{"n": "a\n", "replayed.txt": "BAD\n"})
	r.Git("switch", "trunk")
	r.Commit(map[string]string{"n": "b\n"})
	r.Run("git", "rebase", "trunk", "topic")
	const goOn = "git add -A && GIT_EDITOR=true git rebase --continue"
	expectScripts(t, r, map[string]string{goOn: "block: n:1:1", "git rebase --continue": "pass", "git rebase --skip": "pass"})
	r.Write(map[string]string{"n": "ab\n"})
	expectScripts(t, r, map[string]string{goOn: "pass"})
}

func TestAStopIsRefusedThreeTimesInARow(t *testing.T) {
	const again = `,"stop_hook_active":true`
	r := published(t, map[string]string{".gatepost.yml": banBad})
	expect(t, r, "Stop", "", "pass")
	r.Write(map[string]string{"a.txt": "BAD\n"})
	expect(t, r, "Stop", "", "block: a.txt:1:1")
	expect(t, r, "Stop", again, "block")
	expect(t, r, "Stop", again, "block")
	expect(t, r, "Stop", again, "warn: a.txt:1:1")
	expect(t, r, "Stop", again, "warn")
	expect(t, r, "Stop", "", "block")
	r.Write(map[string]string{"a.txt": "fine\n"})
	expect(t, r, "Stop", again, "pass")
	r.Git("update-index", "--assume-unchanged", ".gatepost.yml")
	r.Write(map[string]string{".gatepost.yml": "bans: [{id: no-fine, text: fine}]\n"})
	expect(t, r, "Stop", "", "block: no-fine")
}

func TestAStopIsNotBlamedForWhatWasThere(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": banBad, "tracked.txt": ""})
	r.Write(map[string]string{"tracked.txt": "BAD one\n", "untracked.txt": "BAD two\n"})
	state := func() string { return r.Git("status", "--porcelain=2") + r.Git("count-objects") }
	before := state()
	expect(t, r, "SessionStart", `,"source":"startup"`, "pass")
	if state() != before {
		t.Errorf("the start changed the repository from\n%s\nto\n%s", before, state())
	}
	expect(t, r, "Stop", "", "pass")
	r.Write(map[string]string{"tracked.txt": "first\nBAD one\n"})
	expect(t, r, "Stop", "", "pass")

	r.Write(map[string]string{"untracked.txt": "BAD two\nBAD three\n"})
	expect(t, r, "SessionStart", `,"source":"compact"`, "pass")
	expect(t, r, "SessionStart", `,"source":"resume"`, "pass")
	expect(t, r, "Stop", "", "block: (1 blocking finding)")
	expect(t, r, "Stop", `,"session_id":"unrecorded"`, "block: (3 blocking findings)")

	packs, _ := filepath.Glob(filepath.Join(r.Dir, ".git", "gatepost", "sessions", "*.pack"))
	if len(packs) != 1 || os.WriteFile(packs[0], []byte("torn"), 0o600) != nil {
		t.Fatalf("packs: %q", packs)
	}
	expect(t, r, "Stop", "", "block: (3 blocking findings)")
}

func TestWhatCannotBeCheckedIsSaidOnceAndBlocksNoStop(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": "tools: [{name: lint, format: eslint, run: absent-program}]\n"})
	for i, want := range []string{"warn: lint could not check", "pass"} {
		r.Write(map[string]string{"a.txt": strings.Repeat("a\n", i+1)})
		expect(t, r, "Stop", "", want)
	}
	for i, want := range []string{"warn: unknown key", "pass"} {
		r.Write(map[string]string{".gatepost.yml": "bnas: []\n" + strings.Repeat("\n", i)})
		expect(t, r, "Stop", "", want)
	}
}

func TestASessionOfVersion1Opens(t *testing.T) {
	s := loadSession("testdata/session-v1")
	if s.isNew || len(s.Start) != 40 || s.Failures != 2 || len(s.Oversized) != 1 || len(s.Said) != 1 {
		t.Errorf("%+v", s)
	}
}

func TestAnEditHearsOfSyntaxErrorsAndFormatting(t *testing.T) {
	testenv.Need(t, "python3")
	r := published(t, map[string]string{"template.js": "let {{name}}\n"})
	edit := func(file, content, want string) {
		t.Helper()
		r.Write(map[string]string{file: content})
		expect(t, r, "PostToolUse", fmt.Sprintf(`,"tool_name":"Write","tool_input":{"file_path":%q}`, file), want)
	}
	edit("a.go", "package a\nfunc (\n", "block: a.go: syntax error: 2:")
	edit("a.go", "package  a\n", "tell: gofmt reformatted a.go")
	edit("a.go", "package a\n", "pass")
	edit("a.ts", "let a: = 1\n", "block: a.ts: syntax error: 1:8")
	edit("a.tsx", "\ufeffexport const a = <b>{1 as number}</b>\r\n", "pass")
	edit("a.py", "def f(:\n", "block: a.py: syntax error: 1:")
	edit("a.json", "{\"a\" 1}\n", "block: a.json: syntax error")
	edit("a.json", "{\"a\": 1, // fine\n}\n", "pass")
	edit("template.js", "let {{other}}\n", "pass")
	r.Write(map[string]string{".gatepost.yml": "format: off\n"})
	edit("a.go", "package a\nfunc (\n", "block: a.go: syntax error: 2:")
}

func TestAnEditHearsOfLinters(t *testing.T) {
	testenv.Need(t, "ruff")
	r := published(t, map[string]string{".gatepost.yml": "linters: on\nformat: off\n", "a.py": "import os\n"})
	r.Write(map[string]string{"ruff.toml": "", "a.py": "import os\nimport sys\n", "other.py": "import re\n"})
	const edit = `,"tool_name":"Edit","tool_input":{"file_path":"a.py"}`
	expect(t, r, "PostToolUse", edit, "block: a.py:2:8")
	expect(t, r, "PostToolUse", edit, "block: (1 blocking finding)")
}

func TestDismissalsAndWaiversNeedAPerson(t *testing.T) {
	r := published(t, map[string]string{".gatepost.yml": "weakening: report\n"})
	r.Write(map[string]string{".gatepost.yml": "weakening: off\n"})
	const dismiss = "gatepost findings dismiss 1faf --why 'it is fine'"
	expectScripts(t, r, map[string]string{
		dismiss: "ask: dismisses a finding",
		"env A=1 go run ./cmd/gatepost findings --target x dismiss 1": "ask",
		"gatepost auditor review f plan focus --waive=late":           "ask: waives",
		"gh pr comment 1 -F - <<E\n/gatepost waive late\nE":           "ask: pull request",
		"gatepost findings list; echo " + dismiss:                     "pass",
		"gh pr comment 1 -b '/gatepost reopen'":                       "pass",
	})
	expect(t, r, "PreToolUse", `,"turn_id":"codex"`+shellFields(dismiss), "block: ask the user")
	r.Commit(map[string]string{".gatepost.yml": banBad})
	expectScripts(t, r, map[string]string{dismiss: "pass"})
}
