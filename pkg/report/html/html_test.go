package html_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report/html"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func render(t *testing.T, p html.Page) string {
	t.Helper()
	p.Result.Finish()
	var out bytes.Buffer
	if err := html.Write(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func defect(file string, line int) finding.Finding {
	return finding.Finding{Source: "lint", Kind: finding.Defect, Severity: finding.Major, Status: finding.Open, File: file, Line: line, Title: "Wrong"}
}

func TestCodeIsShownOnlyWhereItIsSafeAndStillTheSame(t *testing.T) {
	shown, secret, beside, drifted, resolved := defect("a", 4), defect("key", 1), defect("key", 3), defect("drifted", 2), defect("fixed", 1)
	secret.Secret, secret.Status = true, finding.Allowed
	beside.Excerpt, beside.Suggestion = "HIDDEN", new("HIDDEN")
	drifted.Hash([]string{"was above", "it", "was below"})
	resolved.Status = finding.Resolved
	page := render(t, html.Page{
		Result: &verdict.Result{Findings: []finding.Finding{shown, beside, drifted}, Suppressed: []finding.Finding{secret, resolved}},
		Lines: map[string][]string{
			"a": {"HIDDEN", "two()", "three()", "four()\u202e"}, "key": {"HIDDEN", "HIDDEN", "HIDDEN"},
			"drifted": {"HIDDEN", "HIDDEN", "HIDDEN"}, "fixed": {"HIDDEN"},
		},
	})
	for _, want := range []string{`data-line="2">two()`, `data-line="4" class="marked">four()\u202e`, "this file holds a secret"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q", want)
		}
	}
	if i := strings.Index(page, "HIDDEN"); i >= 0 {
		t.Errorf("code is shown: %s", page[i-300:i+20])
	}
}

// largePage has 5,000 findings that count, one of them hostile, and 100 that do not.
func largePage() html.Page {
	const hostile = `</script></pre><img src=x onerror="document.title='broken'">`
	p := html.Page{
		Title: "Large change", Lines: map[string][]string{},
		Result:   &verdict.Result{Checks: []verdict.Check{{Name: "typecheck", Status: verdict.Failed, Reason: hostile}}, Notes: []string{hostile}},
		Rounds:   []html.Round{{Number: 1, Verdict: "FAIL", At: time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC), Note: hostile}},
		Coverage: []html.Coverage{{Subject: hostile, Status: "reviewed", Note: hostile}, {Subject: "logo.png", Status: "skipped", Note: "binary"}},
	}
	for i := range 5100 {
		f := defect(fmt.Sprintf("src/file%03d.js", i/10), i%10+1)
		f.Fingerprint, f.Title, f.Source = fmt.Sprintf("%016x", i), fmt.Sprintf("Problem number %d.", i), []string{"bans", "eslint", "review"}[i%3]
		f.Severity = []finding.Severity{finding.Critical, finding.Major, finding.Minor, finding.Trivial}[i%4]
		p.Lines[f.File] = append(p.Lines[f.File], fmt.Sprintf("const value%d = compute(order, options);", i))
		if i == 0 {
			f.Title, f.Body, f.Rule, f.Suggestion, f.URL = hostile, hostile, hostile, new(hostile), "javascript:alert(1)"
		}
		if i < 5000 {
			p.Result.Findings = append(p.Result.Findings, f)
		} else {
			f.Status, f.Reason = finding.Dismissed, "by design"
			p.Result.Suppressed = append(p.Result.Suppressed, f)
		}
	}
	return p
}

func TestInChromium(t *testing.T) {
	testenv.Need(t, "node", "chromium")
	playwright := testenv.ToolsPath(t, "reports/node_modules/playwright-core")
	chromium, _ := testenv.Find("chromium")
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(render(t, largePage())), 0o666); err != nil {
		t.Fatal(err)
	}
	result, err := proc.Run(t.Context(), proc.Command{Args: []string{"node", "testdata/browse.cjs", playwright, chromium, file}, Env: os.Environ()})
	if err != nil || result.Code != 0 {
		t.Fatalf("%v\n%s%s", err, result.Stdout, result.Stderr)
	}
}
