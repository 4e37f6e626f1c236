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

// distrust cuts a fork's results down to what we could not find out ourselves: the findings of
// the sources that own lacks. The rules for judging them come from own.
func (s *step) distrust(saved []*verdict.Result, own *verdict.Result) []*verdict.Result {
	reported := map[string]bool{}
	for _, c := range own.Checks {
		reported[c.Name] = false
	}
	admit := func(source string) bool {
		if _, seen := reported[source]; !seen {
			reported[source], s.reported = true, append(s.reported, source)
		}
		return reported[source]
	}
	admitted := func(findings []finding.Finding) (kept []finding.Finding) {
		for _, f := range findings {
			if admit(f.Source) {
				f.Format = ""
				kept = append(kept, f)
			}
		}
		return kept
	}
	var results []*verdict.Result
	for _, r := range saved {
		claim := &verdict.Result{
			Base: own.Base, Head: r.Head, FailOn: own.FailOn, CommentOn: own.CommentOn,
			Findings: admitted(r.Findings), Suppressed: admitted(r.Suppressed),
		}
		for _, c := range r.Checks {
			if admit(c.Name) {
				c.Format, c.Reports = "", nil
				claim.Checks = append(claim.Checks, c)
			}
		}
		results = append(results, claim)
	}
	return results
}
