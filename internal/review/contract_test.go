package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/finding"
)

func contractPlan() *Plan {
	first, second := newJob(Hunks, "hunks-01"), newJob(Hunks, "hunks-02")
	first.Hunks = append(diffHunks("a.js", nil, numbered(20)), diffHunks("b.js", numbered(30), numbered(25))...)
	first.Rules = []string{"no-orm"}
	first.addPrior(finding.Finding{Fingerprint: "00000000000000aa", Kind: finding.Defect, Rule: "potential-issue", File: "a.js", Title: "Old news"})
	second.Hunks = diffHunks("c.js", nil, numbered(1))
	return &Plan{Jobs: []*Job{first, second, newJob(Sweep, "sweep")}}
}

func reportOf(defect, hunks, rules, prior string) string {
	return fmt.Sprintf(`{"defects":[%s],"advisories":[],"suppressions":[],"coverage":{"hunks":[%s],"rules":[%s]},"prior_findings":[%s]}`, defect, hunks, rules, prior)
}

func covered(file, hunk string) string {
	return fmt.Sprintf(`{"file":%q,"hunk":%q,"checks":[],"outcome":"clear"}`, file, hunk)
}

func TestContract(t *testing.T) {
	const rule, prior = `{"rule_id":"no-orm","status":"compliant","note":""}`, `{"fingerprint":"00000000000000aa","status":"open","evidence":""}`
	a, b, c := covered("a.js", "new:1-20"), covered("./b.js", "old:26-30"), covered("c.js", "new:1")
	whole := func(defect string) string { return reportOf(defect, a+","+b, rule, prior) }
	spanning := strings.Replace(testenv.Defect("a.js", 3, "new:1-20", "Disagrees"), "{", `{"also_applies":["c.js:1"],`, 1)
	for _, test := range []struct {
		job          int
		report, want string
	}{
		{0, whole(testenv.Defect("a.js", 20, "new:1-20", "Fresh")), "<nil>"},
		{0, whole(testenv.Defect("z.js", 99, "", "Elsewhere")), "<nil>"},
		{1, reportOf("", c, "", ""), "<nil>"},
		{2, reportOf(spanning, "", "", ""), "<nil>"},
		{0, reportOf("", a, rule, prior), `coverage.hunks lacks "b.js old:26-30"`},
		{0, reportOf("", a+","+b+","+a, rule, prior), `coverage.hunks[2] repeats "a.js new:1-20"`},
		{0, reportOf("", a+","+b+","+c, rule, prior), `coverage.hunks[2] is "c.js new:1-1", which this job was not given`},
		{0, reportOf("", a+","+b, "", prior), `coverage.rules lacks "no-orm"`},
		{0, reportOf("", a+","+b, rule, ""), `prior_findings lacks "00000000000000aa"`},
		{0, reportOf("", a+","+b, rule, prior+","+prior), "prior_findings[1] repeats"},
		{1, reportOf("", c, "", prior), "prior_findings[0] is"},
		{0, whole(testenv.Defect("a.js", 2, "new:1-20", "OLD NEWS!")), "defects[0] raises the open finding 00000000000000aa again"},
		{0, whole(testenv.Defect("c.js", 1, "new:1-1", "Not mine")), "defects[0].hunk"},
		{0, whole(testenv.Defect("a.js", 21, "new:1-20", "Adrift")), "defects[0].line is 21, outside its hunk"},
		{2, reportOf(testenv.Defect("a.js", 3, "new:1-20", "Local"), "", "", ""), "a sweep reports only what spans files"},
	} {
		p := contractPlan()
		if _, err := p.accept(p.Jobs[test.job], []byte(test.report)); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("error %v, want %q", err, test.want)
		}
	}
	p := contractPlan()
	r, err := p.accept(p.Jobs[0], []byte(whole(testenv.Defect("b.js", 29, "old:26-30", "The check is gone"))))
	if err != nil {
		t.Fatal(err)
	}
	if f := r.Outcome(Source).Head[0]; f.Line != 25 {
		t.Errorf("a finding on a removed line stands at line %d, want the head's last, 25", f.Line)
	}
}
