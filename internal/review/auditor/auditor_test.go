package auditor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	approval = ".harness/state/auditor-approvals/cart-stage2.json"
	passing  = `{"verdict":"PASS","risk_score":1}`
)

func blocking(category string) string {
	return `{"verdict":"PASS","risk_score":2,"blocking_items":[{"category":"` + category + `","rule_source":"R1","finding":"No rollback"}]}`
}

// fixture is a repository, which is the current folder, with the scripted reviewer on PATH.
type fixture struct {
	*testenv.Repo
	t       *testing.T
	standIn string
	env     map[string]string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Repo: testenv.NewRepo(t), t: t, standIn: t.TempDir(), env: map[string]string{}}
	f.Commit(map[string]string{"spec.md": "one\ntwo\n"})
	bin := t.TempDir()
	if err := testenv.LinkReviewers(bin); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("STANDIN", f.standIn)
	t.Chdir(f.Dir)
	return f
}

// run has the reviewer give an answer to a call.
func (f *fixture) run(answer string, args ...string) (Outcome, error) {
	f.At(f.standIn).Write(map[string]string{"auditor.answer": answer})
	return Run(f.t.Context(), args, func(name string) string { return f.env[name] })
}

func (f *fixture) review(answer string, flags ...string) (Outcome, error) {
	return f.run(answer, append([]string{"review", "cart", "2", "the totals", "spec.md"}, flags...)...)
}

func (f *fixture) prompt() string {
	data, err := os.ReadFile(filepath.Join(f.standIn, "auditor.prompt"))
	if err != nil {
		f.t.Fatal(err)
	}
	return string(data)
}

// approved returns the verdict on file, or "" if there is none.
func (f *fixture) approved() verdict.Verdict {
	data, err := os.ReadFile(approval)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	var report answer.Auditor
	if err := json.Unmarshal(data, &report); err != nil {
		f.t.Fatal(err)
	}
	return report.Verdict
}

func TestVerdictIsTheOneThatTheReportEarns(t *testing.T) {
	for name, test := range map[string]struct {
		answer string
		flags  []string
		want   verdict.Verdict
		log    string
	}{
		"pass":            {answer: passing, want: verdict.Pass},
		"needless waiver": {answer: passing, flags: []string{"--waive", "why"}, want: verdict.Pass},
		"risk 6":          {answer: `{"verdict":"PASS","risk_score":6}`, want: verdict.Concerns, log: "concerns"},
		"risk 9":          {answer: `{"verdict":"PASS","risk_score":9}`, want: verdict.Fail},
		"model waives":    {answer: `{"verdict":"WAIVED","risk_score":1,"waiver_reason":"fine"}`, want: verdict.Fail},
		"person waives":   {answer: blocking("strong"), flags: []string{"--waive=known"}, want: verdict.Waived, log: "waivers"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			outcome, err := f.review(test.answer, test.flags...)
			if err != nil {
				t.Fatal(err)
			}
			if got := f.approved(); got != test.want || outcome.Failed != (test.want == verdict.Fail) {
				t.Errorf("verdict %s, outcome %+v; want %s", got, outcome, test.want)
			}
			logs, _ := filepath.Glob(".harness/audits/*-cart-stage2-*.json")
			logged := ""
			if len(logs) == 1 {
				logged, _, _ = strings.Cut(filepath.Base(logs[0]), "-")
			}
			if logged != test.log {
				t.Errorf("log entries %q, want one of %q", logs, test.log)
			}
			if status := f.Git("status", "--porcelain"); status != "" {
				t.Errorf("git sees new files: %s", status)
			}
		})
	}
}

func TestCorrectionIsExplained(t *testing.T) {
	outcome, err := newFixture(t).review(blocking("strong"))
	if err != nil {
		t.Fatal(err)
	}
	want := Outcome{Failed: true, Lines: []string{
		"cart stage2: FAIL (risk score 2, 1 blocking item)",
		"  the auditor said PASS, but it lists blocking items: corrected to FAIL",
		"  strong: No rollback [R1]",
		"  written to " + approval,
	}}
	if diff := cmp.Diff(want, outcome); diff != "" {
		t.Error(diff)
	}
}

func TestNoErrorLeavesAnApproval(t *testing.T) {
	for want, test := range map[string]struct {
		answer, cli, script string
		flags               []string
	}{
		"codex gave no valid answer":       {answer: "Looks fine"},
		"--waive is refused":               {answer: blocking("universal-core"), flags: []string{"--waive", "please"}},
		"--waive needs a reason":           {answer: passing, flags: []string{"--waive", " "}},
		`--timeout is "soon"`:              {answer: passing, flags: []string{"--timeout", "soon"}},
		"usage:":                           {answer: passing, flags: []string{"--help"}},
		"AUDITOR_CLI is none":              {answer: passing, cli: " None"},
		"spec.md changed during the audit": {answer: passing, script: "echo three >>spec.md"},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			f.Write(map[string]string{approval: passing})
			f.At(f.standIn).Write(map[string]string{"all.sh": test.script})
			f.env["AUDITOR_CLI"] = test.cli
			_, err := f.review(test.answer, test.flags...)
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("error %v, want %q", err, want)
			}
			if got := f.approved(); got != "" {
				t.Errorf("a %s is still on file", got)
			}
		})
	}
}

func TestPromptShowsTheTargetOrItsDiff(t *testing.T) {
	f := newFixture(t)
	f.Write(map[string]string{"spec.md": "one\n2\n", presetDir + "/strict.md": "Be strict.\n"})
	f.env["AUDITOR_GATE_PRESET"] = "strict"
	for mode, want := range map[string]string{
		"":     "kind=file-excerpt source=\"spec.md\" -->\none\n2\n<!-- END",
		"Diff": "kind=diff source=\"spec.md\" -->\n@@ new:2-2 @@\n    1  one\n      -two\n    2 +2\n<!-- END",
	} {
		f.env["AUDITOR_GATE_TARGET_MODE"] = mode
		if _, err := f.review(passing); err != nil {
			t.Fatal(err)
		}
		prompt := f.prompt()
		if !strings.HasPrefix(prompt, "Be strict.\n\nthe totals\n\n") || !strings.Contains(prompt, want) {
			t.Errorf("mode %q: the prompt lacks the preset, the focus or %q:\n%s", mode, want, prompt)
		}
	}
}

func TestDiagnosisListsHypotheses(t *testing.T) {
	const hypotheses = `{"hypotheses":[{"summary":"A stale cache","evidence":"It passes cold","next_step":"Clear it"}]}`
	outcome, err := newFixture(t).run(hypotheses, "diagnostic", "cart", "flaky test")
	if err != nil {
		t.Fatal(err)
	}
	want := Outcome{Lines: []string{
		"cart stage6: diagnosis",
		"  1. A stale cache",
		"     next: Clear it",
		"  written to .harness/state/auditor-approvals/cart-stage6-diagnostic.json",
	}}
	if diff := cmp.Diff(want, outcome); diff != "" {
		t.Error(diff)
	}
}

func TestParseCall(t *testing.T) {
	for line, want := range map[string]call{
		"review cart 2 -focus":                    {feature: "cart", stage: "2", focus: "-focus"},
		"--timeout=5m review cart 2 focus a.md":   {feature: "cart", stage: "2", focus: "focus", target: "a.md", timeout: 5 * time.Minute},
		"review cart 2 --waive why -- --waive":    {feature: "cart", stage: "2", focus: "--waive", waive: new("why")},
		"diagnostic cart focus attempts.markdown": {diagnostic: true, feature: "cart", stage: "6", focus: "focus", target: "attempts.markdown"},
	} {
		got, err := parseCall(strings.Fields(line))
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(call{})); err != nil || diff != "" {
			t.Errorf("%s: %v %s", line, err, diff)
		}
	}
	for line, want := range map[string]string{
		"approve cart 2 focus":              "usage:",
		"review cart 2 focus a.md b.md":     "usage:",
		"review ../cart 2 focus":            `FEATURE is "../cart"`,
		"review cart a:b focus":             `STAGE is "a:b"`,
		"diagnostic cart focus --waive why": "a diagnosis has no verdict to waive",
	} {
		_, err := parseCall(strings.Fields(line))
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: error %v, want %q", line, err, want)
		}
	}
}
