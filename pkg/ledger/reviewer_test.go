package ledger_test

import (
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestLesserNeighbourDoesNotReplaceAFindingThatStillHolds(t *testing.T) {
	first := scan("1", finding.FormatReview, "a.js", "one", "bad", "two", "three")
	second := scan("2", finding.FormatReview, "a.js", "one", "bad", "two", "three")
	lesser := &second.Findings[0]
	lesser.Fingerprint, lesser.Line, lesser.Subject, lesser.Severity = "00000000000000aa", 3, "other", finding.Minor
	lesser.Hash([]string{"one", "bad", "two", "three"})
	before := ledger.Ledger{}.Advance(first, nil)
	if l := before.Advance(second, nil); len(l.Rows) != 1 {
		t.Errorf("with no word on the first, the rows are %+v, want one rewording", l.Rows)
	}
	second.Dispositions = []verdict.Disposition{{Source: "s", Fingerprint: first.Findings[0].Fingerprint, Status: finding.Open}}
	if got := before.Advance(second, nil).Advance(second, nil).Judge(second); len(got.Findings) != 2 || got.Verdict != verdict.Fail {
		t.Errorf("verdict %s with %+v, want both findings and FAIL", got.Verdict, got.Findings)
	}
}
