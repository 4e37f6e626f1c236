package action

import (
	"context"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// withoutProjectCode keeps the checks that only read git objects. Any other is expected in
// the result file where there is one, and otherwise fails: it must not pass unchecked.
func (s *step) withoutProjectCode(checks []check.Check, members []suite.Member) []check.Check {
	var kept []check.Check
	for _, c := range checks {
		if !slices.ContainsFunc(members, func(m suite.Member) bool { return m.Name == c.Name && !m.RunsCode }) {
			if len(s.in.results) > 0 {
				s.in.expect = append(s.in.expect, c.Name)
				continue
			}
			c.Run = func(context.Context, *check.Pass) (check.Outcome, error) {
				return check.Outcome{}, fmt.Errorf("it runs the project's code, which is unsafe under %s: "+
					"run it under pull_request and pass its result, or leave it out of the input checks", s.event.name)
			}
		}
		kept = append(kept, c)
	}
	return kept
}

// distrust cuts a fork's results down to what we could not find out ourselves: the checks that
// own lacks, and their findings. The rules for judging them come from own.
func (s *step) distrust(saved []*verdict.Result, own *verdict.Result) []*verdict.Result {
	var results []*verdict.Result
	for _, r := range saved {
		claim := &verdict.Result{Base: own.Base, Head: r.Head, FailOn: own.FailOn, CommentOn: own.CommentOn}
		admitted := map[string]bool{}
		for _, c := range r.Checks {
			if !slices.ContainsFunc(own.Checks, func(ours verdict.Check) bool { return ours.Name == c.Name }) {
				c.Format, c.Reports = "", nil
				claim.Checks, admitted[c.Name], s.reported = append(claim.Checks, c), true, append(s.reported, c.Name)
			}
		}
		filter := func(findings []finding.Finding) (kept []finding.Finding) {
			for _, f := range findings {
				if f.Format = ""; admitted[f.Source] {
					kept = append(kept, f)
				}
			}
			return kept
		}
		claim.Findings, claim.Suppressed = filter(r.Findings), filter(r.Suppressed)
		results = append(results, claim)
	}
	return results
}
