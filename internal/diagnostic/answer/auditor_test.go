package answer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func auditorReport(said string, risk int, category string) []byte {
	items := ""
	if category != "" {
		items = fmt.Sprintf(`{"category": %q, "rule_source": "rules.md", "finding": "Tokens are logged"}`, category)
	}
	return fmt.Appendf(nil, `{"verdict": %q, "risk_score": %d, "waiver_reason": "later", "blocking_items": [%s]}`, said, risk, items)
}

func TestAuditorVerdictIsComputed(t *testing.T) {
	for _, c := range []struct {
		said     string
		risk     int
		category string
		want     verdict.Verdict
	}{
		{"PASS", 5, "", verdict.Pass},
		{"PASS", 6, "", verdict.Concerns},
		{"PASS", 8, "", verdict.Concerns},
		{"PASS", 9, "", verdict.Fail},
		{"PASS", 0, "advisory", verdict.Concerns},
		{"PASS", 0, "strong", verdict.Fail},
		{"CONCERNS", 0, "", verdict.Concerns},
		{"CONCERNS", 6, "universal-core", verdict.Fail},
		{"FAIL", 0, "", verdict.Fail},
		{"WAIVED", 2, "strong", verdict.Fail},
	} {
		a, err := ParseAuditor(auditorReport(c.said, c.risk, c.category))
		if err != nil {
			t.Fatal(err)
		}
		got, correction := a.Judge()
		if got != c.want || (correction == "") != (c.said == string(c.want)) {
			t.Errorf("%+v: judged %s, %q", c, got, correction)
		}
		outcome := a.Outcome("auditor")
		for i := range outcome.Head {
			outcome.Head[i].Status = finding.Open
		}
		if got := verdict.Compute(&verdict.Result{Findings: outcome.Head, Checks: []verdict.Check{{Floor: outcome.Floor}}}); got != c.want {
			t.Errorf("%+v: as findings it is %s", c, got)
		}
	}
}

func TestUniversalCoreCannotBeWaived(t *testing.T) {
	a, err := ParseAuditor(auditorReport("FAIL", 9, "universal-core"))
	if err != nil {
		t.Fatal(err)
	}
	if f := a.Outcome("auditor").Head[0]; f.Severity != finding.Critical || !bool(f.Unwaivable) || f.File != "" {
		t.Errorf("finding %+v", f)
	}
}

func TestAuditorErrorsNameTheField(t *testing.T) {
	for report, want := range map[string]string{
		string(auditorReport("APPROVE", 0, "")):                `verdict is "APPROVE"`,
		string(auditorReport("REQUEST CHANGES", 0, "")):        `verdict is "REQUEST CHANGES"`,
		string(auditorReport("PASS", 11, "")):                  "risk_score is 11",
		string(auditorReport("FAIL", 9, "grave")):              "blocking_items[0].category",
		string(auditorReport("WAIVED", 9, "universal-core")):   "cannot be waived",
		`{"verdict": "WAIVED", "risk_score": 1}`:               "waiver_reason is blank",
		`{"verdict": "PASS"}`:                                  "risk_score is missing",
		`{"verdict": "PASS", "risk_score": 1, "mood": "fine"}`: "mood is not a key",
	} {
		if _, err := ParseAuditor([]byte(report)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", report, err, want)
		}
	}
	if _, err := ParseDiagnosis([]byte(`{"hypotheses": []}`)); err == nil || !strings.Contains(err.Error(), "hypotheses has 0 items") {
		t.Errorf("no hypothesis: error %v", err)
	}
}
