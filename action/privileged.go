package action

import (
	"context"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// withoutProjectCode keeps the checks that only read git objects. Any other is expected in
// the result file where there is one, and otherwise fails: it must not pass unchecked.
func (s *step) withoutProjectCode(checks []check.Check, cfg *config.Config) []check.Check {
	members := suite.Members(cfg)
	refuse := func(context.Context, *check.Pass) (check.Outcome, error) {
		return check.Outcome{}, fmt.Errorf("it runs the project's code, which is unsafe under %s: "+
			"run it under pull_request and pass its result, or leave it out of the input checks", s.event.name)
	}
	var kept []check.Check
	for _, c := range checks {
		onlyReads := slices.ContainsFunc(members, func(m suite.Member) bool { return m.Name == c.Name && !m.RunsCode })
		switch {
		case onlyReads:
			kept = append(kept, c)
		case c.Applies != nil:
			// Only its parent is sure to be in a result, and answers for it.
		case c.Name == bans.Check.Name && len(s.in.results) > 0:
			s.syntaxBans = bans.SyntaxRules(cfg)
			kept = append(kept, bans.WithoutSyntax(nil))
		case c.Name == bans.Check.Name:
			kept = append(kept, bans.WithoutSyntax(fmt.Errorf("bans by `syntax` run the project's code, which is unsafe under %s: "+
				"run them under pull_request and pass its result", s.event.name)))
		case len(s.in.results) > 0:
			s.in.expect = append(s.in.expect, c.Name)
		default:
			c.Run = refuse
			kept = append(kept, c)
		}
	}
	return kept
}

// distrust cuts a fork's results down to what we could not find out ourselves: the checks that
// own lacks, and their findings. The rules for judging them come from own.
func (s *step) distrust(saved []*verdict.Result, own *verdict.Result) []*verdict.Result {
	var results []*verdict.Result
	for _, r := range saved {
		claim := &verdict.Result{Base: own.Base, Head: r.Head, FailOn: own.FailOn, CommentOn: own.CommentOn}
		var sources []string
		for _, c := range r.Checks {
			ranHere := slices.ContainsFunc(own.Checks, func(ours verdict.Check) bool { return ours.Name == c.Name })
			if ranHere {
				continue
			}
			c.Format = ""
			c.Reports = nil
			claim.Checks = append(claim.Checks, c)
			sources = append(sources, c.Name)
		}
		claim.Findings = findingsOf(sources, r.Findings)
		claim.Suppressed = findingsOf(sources, r.Suppressed)
		s.reported = append(s.reported, sources...)
		results = append(results, claim)
	}
	if len(s.syntaxBans) > 0 {
		results = append(results, s.syntaxBansIn(saved, own))
	}
	return results
}

// syntaxBansIn takes from a fork's results the one part of the bans check that could not run here.
func (s *step) syntaxBansIn(saved []*verdict.Result, own *verdict.Result) *verdict.Result {
	claim := &verdict.Result{Base: own.Base, Head: own.Head, FailOn: own.FailOn, CommentOn: own.CommentOn}
	bySyntax := func(findings []finding.Finding) []finding.Finding {
		ofBans := findingsOf([]string{bans.Check.Name}, findings)
		return slices.DeleteFunc(ofBans, func(f finding.Finding) bool { return !slices.Contains(s.syntaxBans, f.Rule) })
	}
	isBans := func(c verdict.Check) bool { return c.Name == bans.Check.Name }
	ours := own.Checks[slices.IndexFunc(own.Checks, isBans)]
	for _, r := range saved {
		i := slices.IndexFunc(r.Checks, isBans)
		if i < 0 || r.Head != own.Head {
			continue
		}
		theirs := r.Checks[i]
		claim.Checks = append(claim.Checks, verdict.Check{
			Name: ours.Name, Status: theirs.Status, Reason: theirs.Reason, Partial: theirs.Partial, Rules: ours.Rules,
		})
		claim.Findings = append(claim.Findings, bySyntax(r.Findings)...)
		claim.Suppressed = append(claim.Suppressed, bySyntax(r.Suppressed)...)
	}
	if len(claim.Checks) == 0 && ours.Status != verdict.Skipped {
		reason := "bans by `syntax` cannot run under " + s.event.name + ", and no result file has the bans check: run it under pull_request too"
		claim.Checks = []verdict.Check{{Name: ours.Name, Status: verdict.Failed, Reason: reason, Rules: ours.Rules}}
	}
	return claim
}

// findingsOf keeps the findings of some sources, as plain checks' findings: a reviewer's would
// outlast the fork's next result.
func findingsOf(sources []string, findings []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		if slices.Contains(sources, f.Source) {
			f.Format = ""
			kept = append(kept, f)
		}
	}
	return kept
}
