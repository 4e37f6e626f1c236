package review

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// adopt completes a state that wtk-deep-review wrote.
func (s *State) adopt() {
	slices.SortStableFunc(s.Rounds, func(a, b Round) int { return a.N - b.N })
	heads := map[int]string{}
	for i := range s.Rounds {
		round := &s.Rounds[i]
		heads[round.N] = round.Head
		switch round.Verdict {
		case "SHIP":
			round.Verdict = verdict.Pass
		case "FIX_BEFORE_SHIP":
			round.Verdict = verdict.Fail
		case "REWORK":
			round.Verdict, round.Rework = verdict.Fail, cmp.Or(round.Rework, "marked in wtk-deep-review")
		}
	}
	for _, e := range s.Entries {
		if e.ResolvedIn != nil {
			if n, err := strconv.Atoi(string(*e.ResolvedIn)); err == nil && heads[n] != "" {
				*e.ResolvedIn = resolution(heads[n])
			}
		}
		e.adopt(heads[e.Round])
	}
	if head := s.last().Head; head != "" {
		check := verdict.Check{Name: Source, Status: verdict.OK, Format: finding.FormatReview}
		s.Sources = []ledger.Source{{Check: check, Head: head, Finished: head}}
	}
}

// adopt completes a row that was raised on head.
func (e *entry) adopt(head string) {
	e.Source, e.Format, e.Head, e.Rule = Source, finding.FormatReview, head, answer.DefectCategory
	if e.Kind == finding.Advisory {
		// The category is not stored, but the fingerprint gives it away.
		if e.Rule = "refactor"; finding.Fingerprint(e.Kind, e.File, "nitpick", e.Title) == e.Fingerprint {
			e.Rule = "nitpick"
		}
	}
	e.Subject = answer.Identify(e.Finding, e.Rule).Subject
	e.Hash(nil)
	if e.Certificate != "" {
		e.Evidence = []string{e.Certificate}
	}
	switch e.Status {
	case finding.Resolved:
		e.Closure = &ledger.Closure{Head: string(*cmp.Or(e.ResolvedIn, new(resolution)))}
	case finding.Dismissed:
		e.Decision = &ledger.Decision{By: "wtk-deep-review", Reason: "dismissed in an earlier round", Severity: e.Severity}
	}
}
