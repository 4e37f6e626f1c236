package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/treegate/claims"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/ingest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// result runs the checks and takes in the saved results. Whatever goes wrong is part of the
// result, so that the pull request shows it and an earlier green status does not stand.
func (s *step) result(ctx context.Context, subject subject) *verdict.Result {
	results, savedErr := s.readSaved()
	if s.in.runsChecks() || s.event.privileged() {
		own, err := s.check(ctx, subject)
		if err != nil {
			return pullrequest.WithFailure(&verdict.Result{Head: subject.head, FailOn: s.in.failOn}, setup, err)
		}
		if s.event.privileged() {
			results = s.distrust(results, own)
		}
		results = slices.Insert(results, 0, own)
		s.configured = len(s.in.findings)+len(s.in.results) == 0
	} else {
		s.configured = s.holdsAllChecks(results, subject.head)
	}
	result := pullrequest.Merge(subject.head, results)
	if savedErr != nil {
		result = pullrequest.WithFailure(result, pullrequest.ResultFiles, savedErr)
	}
	result.FailOn = cmp.Or(s.in.failOn, result.FailOn)
	return result
}

// check judges the subject's head, whichever commit is checked out.
func (s *step) check(ctx context.Context, subject subject) (*verdict.Result, error) {
	repo, release, err := s.openCheckout(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	base, err := s.fetch(ctx, repo, subject)
	if err != nil {
		return nil, err
	}
	c, err := change.Open(ctx, change.Spec{Dir: s.dir(), Comparison: change.Commits, Base: base.compared, Head: subject.head})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	cfg, notes, err := s.loadConfig(ctx, c, base.rules)
	if err != nil {
		return nil, err
	}
	s.sensitive = claims.Sensitive(cfg.Sensitive, c)
	pass := check.Pass{Change: c, Config: cfg, Progress: s.progress()}
	checks, err := s.selectChecks(&pass)
	if err != nil {
		return nil, err
	}
	result := check.Run(ctx, pass, append(checks, s.reviewChecks(subject, base.rules)...))
	if subject.pull != 0 {
		notes = append(notes, steeringNotes(c, cfg.Path)...)
	}
	result.Notes = slices.Concat(base.notes, notes, result.Notes)
	return result, nil
}

func (s *step) selectChecks(pass *check.Pass) ([]check.Check, error) {
	names := s.in.checks
	if len(names) == 0 && len(s.in.results) > 0 && !s.event.privileged() {
		names = []string{"none"}
	}
	checks, err := suite.Select(pass.Config, names)
	switch {
	case err != nil:
		return nil, fmt.Errorf("input checks: %w", err)
	case !s.event.privileged():
		return ingest.Reports{Findings: s.in.findings, Baseline: s.in.baseline, Dir: s.dir()}.Checks(checks...)
	case len(s.in.findings) > 0:
		return nil, fmt.Errorf("input findings: under %s the checkout is not the change: read the reports under pull_request, and pass its result", s.event.name)
	}
	return s.withoutProjectCode(checks, pass.Config), nil
}

// progress logs what slow checks are doing. They call it from several goroutines.
func (s *step) progress() func(string) {
	var mu sync.Mutex
	return func(activity string) {
		mu.Lock()
		defer mu.Unlock()
		if activity != "" {
			s.Info(text.Printable(activity))
		}
	}
}
