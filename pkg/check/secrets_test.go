package check_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/report/html"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const token = "tok_9fK2mQ7xLp4Zr8Vb1Nc6"

func quoting(file string, line int, secret string) finding.Finding {
	return finding.Finding{
		File: file, Line: line, Rule: "quotes", Title: "Found '" + secret + "'", Body: secret, Evidence: []string{secret},
		AlsoApplies: []string{secret}, Diagram: secret, Hint: secret, URL: "https://example.com/" + secret, Suggestion: &secret,
	}
}

func requireNoSecret(t *testing.T, result *verdict.Result, lines map[string][]string, secret string) {
	t.Helper()
	var out bytes.Buffer
	for _, format := range report.Formats() {
		if err := report.Write(&out, format, result, false); err != nil {
			t.Fatal(err)
		}
	}
	if err := html.Write(&out, html.Page{Result: result, Lines: lines}); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if strings.Contains(line, secret) {
			t.Errorf("the secret shows in %q", line)
		}
	}
	if !strings.Contains(out.String(), "Found '[secret]'") {
		t.Error("the rest of the message is gone")
	}
}

func TestASecretIsInNoOutput(t *testing.T) {
	for _, secret := range []string{token, "hunter2"} {
		lines := map[string][]string{
			"a": {"start()", `key = "` + secret + `"`}, "copy": {"use('" + secret + "')"}, "near": {"bad()", "// " + secret},
		}
		files := checktest.Files{}
		for name, content := range lines {
			files[name] = strings.Join(content, "\n")
		}
		aside := quoting("a", 1, secret)
		aside.Status = finding.Suppressed
		aside.Reason = secret
		c := check.Check{Name: "own", Run: func(context.Context, *check.Pass) (check.Outcome, error) {
			return check.Outcome{
				Head: []finding.Finding{
					{File: "a", Line: 2, Column: 8, Rule: "leak", Title: "A key", Secret: true},
					quoting("a", 2, secret), quoting("", 0, secret), at("copy", 1), at("near", 1),
				},
				Suppressed: []finding.Finding{aside}, Notes: []string{secret},
				Dispositions: []verdict.Disposition{{Evidence: secret}},
			}, errors.New("cannot parse " + secret)
		}}
		requireNoSecret(t, checktest.Run(t, c, checktest.Change{Head: files}), lines, secret)
	}
}

func TestASecretFromAnotherJobsResult(t *testing.T) {
	joined := &verdict.Result{Findings: []finding.Finding{
		{File: "a", Line: 2, Rule: "leak", Title: "A key", Secret: true}, quoting("a", 2, "hunter2"), quoting("b", 7, "hunter2"),
	}}
	joined.WithholdSecrets(nil)
	joined.Finish()
	requireNoSecret(t, joined, nil, "hunter2")
}

func TestATokenThatNoCheckReportsIsInNoOutput(t *testing.T) {
	leaked := "ghp_" + strings.Repeat("Zk3jd8Ks9", 4)
	c := check.Check{Name: "own", Run: func(context.Context, *check.Pass) (check.Outcome, error) {
		found := []finding.Finding{
			{File: "a", Line: 1, Title: "Found '" + leaked + "'", Body: "before:\n" + leaked + " and " + leaked, Suggestion: &leaked},
			{File: "a", Line: 2, Title: "Too long"},
		}
		return check.Outcome{Head: found, Notes: []string{leaked}}, errors.New("it printed " + leaked)
	}}
	result := checktest.Run(t, c, checktest.Change{Head: checktest.Files{"a": "start()\nkey = '" + leaked + "'\n"}})
	requireNoSecret(t, result, nil, leaked)
	if got := result.Findings[0].Body; got != "before:\n[secret] and [secret]" {
		t.Errorf("the body is %q", got)
	}
}
