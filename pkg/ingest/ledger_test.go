package ingest_test

import (
	"fmt"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// rounds feeds one pull request's reports to a ledger.
type rounds struct {
	t    *testing.T
	repo *testenv.Repo
	ledger.Ledger
}

func (r *rounds) expect(want verdict.Verdict, open int, arguments ...string) *verdict.Result {
	r.t.Helper()
	result := judge(r.t, r.repo, of(arguments...))
	r.Ledger = r.Advance(result, nil)
	judged := r.Judge(result)
	if judged.Verdict != want || len(r.Open()) != open {
		r.t.Fatalf("%s with %d open, want %s with %d: %+v", judged.Verdict, len(r.Open()), want, open, judged.Checks)
	}
	return judged
}

func sarif(run string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan"}}, ` + run + `}]}`
}

func TestOnlyAWholeCleanReportResolves(t *testing.T) {
	r := rounds{t: t, repo: pullRequest(t)}
	clean := sarif(`"results": []`)
	r.expect(verdict.Concerns, 1, save(t, "", sarif(`"results": [{"message": {"text": "no place"}}]`)))
	r.repo.Commit(nil)
	for _, bad := range [][]string{
		{"report"},
		{save(t, "", "")},
		{save(t, "sarif:", "")},
		{save(t, "", clean[:len(clean)-3])},
		{save(t, "", `{"results": [], "errors": [{"message": "the scanner crashed"}]}`)},
		{save(t, "", "sh: scan: not found\n")},
		{save(t, "", sarif(`"results": null`))},
		{save(t, "", sarif(`"invocations": [{"executionSuccessful": false}], "results": []`))},
		{save(t, "", clean), "report"},
	} {
		r.expect(verdict.Incomplete, 1, bad...)
	}
	// A second try on the same head puts the failure behind it.
	r.expect(verdict.Pass, 0, save(t, "", clean))
}

func TestACleanReportHasTheSourceOfOneWithFindings(t *testing.T) {
	repo := pullRequest(t)
	for _, c := range [][3]string{
		{"text:", "a.js:11: x\n", ""},
		{"rdjsonl:", `{"message": "x", "source": {"name": "vet"}}`, ""},
		{"", `{"source": {"name": "vet"}, "diagnostics": [{"message": "x"}]}`, `{"source": {"name": "vet"}}`},
		{"", `<checkstyle><file name="a.js"><error line="11" source="x"/></file></checkstyle>`, `<checkstyle/>`},
		{"", `{"Issues": [{"Text": "x"}]}`, `{"Issues": null, "Report": {}}`},
	} {
		r := rounds{t: t, repo: repo}
		r.expect(verdict.Fail, 1, save(t, c[0], c[1]))
		r.expect(verdict.Pass, 0, save(t, c[0], c[2]))
	}
}

func review(title, prior string) string {
	defect := ""
	if title != "" {
		defect = fmt.Sprintf(`{"file": "b.js", "line": 1, "in_diff": false, "hunk": null, "category": "potential-issue", "severity": "major",
			"quick_win": false, "title": %q, "body": "", "rule_ids": [], "evidence": ["Premise: a -> Path: b -> Verdict: c"]}`, title)
	}
	return `{"defects": [` + defect + `], "advisories": [], "suppressions": [], "coverage": {"hunks": [], "rules": []}, "prior_findings": [` + prior + `]}`
}

func TestAReviewersFindingCountsOutsideTheDiffUntilItIsAnswered(t *testing.T) {
	r := rounds{t: t, repo: pullRequest(t)}
	first := r.expect(verdict.Fail, 1, save(t, "", review("The caller breaks", "")), save(t, "", review("the caller BREAKS!", "")))
	f := first.Findings[0]
	if want := finding.Fingerprint(finding.Defect, "b.js", "potential-issue", "The caller breaks"); f.Fingerprint != want || first.Checks[0].Format != finding.FormatReview {
		t.Fatalf("fingerprint %s, want %s; check %+v", f.Fingerprint, want, first.Checks[0])
	}
	r.repo.Commit(nil)
	r.expect(verdict.Fail, 1, save(t, "", review("b is called with the wrong thing", "")))
	r.expect(verdict.Fail, 1, save(t, "", review("", "")))
	r.expect(verdict.Pass, 0, save(t, "review:", review("", fmt.Sprintf(`{"fingerprint": %q, "status": "resolved", "evidence": "b.js:1 is right"}`, f.Fingerprint))))
}

func TestAnAuditorsWordOnlyMakesTheVerdictWorse(t *testing.T) {
	r := rounds{t: t, repo: pullRequest(t)}
	const pass = `{"verdict": "PASS", "risk_score": 0}`
	r.expect(verdict.Concerns, 0, save(t, "", `{"verdict": "PASS", "risk_score": 6}`))
	r.expect(verdict.Fail, 0, save(t, "", `{"verdict": "FAIL", "risk_score": 0}`), save(t, "", pass))
	core := r.expect(verdict.Fail, 1, save(t, "", `{"verdict": "PASS", "risk_score": 0, "blocking_items": [{"category": "universal-core", "rule_source": "r", "finding": "leaks"}]}`))
	if f := core.Findings[0]; !f.Unwaivable || f.Severity != finding.Critical {
		t.Errorf("finding %+v", f)
	}
	r.expect(verdict.Fail, 1, save(t, "", pass))
	r.repo.Commit(nil)
	r.expect(verdict.Pass, 0, save(t, "", pass))
}

func TestAnAuditResolvesOnANewerHead(t *testing.T) {
	r := rounds{t: t, repo: pullRequest(t)}
	item := fmt.Sprintf(`[{"file_path": %q, "severity": "S2-major", "summary": "slow", "confidence": 1,
		"failure_scenario": {"inputs": "a", "expected": "b", "actual": "c"}}]`, r.repo.Dir+"/b.js")
	if f := r.expect(verdict.Fail, 1, save(t, "", item)).Findings[0]; f.Fingerprint != finding.Fingerprint(finding.Defect, "b.js", "audit", "slow") {
		t.Errorf("finding %+v", f)
	}
	r.expect(verdict.Fail, 1, save(t, "", "[]"))
	r.repo.Commit(nil)
	r.expect(verdict.Pass, 0, save(t, "", "[]"))
}

func TestAnEmptyListIsAlsoESLintsCleanReport(t *testing.T) {
	report := func(file string, line int) string {
		return save(t, "", fmt.Sprintf(`[{"filePath": %q, "messages": [{"severity": 2, "message": "wrong", "line": %d}]}]`, file, line))
	}
	r := rounds{t: t, repo: pullRequest(t)}
	r.expect(verdict.Fail, 1, report("a.js", 11))
	r.repo.Commit(nil)
	r.expect(verdict.Pass, 0, save(t, "", "[ ]\n"))

	untouched := of(report("b.js", 1))
	untouched.Baseline = []string{save(t, "", "[]")}
	if result := judge(t, r.repo, untouched); result.Verdict != verdict.Fail || len(result.Notes) > 0 {
		t.Errorf("against a clean baseline: %s, %q", result.Verdict, result.Notes)
	}
}
