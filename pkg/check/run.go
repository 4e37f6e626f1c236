package check

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Run runs checks side by side and returns their result. A check that cannot run is part of the
// result, which is then INCOMPLETE at best.
func Run(ctx context.Context, pass Pass, checks []Check) *verdict.Result {
	if pass.Progress == nil {
		pass.Progress = func(string) {}
	}
	pass.shared = &sync.Map{}
	runs := make([]run, len(checks))
	var wg sync.WaitGroup
	for i, c := range checks {
		wg.Go(func() { runs[i] = runOnAllParents(ctx, pass, c) })
	}
	wg.Wait()

	result := newResult(&pass)
	for i, r := range runs {
		row := verdict.Check{
			Name: checks[i].Name, Status: verdict.OK, Format: checks[i].Format,
			Partial: r.Partial, Rules: r.Rules, Floor: r.Floor, Reports: r.Reports,
		}
		if r.err != nil {
			row.Status, row.Reason = verdict.Failed, r.err.Error()
		} else if r.Skipped != "" {
			row.Status, row.Reason = verdict.Skipped, r.Skipped
		}
		result.Checks = append(result.Checks, row)
		result.Findings, result.Suppressed = joined(result.Findings, r.Head), joined(result.Suppressed, r.Suppressed)
		result.Dispositions = append(result.Dispositions, r.Dispositions...)
		result.Notes = append(result.Notes, r.Notes...)
	}
	result.Finish()
	finding.Identify(result.Findings, result.Suppressed)
	withholdSecrets(result.Findings, result.Suppressed)
	return result
}

// joined is append that takes over the second list if the first is empty, since a report's can be huge.
func joined(a, b []finding.Finding) []finding.Finding {
	if len(a) == 0 {
		return slices.Clip(b)
	}
	return append(a, b...)
}

func newResult(pass *Pass) *verdict.Result {
	c, cfg := pass.Change, pass.Config
	result := &verdict.Result{
		Base: c.Base.Commit, Head: c.Head.Commit, Renames: c.Renames(),
		FailOn: cfg.FailOn, CommentOn: cfg.CommentOn,
		Approvals: verdict.Approvals{By: cfg.Approvals.By, NotAuthor: !cfg.Approvals.Self},
	}
	if c.Comparison == change.Commits {
		result.Files = []string{}
		for _, f := range c.Files {
			if f.New.Path != "" {
				result.Files = append(result.Files, f.New.Path)
			}
		}
	}
	return result
}

// run is a check's outcome with only what is new left in Head.
type run struct {
	Outcome
	err error
}

// runOnAllParents blames a merge only for what is new against every one of its parents.
func runOnAllParents(ctx context.Context, pass Pass, c Check) run {
	r := runOnce(ctx, &pass, c)
	for _, parent := range pass.Change.OtherParents {
		if r.AllParents || r.err == nil && len(r.Head) == 0 {
			break
		}
		pass.Change = parent
		other := runOnce(ctx, &pass, c)
		if other.err != nil {
			continue
		}
		if r.err != nil {
			r = other
			continue
		}
		var fresh []finding.Finding
		for i, match := range finding.Subtract(other.Head, r.Head, nil) {
			if match >= 0 {
				fresh = append(fresh, r.Head[i])
			} else {
				r.suppress(r.Head[i], finding.Preexisting, "already on the merged branch")
			}
		}
		r.Head = fresh
	}
	return r
}

func runOnce(ctx context.Context, pass *Pass, c Check) (r run) {
	// One check's bug must cost neither the others' findings nor the verdict.
	defer func() {
		if cause := recover(); cause != nil {
			r = run{err: fmt.Errorf("a bug in Gatepost stopped this check: %v", cause)}
		}
	}()
	r.Outcome, r.err = c.Run(ctx, pass)
	if err := r.keepNew(ctx, pass.Change, c); r.err == nil {
		r.err = err
	}
	return r
}

func (r *run) suppress(f finding.Finding, status finding.Status, reason string) {
	f.Status, f.Reason = status, reason
	r.Suppressed = append(r.Suppressed, f)
}

// withholdSecrets strips the source text from every finding that shares a line with a secret.
func withholdSecrets(lists ...[]finding.Finding) {
	secrets := map[string][]*finding.Finding{}
	each := func(visit func(*finding.Finding)) {
		for _, findings := range lists {
			for i := range findings {
				visit(&findings[i])
			}
		}
	}
	each(func(f *finding.Finding) {
		if f.Secret {
			secrets[f.File] = append(secrets[f.File], f)
		}
	})
	each(func(f *finding.Finding) {
		if slices.ContainsFunc(secrets[f.File], func(s *finding.Finding) bool {
			return f.Line <= max(s.Line, s.EndLine) && s.Line <= max(f.Line, f.EndLine)
		}) {
			f.Secret, f.Excerpt, f.Suggestion, f.Hashes.Words = true, "", nil, ""
		}
	})
}
