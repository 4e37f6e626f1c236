package modelcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type reply struct {
	OK bool `json:"ok"`
}

// fixture is a folder in which reviewers run, with jobs named j1, j2 and so on.
type fixture struct {
	*testing.T
	dir  string
	jobs []Job
}

func newFixture(t *testing.T, count int) *fixture {
	f := &fixture{T: t, dir: filepath.Join(t.TempDir(), "it's a $folder")}
	f.write("prompt.md", "Review this:\n+ // retry once the usage limit resets\n")
	for i := range count {
		id := fmt.Sprint("j", i+1)
		f.jobs = append(f.jobs, Job{
			ID: id, Prompt: filepath.Join(f.dir, "prompt.md"), Output: filepath.Join(f.dir, "out", id+".json"), Schema: strictjson.Schema[reply](),
			Validate: func(answer []byte) error {
				_, err := strictjson.Decode[reply](answer, strictjson.NoOtherKeys)
				return err
			},
		})
	}
	return f
}

func (f *fixture) write(name, content string) {
	path := filepath.Join(f.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o777)); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.dir, name))
	return string(data)
}

// standIn puts a script on PATH under a CLI's name. It records its arguments, its input and its
// folder. As codex it has a sandbox, which the file "sandbox" may stand for.
func (f *fixture) standIn(name, script string) {
	f.write("bin/"+name, `#!/bin/sh
started=$PWD; cd "$(dirname "$0")/.."; echo "$started" >folder
if [ "$1" = sandbox ]; then [ ! -f sandbox ] || . ./sandbox; exit; fi
printf '%s\n' "$*" >args; cat >stdin
`+script)
	f.Setenv("PATH", filepath.Join(f.dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// run returns, for each job, whether it is done and how many attempts it took.
func (f *fixture) run(r Runner) (summary string, results []Result, err error) {
	r.Dir = f.dir
	results, err = r.Run(f.Context(), f.jobs)
	for _, result := range results {
		if (result.Answer == nil) == (result.Err == nil) {
			f.Errorf("result %+v has both an answer and an error, or neither", result)
		}
		summary += fmt.Sprintf("%s:%d ", map[bool]string{true: "done", false: "owed"}[result.Answer != nil], result.Attempts)
	}
	return strings.TrimSpace(summary), results, err
}

const answers = `echo '{"ok": true}' >{output}`

// codexWrites finds the file after -o.
const codexWrites = `while [ "$1" != -o ]; do shift; done; `

func TestPresets(t *testing.T) {
	for cli, c := range map[string]struct{ script, args string }{
		"claude": {`echo '{"is_error": false, "structured_output": {"ok": true}}'`, `-p --output-format json --json-schema {"type":"object"`},
		"codex":  {codexWrites + `echo '{"ok": true}' >"$2"; echo thinking`, "exec --sandbox read-only --ephemeral --output-schema /"},
		"gemini": {"printf %s '{\"response\": \"Sure:\\n```json\\n{\\\"ok\\\": true}\\n```\"}'", "-p Do the task"},
	} {
		t.Run(cli, func(t *testing.T) {
			f := newFixture(t, 1)
			f.standIn(cli, c.script)
			if got, results, err := f.run(Runner{Reviewer: Reviewer{CLI: cli, Model: "m1"}}); got != "done:1" || err != nil {
				t.Fatalf("%s, %v, %v", got, results[0].Err, err)
			}
			if args := f.read("args"); !strings.HasPrefix(args, c.args) || !strings.Contains(args, "--model m1") {
				t.Errorf("arguments %s", args)
			}
			if _, err := f.jobs[0].Answer(); err != nil || !strings.HasSuffix(f.read("stdin"), f.read("prompt.md")) {
				t.Errorf("output file: %v; input %q", err, f.read("stdin"))
			}
		})
	}
}

func TestMisbehaviour(t *testing.T) {
	for name, c := range map[string]struct {
		cli, script, want, message string
		stop                       error
	}{
		"prose":           {"claude", `echo '{"is_error": false, "result": "Fine, but mind the rate limit"}'`, "owed:2 owed:2", "structured_output is missing", nil},
		"error envelope":  {"claude", `echo '{"is_error": true, "result": "Overloaded", "structured_output": {"ok": true}}'`, "owed:2 owed:2", "Overloaded", nil},
		"cut off":         {"codex", codexWrites + `echo '{"ok": tr' >"$2"`, "owed:2 owed:2", "cut off", nil},
		"claims success":  {"codex", "echo done", "owed:2 owed:2", "no answer was written", nil},
		"echoes and dies": {"codex", "cat stdin >&2; echo reset >&2; exit 1", "owed:2 owed:2", "exit code 1 (reset)", nil},
		"fails yet wrote": {"codex", codexWrites + `echo '{"ok": true}' >"$2"; exit 1`, "done:1 done:1", "<nil>", nil},
		"limit":           {"claude", `echo '{"is_error": true, "result": "Claude usage limit reached"}'`, "owed:1 owed:0", "usage limit reached", ErrUsageLimit},
		"quota":           {"gemini", `echo '{"error": {"message": "Quota exceeded"}}'; exit 1`, "owed:1 owed:0", "Quota exceeded", ErrUsageLimit},
		"own pattern":     {"codex", "echo 'Budget spent (402)'", "owed:1 owed:0", "Budget spent", ErrUsageLimit},
		"no such model":   {"codex", "echo 'The model gemini-9 does not exist' >&2; exit 1", "owed:1 owed:0", "does not exist", ErrUnavailable},
		"swapped model":   {"gemini", `echo '{"response": "{\"ok\": true}", "stats": {"models": {"gemini-1": {}}}}'`, "owed:1 owed:0", "another one answered", ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 2)
			f.standIn(c.cli, c.script)
			got, results, err := f.run(Runner{Reviewer: Reviewer{CLI: c.cli, Model: "gemini-9"}, Parallel: 1, Retries: 1, BlockOn: []string{"spent (402)"}})
			if got != c.want || !errors.Is(err, c.stop) || !strings.Contains(fmt.Sprint(results[0].Err), c.message) {
				t.Errorf("%s; job: %v; run: %v", got, results[0].Err, err)
			}
		})
	}
}

func TestMissingProgramStopsAtOnce(t *testing.T) {
	for _, reviewer := range []Reviewer{{CLI: "codex"}, {Command: "no-such-program {prompt} {output}"}} {
		if got, _, err := newFixture(t, 2).run(Runner{Reviewer: reviewer, Parallel: 1, Retries: 2}); got != "owed:1 owed:0" || !errors.Is(err, ErrUnavailable) {
			t.Errorf("%+v: %s, %v", reviewer, got, err)
		}
	}
}

func TestHangTimesOut(t *testing.T) {
	got, results, _ := newFixture(t, 1).run(Runner{Reviewer: Reviewer{Command: "sleep 600; " + answers}, Timeout: 50 * time.Millisecond, Retries: 1})
	if got != "owed:2" || !strings.Contains(results[0].Err.Error(), "timed out after 50ms") {
		t.Errorf("%s, %v", got, results[0].Err)
	}
}

func TestRetryQuotesTheError(t *testing.T) {
	command := `if grep -q 'ok is "yes": want a JSON boolean' "{prompt}"; then ` + answers + `; else echo '{"ok": "yes"}' >{output}; fi`
	if got, _, err := newFixture(t, 1).run(Runner{Reviewer: Reviewer{Command: command}, Retries: 2}); got != "done:2" || err != nil {
		t.Errorf("%s, %v", got, err)
	}
}

func TestLimitLetsRunningJobsEndAndResumes(t *testing.T) {
	f := newFixture(t, 4)
	limited := `if [ {job} = j2 ]; then until [ -e started ]; do sleep 0.01; done; echo 'usage limit' >&2; exit 1; fi; ` +
		`touch started; until [ -e limited ]; do sleep 0.01; done; ` + answers
	verify := func(context.Context) error { f.write("limited", ""); return nil }
	if got, _, err := f.run(Runner{Reviewer: Reviewer{Command: limited}, Parallel: 2, Retries: 2, Verify: verify}); got != "done:1 owed:1 owed:0 owed:0" || !errors.Is(err, ErrUsageLimit) {
		t.Errorf("%s, %v", got, err)
	}
	if got, _, err := f.run(Runner{Reviewer: Reviewer{Command: answers}}); got != "done:0 done:1 done:1 done:1" || err != nil {
		t.Errorf("resumed: %s, %v", got, err)
	}
}

func TestThreeRunAtOnce(t *testing.T) {
	f := newFixture(t, 7)
	command := `touch {job}.on; echo *.on | wc -w >>counts; until grep -q 3 counts; do sleep 0.01; echo *.on | wc -w >>counts; done; rm {job}.on; ` + answers
	got, _, err := f.run(Runner{Reviewer: Reviewer{Command: command}, Timeout: time.Minute})
	if strings.Contains(got, "owed") || err != nil || strings.ContainsAny(f.read("counts"), "4567") {
		t.Errorf("%s, %v; running: %s", got, err, f.read("counts"))
	}
}

func TestAnswerPrintedAfterAKillIsKept(t *testing.T) {
	f := newFixture(t, 1)
	f.write("out/j1.json.runs/stdout", `{"structured_output": {"ok": true}}`)
	if got, _, err := f.run(Runner{Reviewer: Reviewer{CLI: "claude"}}); got != "done:0" || err != nil {
		t.Errorf("%s, %v", got, err)
	}
}

func TestDriftVoidsWhatIsNotVerified(t *testing.T) {
	f, drifted, accepted := newFixture(t, 3), errors.New("drifted"), ""
	got, _, err := f.run(Runner{
		Reviewer: Reviewer{Command: `[ {job} = j2 ] && echo x >edit; ` + answers}, Parallel: 1,
		Verify: func(context.Context) error { return map[string]error{"x\n": drifted}[f.read("edit")] },
		Accept: func(_ context.Context, job Job, _ []byte) error { accepted += job.ID; return nil },
	})
	if got != "done:1 owed:1 owed:0" || !errors.Is(err, drifted) || accepted != "j1" || f.read("out/j2.json") != "" {
		t.Errorf("%s, %v; accepted %s; second answer %q", got, err, accepted, f.read("out/j2.json"))
	}
}

func TestListIsBoxedForStructuredOutput(t *testing.T) {
	f := newFixture(t, 1)
	f.jobs[0].Schema = strictjson.Schema[[]reply]()
	f.jobs[0].Validate = func(answer []byte) error {
		_, err := strictjson.Decode[[]reply](answer, strictjson.AnyKeys)
		return err
	}
	f.standIn("claude", `echo '{"structured_output": {"items": [{"ok": true}]}}'`)
	if _, results, _ := f.run(Runner{Reviewer: Reviewer{CLI: "claude"}}); string(results[0].Answer) != `[{"ok": true}]` || !strings.Contains(f.read("args"), `"required":["items"]`) {
		t.Errorf("%+v; arguments %s", results[0], f.read("args"))
	}
}

func TestReviewerGetsNoGitHubToken(t *testing.T) {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "INPUT_TOKEN", "MY_COPY"} {
		t.Setenv(name, "made-up-token")
	}
	t.Setenv("MODEL_KEY", "made-up-key")
	f := newFixture(t, 1)
	if got, _, _ := f.run(Runner{Reviewer: Reviewer{Command: `env >seen; echo '{"ok": true}'`}}); got != "done:1" {
		t.Fatal(got)
	}
	if seen := f.read("seen"); strings.Contains(seen, "made-up-token") || !strings.Contains(seen, "made-up-key") {
		t.Errorf("environment:\n%s", seen)
	}
}
