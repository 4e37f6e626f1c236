package verdict

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
)

func TestCompute(t *testing.T) {
	one := func(kind finding.Kind, severity finding.Severity, status finding.Status) []finding.Finding {
		return []finding.Finding{{Kind: kind, Severity: severity, Status: status}}
	}
	major, minor := one(finding.Defect, finding.Major, finding.Open), one(finding.Defect, finding.Minor, finding.Open)
	waived, failed := one(finding.Defect, finding.Major, finding.Waived), []Check{{Status: Failed}}
	for name, c := range map[string]struct {
		result Result
		want   Verdict
		exit   int
	}{
		"nothing":                 {Result{Verdict: Fail, Checks: []Check{{Status: Skipped}}}, Pass, 0},
		"critical advisory":       {Result{Findings: one(finding.Advisory, finding.Critical, finding.Open)}, Pass, 0},
		"minor defect":            {Result{Findings: minor}, Concerns, 0},
		"major defect":            {Result{Verdict: Pass, Findings: major}, Fail, 1},
		"fail_on minor":           {Result{FailOn: finding.Minor, Findings: minor}, Fail, 1},
		"fail_on none":            {Result{FailOn: finding.None, Findings: major}, Concerns, 0},
		"could not check":         {Result{Findings: minor, Checks: failed}, Incomplete, 2},
		"blocked and incomplete":  {Result{Findings: major, Checks: failed}, Fail, 1},
		"waived":                  {Result{Findings: waived}, Waived, 0},
		"waived, then another":    {Result{Findings: append(waived, major...)}, Fail, 1},
		"waived but incomplete":   {Result{Findings: waived, Checks: failed}, Incomplete, 2},
		"incomplete waived":       {Result{Checks: []Check{{Status: Failed, Waived: true}}}, Waived, 0},
		"defect outside the diff": {Result{Suppressed: one(finding.Defect, finding.Major, finding.OutsideDiff)}, Concerns, 0},
		"old defect":              {Result{Suppressed: one(finding.Defect, finding.Major, finding.Preexisting)}, Pass, 0},
		"unknown severity":        {Result{Findings: one(finding.Defect, "Critical", finding.Open)}, Incomplete, 2},
		"unknown kind":            {Result{Findings: one("bug", finding.Major, finding.Open)}, Incomplete, 2},
		"unknown status":          {Result{Findings: one(finding.Defect, finding.Major, "Open")}, Incomplete, 2},
		"unknown fail_on":         {Result{FailOn: "Major"}, Incomplete, 2},
		"unknown floor":           {Result{Checks: []Check{{Status: OK, Floor: "fail"}}}, Incomplete, 2},
		"unknown check status":    {Result{Checks: []Check{{Status: "Failed"}}}, Incomplete, 2},
		"own word is worse":       {Result{Checks: []Check{{Status: OK, Floor: Fail}}}, Fail, 1},
		"own word is better":      {Result{Findings: major, Checks: []Check{{Status: OK, Floor: Pass}}}, Fail, 1},
	} {
		if got := Compute(&c.result); got != c.want || got.ExitCode() != c.exit {
			t.Errorf("%s: %s (exit %d), want %s (exit %d)", name, got, got.ExitCode(), c.want, c.exit)
		}
	}
}

const minimal = `{"version": 1, "verdict": "PASS", "checks": [{"name": "bans", "status": "ok"}], "findings": [
 {"fingerprint": "0123456789abcdef", "source": "bans", "kind": "defect", "severity": "major", "status": "open"}]}`

func TestParseJudgesAfresh(t *testing.T) {
	r, err := Parse([]byte("\ufeff" + minimal))
	if err != nil || r.Verdict != Fail {
		t.Fatalf("Parse = %+v, %v", r, err)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for input, want := range map[string]string{
		minimal[:60]: "unexpected end",
		"{}":         `needs "version"`,
		strings.Replace(minimal, `"version": 1`, `"version": 2`, 1):  "upgrade Gatepost",
		strings.Replace(minimal, "major", "huge", 1):                 "findings[0].severity",
		strings.Replace(minimal, "defect", "bug", 1):                 "findings[0].kind",
		strings.Replace(minimal, "abcdef", "ab -->", 1):              "findings[0].fingerprint",
		strings.Replace(minimal, `"ok"`, `"fine"`, 1):                "checks[0].status",
		strings.Replace(minimal, `"ok"`, `"ok", "floor": "fail"`, 1): "checks[0].floor",
	} {
		if _, err := Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestStrictestApprovals(t *testing.T) {
	by := func(logins ...string) Approvals { return Approvals{By: logins} }
	for name, c := range map[string]struct {
		merged []Approvals
		want   Approvals
	}{
		"anyone":             {[]Approvals{{}, {}}, Approvals{}},
		"a list and anyone":  {[]Approvals{by("a"), {NotAuthor: true}}, Approvals{By: []string{"a"}, NotAuthor: true}},
		"overlapping lists":  {[]Approvals{by("a", "B"), by("@b", "c")}, by("B")},
		"no one in common":   {[]Approvals{by("a"), by("b")}, by(nobody)},
		"no one stays so":    {[]Approvals{by("a"), by("b"), by("a"), {}}, by(nobody)},
		"a wider list later": {[]Approvals{by("a"), by("a", "b")}, by("a")},
	} {
		var got Approvals
		for _, next := range c.merged {
			got = got.Strictest(next)
		}
		if !slices.Equal(got.By, c.want.By) || got.NotAuthor != c.want.NotAuthor {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}
