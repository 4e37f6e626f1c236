package ledger_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatepost/gatepost/internal/testenv/property"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// scan is a finished result with a finding on each line of a file that reads "bad".
func scan(head string, format finding.Format, file string, lines ...string) *verdict.Result {
	r := &verdict.Result{Head: head, Files: []string{file}, Checks: []verdict.Check{{Name: "s", Status: verdict.OK, Format: format}}}
	for i, line := range lines {
		if line == "bad" {
			f := finding.Finding{
				Source: "s", Rule: "r", Format: format, Kind: finding.Defect, Severity: finding.Major, Status: finding.Open,
				File: file, Line: i + 1, Subject: line,
			}
			f.Hash(lines)
			r.Findings = append(r.Findings, f)
		}
	}
	finding.Identify(r.Findings)
	return r
}

func TestWhatBecomesOfAFindingThatIsNotFoundAgain(t *testing.T) {
	type edit = func(r *verdict.Result, was finding.Finding)
	nothing := func(*verdict.Result, finding.Finding) {}
	status := func(s verdict.Status) edit {
		return func(r *verdict.Result, _ finding.Finding) { r.Checks[0].Status = s }
	}
	partial := func(r *verdict.Result, _ finding.Finding) { r.Checks[0].Partial = true }
	absent := func(r *verdict.Result, _ finding.Finding) { r.Checks = nil }
	sameHead := func(r *verdict.Result, _ finding.Finding) { r.Head = "1" }
	answer := func(s finding.Status, evidence string) edit {
		return func(r *verdict.Result, was finding.Finding) {
			r.Dispositions = append(r.Dispositions, verdict.Disposition{Source: "s", Fingerprint: was.Fingerprint, Status: s, Evidence: evidence})
		}
	}
	aside := func(s finding.Status, elsewhere bool) edit {
		return func(r *verdict.Result, was finding.Finding) {
			if was.Status = s; elsewhere {
				was.Line, was.Hashes.Before = 90, "ffffff"
			}
			r.Suppressed = append(r.Suppressed, was)
		}
	}
	for name, c := range map[string]struct {
		format finding.Format
		edits  []edit
		want   string
	}{
		"check ok":             {"", []edit{nothing}, "resolved "},
		"check skipped":        {"", []edit{status(verdict.Skipped)}, "resolved "},
		"check on a rerun":     {"", []edit{sameHead}, "resolved "},
		"check failed":         {"", []edit{status(verdict.Failed)}, "open"},
		"check of some files":  {"", []edit{partial}, "open"},
		"check did not run":    {"", []edit{absent}, "open"},
		"rule removed":         {"", []edit{func(r *verdict.Result, _ finding.Finding) { r.Checks[0].Rules = []string{} }}, "resolved rule removed"},
		"allowed":              {"", []edit{aside(finding.Allowed, false)}, "resolved allowed inline"},
		"on the base":          {"", []edit{aside(finding.Preexisting, false)}, "resolved now on the base"},
		"old debt elsewhere":   {"", []edit{aside(finding.Preexisting, true)}, "resolved "},
		"review silent":        {finding.FormatReview, []edit{nothing}, "open"},
		"review suppresses":    {finding.FormatReview, []edit{aside(finding.Suppressed, false)}, "open"},
		"review resolves":      {finding.FormatReview, []edit{answer(finding.Resolved, "see line 2")}, "resolved "},
		"review, no evidence":  {finding.FormatReview, []edit{answer(finding.Resolved, " ")}, "open"},
		"review says open":     {finding.FormatReview, []edit{answer(finding.Open, "still there")}, "open"},
		"review says both":     {finding.FormatReview, []edit{answer(finding.Open, "there"), answer(finding.Resolved, "gone")}, "open"},
		"review failed":        {finding.FormatReview, []edit{answer(finding.Resolved, "gone"), status(verdict.Failed)}, "open"},
		"review, file left":    {finding.FormatReview, []edit{func(r *verdict.Result, _ finding.Finding) { r.Files = []string{} }}, "resolved "},
		"review, files untold": {finding.FormatReview, []edit{func(r *verdict.Result, _ finding.Finding) { r.Files = nil }}, "open"},
		"review, file renamed": {finding.FormatReview, []edit{func(r *verdict.Result, _ finding.Finding) {
			r.Files, r.Renames = []string{"b"}, map[string]string{"a": "b"}
		}}, "open"},
		"auditor, newer head": {finding.FormatAuditor, []edit{nothing}, "resolved "},
		"auditor, same head":  {finding.FormatAuditor, []edit{sameHead}, "open"},
		"audit, newer head":   {finding.FormatAudit, []edit{nothing}, "resolved "},
		"audit failed":        {finding.FormatAudit, []edit{status(verdict.Failed)}, "open"},
	} {
		first := scan("1", c.format, "a", "above", "bad", "below")
		second := scan("2", c.format, "a")
		for _, edit := range c.edits {
			edit(second, first.Findings[0])
		}
		l := ledger.Ledger{}.Advance(first, nil).Advance(second, nil)
		got := string(l.Rows[0].Status)
		if closure := l.Rows[0].Closure; closure != nil {
			got += " " + closure.Reason
		}
		if fails := l.Judge(second).Verdict == verdict.Fail; got != c.want || fails != (c.want == "open") {
			t.Errorf("%s: got %q and FAIL is %t, want %q", name, got, fails, c.want)
		}
	}
}

func TestReviewersFindingOutsideTheChangeStaysOpen(t *testing.T) {
	first := scan("1", finding.FormatReview, "untouched", "bad")
	first.Files = []string{"a"}
	if l := (ledger.Ledger{}).Advance(first, nil).Advance(scan("2", finding.FormatReview, "a"), nil); len(l.Open()) != 1 {
		t.Errorf("rows: %+v", l.Rows)
	}
}

func TestRowFollowsRenamesFromTheBase(t *testing.T) {
	var l ledger.Ledger
	for i, name := range []string{"a", "b", "c", "a"} {
		// The surroundings differ each time, which leaves only the renames to go by.
		r := scan(fmt.Sprint(i), "", name, fmt.Sprint("above", i), "bad")
		if name != "a" {
			r.Renames = map[string]string{"a": name}
		}
		if l = l.Advance(r, nil); len(l.Rows) != 1 || l.Rows[0].File != name {
			t.Fatalf("as %s: %+v", name, l.Rows)
		}
	}
}

func TestDecisions(t *testing.T) {
	present, gone := scan("1", "", "a", "above", "bad"), scan("2", "", "a")
	l := ledger.Ledger{}.Advance(present, nil)
	if err := l.Rows[0].Dismiss("maintainer", ""); !errors.Is(err, ledger.ErrNoReason) {
		t.Errorf("no reason gave %v", err)
	}
	if err := l.Rows[0].Dismiss("maintainer", "fine"); err != nil {
		t.Fatal(err)
	}
	if judged := l.Advance(gone, nil).Advance(present, nil).Judge(present); judged.Verdict != verdict.Pass || judged.Suppressed[0].Reason != "maintainer: fine" {
		t.Errorf("a dismissal did not outlast a fix: %+v", judged)
	}
	fixed := l.Advance(gone, nil).Rows[0]
	if fixed.Reopen(); fixed.Status != finding.Resolved {
		t.Errorf("reopening what is gone made it %s", fixed.Status)
	}
	present.Findings[0].Unwaivable = true
	l = l.Advance(present, nil)
	if err := l.Rows[0].Waive("maintainer", "please"); !errors.Is(err, ledger.ErrUnwaivable) || l.Rows[0].Status != finding.Open {
		t.Errorf("an unwaivable finding is %s, with %v", l.Rows[0].Status, err)
	}
}

func TestFinishedOutlastsAFailure(t *testing.T) {
	failure := scan("2", "", "a")
	failure.Checks[0].Status = verdict.Failed
	if l := (ledger.Ledger{}).Advance(scan("1", "", "a"), nil).Advance(failure, nil); len(l.Sources) != 1 || l.Sources[0].Finished != "1" {
		t.Errorf("sources: %+v", l.Sources)
	}
}

// Few distinct lines make many findings that are equal in everything but their place.
func TestRoundsLoseNothingAndRepeatExactly(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var l ledger.Ledger
		for round := range 5 {
			lines := rapid.SliceOfN(rapid.SampledFrom([]string{"bad", "bad", "x", "y", "}"}), 0, 12).Draw(t, "lines")
			r := scan(fmt.Sprint(round), "", rapid.SampledFrom([]string{"a", "b"}).Draw(t, "file"), lines...)
			before := slices.Clone(l.Rows)
			next := l.Advance(r, nil)
			fingerprints := map[string]bool{}
			for _, row := range next.Rows {
				fingerprints[row.Fingerprint] = true
			}
			switch {
			case !reflect.DeepEqual(before, l.Rows):
				t.Fatal("Advance changed its receiver")
			case len(fingerprints) != len(next.Rows):
				t.Fatal("two rows share a fingerprint")
			case len(slices.DeleteFunc(slices.Clone(next.Rows), func(row ledger.Row) bool { return row.Closure != nil })) != len(r.Findings):
				t.Fatalf("%d findings became %+v", len(r.Findings), next.Rows)
			case !reflect.DeepEqual(next, next.Advance(r, nil)):
				t.Fatalf("a repeat changed\n%+v\nto\n%+v", next.Rows, next.Advance(r, nil).Rows)
			}
			if l = next; len(l.Rows) > 0 && rapid.Bool().Draw(t, "dismiss") {
				_ = l.Rows[rapid.IntRange(0, len(l.Rows)-1).Draw(t, "row")].Dismiss("maintainer", "fine")
			}
		}
	})
}
