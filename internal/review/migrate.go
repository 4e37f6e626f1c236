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

// migrate fills in what a state written by wtk-deep-review lacks.
func (s *State) migrate() {
	slices.SortStableFunc(s.Rounds, func(a, b Round) int { return a.N - b.N })
	heads := map[int]string{}
	for i := range s.Rounds {
		round := &s.Rounds[i]
		heads[round.N] = round.Head
		round.migrate()
	}
	for _, e := range s.Entries {
		e.migrate(heads)
	}
	head := s.last().Head
	if head != "" {
		check := verdict.Check{Name: Source, Status: verdict.OK, Format: finding.FormatReview}
		s.Sources = []ledger.Source{{Check: check, Head: head, Finished: head}}
	}
}

// migrate translates wtk-deep-review's verdicts.
func (r *Round) migrate() {
	switch r.Verdict {
	case "SHIP":
		r.Verdict = verdict.Pass
	case "FIX_BEFORE_SHIP":
		r.Verdict = verdict.Fail
	case "REWORK":
		r.Verdict = verdict.Fail
		r.Rework = cmp.Or(r.Rework, "marked in wtk-deep-review")
	}
}

// migrate fills in a row's missing fields. heads gives the head commit of each round.
func (e *entry) migrate(heads map[int]string) {
	e.Source = Source
	e.Format = finding.FormatReview
	e.Head = heads[e.Round]
	e.Rule = e.inferCategory()
	e.Subject = answer.Identify(e.Finding, e.Rule).Subject
	e.Hash(nil)
	if e.Certificate != "" {
		e.Evidence = []string{e.Certificate}
	}
	resolvedIn := ""
	if e.ResolvedIn != nil {
		resolvedIn = e.ResolvedIn.commit(heads)
		*e.ResolvedIn = resolution(resolvedIn)
	}
	switch e.Status {
	case finding.Resolved:
		e.Closure = &ledger.Closure{Head: resolvedIn}
	case finding.Dismissed:
		e.Decision = &ledger.Decision{By: "wtk-deep-review", Reason: "dismissed in an earlier round", Severity: e.Severity}
	}
}

// inferCategory recovers the category, which is not stored but is part of the fingerprint.
func (e *entry) inferCategory() string {
	switch {
	case e.Kind != finding.Advisory:
		return answer.DefectCategory
	case e.Fingerprint == finding.Fingerprint(e.Kind, e.File, "nitpick", e.Title):
		return "nitpick"
	}
	return "refactor"
}

// commit turns the number of a known round into its head. Any other value is returned as it is.
func (r resolution) commit(heads map[int]string) string {
	round, err := strconv.Atoi(string(r))
	if err != nil {
		return string(r)
	}
	return cmp.Or(heads[round], string(r))
}
