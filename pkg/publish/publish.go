// Package publish posts results to a GitHub pull request: one thread for each finding, one
// summary comment and a commit status. The comments are its only store.
//
// Describe the place in a PullRequest, and call its Publish with the results for the head commit.
// The Report holds the verdict once earlier findings and people's decisions are counted.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// PullRequest is where to publish.
type PullRequest struct {
	Repository string // OWNER/NAME
	Number     int
	// Key tells apart several Gateposts on one pull request. They never touch each other's comments.
	Key   string
	Token string
	// An empty APIURL means github.com, and an empty GraphQLURL the usual place beside APIURL.
	APIURL, GraphQLURL string
}

// Options adjusts Publish. The zero value is the default.
type Options struct {
	// MaxComments limits the open threads: 0 means 50, and a negative number none.
	MaxComments int
	// Expect names sources that the results must hold. A missing one makes the verdict INCOMPLETE.
	Expect []string
	// DryRun only reads, and reports the writes that it would make.
	DryRun bool
}

// Report is what Publish did.
type Report struct {
	// Result takes in earlier findings that are still open, and people's dismissals and waivers.
	Result *verdict.Result
	// Writes describes each change to the pull request. A repeat run has none.
	Writes   []string
	Warnings []string
	// Stale means that the pull request has moved on to another head, so publishing stopped.
	Stale bool
}

// Publish merges results for one commit and brings the pull request up to date with them.
// It is safe to interrupt and to repeat. If GitHub fails, the Report beside the error still has
// a Result, which is INCOMPLETE or FAIL if the earlier comments could not be read.
func (p PullRequest) Publish(ctx context.Context, o Options, results ...*verdict.Result) (Report, error) {
	client, err := p.client()
	switch {
	case err != nil:
		return Report{}, err
	case len(results) == 0 || !pullrequest.IsCommit(results[0].Head):
		return Report{}, errors.New("the result is not for a commit: make it with `gatepost check --base REV --format json`")
	}
	merged := pullrequest.Merge(results[0].Head, results)
	out := pullrequest.Publish(ctx, client, p.Number, merged, pullrequest.Options{
		Key: p.Key, MaxComments: cmp.Or(o.MaxComments, pullrequest.DefaultMaxComments), Expect: o.Expect, DryRun: o.DryRun,
	})
	if out.ReadOnly {
		out.Err = errors.Join(out.Err, errors.New("the token may not comment: it needs write access to pull requests"))
	}
	if errors.Is(out.StatusErr, github.ErrForbidden) {
		out.Warnings = append(out.Warnings, "No commit status was posted: that needs write access to commit statuses.")
	} else if out.Err == nil {
		out.Err = out.StatusErr
	}
	return Report{Result: out.Result, Writes: out.Writes, Warnings: out.Warnings, Stale: out.Stale}, out.Err
}

func (p PullRequest) client() (*github.Client, error) {
	if p.Number < 1 {
		return nil, fmt.Errorf("pull request number %d: want 1 or more", p.Number)
	}
	if err := pullrequest.CheckKey(p.Key); err != nil {
		return nil, err
	}
	return github.New(github.Config{Repository: p.Repository, Token: p.Token, APIURL: p.APIURL, GraphQLURL: p.GraphQLURL})
}
