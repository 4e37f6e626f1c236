package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// readReviewer reads the inputs reviewer and model. The zero Reviewer is no review.
func readReviewer(get func(name string) string) (modelcli.Reviewer, error) {
	r := modelcli.Reviewer{CLI: get("reviewer"), Model: get("model")}
	switch {
	case r.CLI != "":
		return r, r.Validate()
	case r.Model != "":
		return r, errors.New("it is empty, so the input model has no effect")
	}
	return r, nil
}

// reviewChecks returns the model review, if one is asked for. base is the tip of the base branch.
func (s *step) reviewChecks(subject subject, base string) []check.Check {
	if s.in.reviewer.CLI == "" {
		return nil
	}
	checks := []check.Check{{
		Name: review.Source, Format: finding.FormatReview,
		Run: func(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
			return s.review(ctx, pass, subject, base)
		},
	}}
	if s.event.privileged() {
		// A stranger's diff would be steering an agent that sits beside the repository's secrets.
		return s.withoutProjectCode(checks, config.Default())
	}
	return checks
}

func (s *step) review(ctx context.Context, pass *check.Pass, subject subject, base string) (check.Outcome, error) {
	if s.event.name == "merge_group" {
		return check.Outcome{Skipped: "pull requests are reviewed before they are queued", Partial: true}, nil
	}
	c := pass.Change
	// Outside the checkout, where a pull request cannot have put answers of its own.
	temp := s.getenv("RUNNER_TEMP")
	if temp == "" {
		var err error
		if temp, err = os.MkdirTemp("", "gatepost-"); err != nil {
			return check.Outcome{}, err
		}
		defer os.RemoveAll(temp)
	}
	target := fmt.Sprintf("%s-%d", cmp.Or(s.in.key, "gatepost"), subject.pull)
	request := review.Request{
		Folder: review.Folder{Dir: filepath.Join(temp, "gatepost-review", target), Target: target, Root: c.Root},
		Change: c, Config: pass.Config, Round: 1,
	}
	// From the base branch, so that a change cannot instruct its own reviewer.
	trusted := c.Base
	var err error
	if base != "" {
		if trusted, err = c.At(ctx, base); err != nil {
			return check.Outcome{}, err
		}
	}
	request.Guidance = review.InSnapshot(ctx, trusted)
	if request.Ledger, err = s.earlierRounds(ctx, subject.pull); err != nil {
		return check.Outcome{}, fmt.Errorf("read the earlier rounds from the comments: %w", err)
	}
	return request.Once(ctx, modelcli.Runner{Reviewer: s.in.reviewer, Retries: modelcli.DefaultRetries, Progress: pass.Progress})
}

// earlierRounds reads a pull request's ledger, even in a job that leaves publishing to another.
// Without a token there is none to be had, and the whole change is reviewed.
func (s *step) earlierRounds(ctx context.Context, pull int) (ledger.Ledger, error) {
	client, err := s.connect()
	if client == nil || pull == 0 {
		return ledger.Ledger{}, err
	}
	return pullrequest.Recall(ctx, client, pull, s.in.key)
}
