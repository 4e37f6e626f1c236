package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest"
)

// subject is the change that a run judges.
type subject struct {
	// base is the commit that the event says the change goes onto; empty if there is nothing before it.
	base, head string
	// baseBranch names the branch that the change goes into. A push has none.
	baseBranch string
	// pull is the pull request to comment on, and queued the one at the end of a merge queue.
	pull, queued int
}

func (s subject) validate() error {
	validBase := s.base == "" || pullrequest.IsCommit(s.base)
	if !validBase || !pullrequest.IsCommit(s.head) {
		return fmt.Errorf("the event's base %q or head %q is not a commit id", s.base, s.head)
	}
	return nil
}

func (s *step) subject(ctx context.Context) (subject, error) {
	e := s.event
	switch e.name {
	case "pull_request", "pull_request_target":
		return s.pullOfEvent(ctx)
	case "workflow_run":
		return s.pullBehindRun(ctx)
	case "merge_group":
		group := e.MergeGroup
		branch := strings.TrimPrefix(group.BaseRef, "refs/heads/")
		return subject{base: group.BaseSHA, head: group.HeadSHA, baseBranch: branch, queued: e.queued()}, nil
	case "push":
		if isNull(e.After) {
			return subject{}, nothingToDo("the push deleted " + e.Ref)
		}
		// For an annotated tag, After is the tag's own id.
		return subject{base: e.Before, head: cmp.Or(e.HeadCommit.ID, e.After)}, nil
	default:
		return subject{}, fmt.Errorf("the event %s has no change to check: use pull_request, merge_group, push, workflow_run or a comment event", e.name)
	}
}

// pullOfEvent asks GitHub only for the commits that the event leaves out.
func (s *step) pullOfEvent(ctx context.Context) (subject, error) {
	given := s.event.PullRequest
	named := subject{base: given.Base.SHA, head: given.Head.SHA, baseBranch: given.Base.Ref, pull: s.event.pull()}
	switch {
	case named.pull < 1:
		return subject{}, errors.New("the event holds no pull request")
	case named.base != "" && named.head != "":
		return named, nil
	case s.client == nil:
		return subject{}, fmt.Errorf("find the base and the head that the event lacks: %w", errNoToken)
	}
	pull, err := s.client.Pull(ctx, named.pull)
	named.base = cmp.Or(named.base, pull.Base)
	named.head = cmp.Or(named.head, pull.Head)
	named.baseBranch = cmp.Or(named.baseBranch, pull.BaseBranch)
	return named, err
}

// pullBehindRun asks GitHub for the pull request. The event does not name a fork's, and the
// result file, which does, is the fork's own word.
func (s *step) pullBehindRun(ctx context.Context) (subject, error) {
	run := s.event.WorkflowRun
	switch {
	case run.HeadSHA == "":
		return subject{}, errors.New("the event holds no workflow run")
	case run.Event != "" && run.Event != "pull_request":
		return subject{}, nothingToDo("the run was not for a pull request")
	case s.client == nil:
		return subject{}, fmt.Errorf("find the pull request: %w", errNoToken)
	}
	pulls, err := s.client.PullsFrom(ctx, run.HeadRepository.Owner.Login, run.HeadBranch)
	if err != nil {
		return subject{}, err
	}
	for _, pull := range pulls {
		if pull.Head == run.HeadSHA {
			return subject{base: pull.Base, head: pull.Head, baseBranch: pull.BaseBranch, pull: pull.Number}, nil
		}
	}
	return subject{}, nothingToDo(fmt.Sprintf("%.7s is not the head of an open pull request", run.HeadSHA))
}
