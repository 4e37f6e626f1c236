// Package action runs Gatepost as a step of a GitHub workflow: it turns inputs and an event into
// checks, hands the result to the publisher, and reports through outputs, annotations and the
// exit code.
package action

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Run runs the action and returns its exit code. getenv gives the runner's variables and the
// inputs, as INPUT_TOKEN, INPUT_FAIL_ON and so on; log is the step's log.
func Run(ctx context.Context, getenv func(string) string, log io.Writer) int {
	s := &step{runner: runner{getenv, log}}
	out, err := s.run(ctx)
	if idle, ok := errors.AsType[nothingToDo](err); ok {
		s.Info("gatepost: nothing to do: " + string(idle))
		return 0
	}
	if err != nil {
		s.Annotate(levelError, "gatepost: "+err.Error())
		_ = s.report(pullrequest.Alone(pullrequest.WithFailure(&verdict.Result{}, setup, err), pullrequest.Options{}))
		return verdict.Incomplete.ExitCode()
	}
	s.annotateFindings(out.Result)
	code := s.explain(out)
	if err := s.report(out); err != nil {
		// A later step that reads a missing verdict must not take it for a pass.
		s.Annotate(levelError, "gatepost: "+err.Error())
		return cmp.Or(code, verdict.Incomplete.ExitCode())
	}
	return code
}

// setup is the check that fails when no other could start.
const setup = "setup"

// nothingToDo ends a run that has no change to judge.
type nothingToDo string

func (n nothingToDo) Error() string { return string(n) }

// step is one run of the action.
type step struct {
	runner
	in    inputs
	event *event
	// client is nil without a token, and when nothing is to be published.
	client *github.Client
	// reported names the sources that were taken from a fork's result file.
	reported []string
	// configured means that the checks ran, and that the config alone chose them.
	configured bool
	// sensitive holds the config's sensitive globs that the change overlaps.
	sensitive []string
}

func (s *step) run(ctx context.Context) (out pullrequest.Outcome, err error) {
	if s.in, err = readInputs(s.GetInput); err != nil {
		return out, err
	}
	if s.event, err = readEvent(s.getenv); err != nil {
		return out, err
	}
	if s.in.publish {
		if s.client, err = s.connect(); err != nil {
			return out, err
		}
	}
	switch s.event.name {
	case "issue_comment", "pull_request_review_comment", "pull_request_review":
		return s.obey(ctx)
	default:
		return s.judge(ctx)
	}
}

func (s *step) token() string { return cmp.Or(s.in.token, s.getenv("GITHUB_TOKEN")) }

// connect returns a client, or nil if there is no token.
func (s *step) connect() (*github.Client, error) {
	if s.token() == "" {
		return nil, nil
	}
	return github.New(github.Config{
		Repository: cmp.Or(s.getenv("GITHUB_REPOSITORY"), s.event.Repository.FullName), Token: s.token(),
		APIURL: s.getenv("GITHUB_API_URL"), GraphQLURL: s.getenv("GITHUB_GRAPHQL_URL"),
	})
}

var errNoToken = errors.New("this needs the input token, and publish: true")

// obey acts on commands. It needs no checkout and runs no check.
func (s *step) obey(ctx context.Context) (pullrequest.Outcome, error) {
	number := s.event.pull()
	switch {
	case number == 0:
		return pullrequest.Outcome{}, nothingToDo("the comment is not on a pull request")
	case s.client == nil:
		return pullrequest.Outcome{}, fmt.Errorf("read the pull request's comments: %w", errNoToken)
	}
	return pullrequest.Refresh(ctx, s.client, number, s.options()), nil
}

// judge checks the event's change and publishes the result.
func (s *step) judge(ctx context.Context) (pullrequest.Outcome, error) {
	subject, err := s.subject(ctx)
	if err == nil {
		err = subject.validate()
	}
	if err != nil {
		return pullrequest.Outcome{}, err
	}
	result := s.result(ctx, subject)
	if err := context.Cause(ctx); err != nil {
		return pullrequest.Outcome{}, err
	}
	switch {
	case s.client == nil:
		out := pullrequest.Alone(result, s.options())
		if s.in.publish {
			out.StatusErr, out.Err = errNoToken, fmt.Errorf("publish the result: %w", errNoToken)
		}
		return out, nil
	case subject.pull != 0:
		return pullrequest.Publish(ctx, s.client, subject.pull, result, s.options()), nil
	default:
		return pullrequest.Conclude(ctx, s.client, result, subject.queued, s.options()), nil
	}
}

func (s *step) subject(ctx context.Context) (subject, error) {
	switch e := s.event; e.name {
	case "pull_request", "pull_request_target":
		return s.pullOfEvent(ctx)
	case "workflow_run":
		return s.pullBehindRun(ctx)
	case "merge_group":
		return subject{base: e.MergeGroup.BaseSHA, head: e.MergeGroup.HeadSHA, queued: e.queued()}, nil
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

// pullOfEvent asks GitHub for the commits that the event leaves out.
func (s *step) pullOfEvent(ctx context.Context) (subject, error) {
	named := subject{base: s.event.PullRequest.Base.SHA, head: s.event.PullRequest.Head.SHA, pull: s.event.pull()}
	switch {
	case named.pull < 1:
		return subject{}, errors.New("the event holds no pull request")
	case named.base != "" && named.head != "":
		return named, nil
	case s.client == nil:
		return subject{}, fmt.Errorf("find the base and the head that the event lacks: %w", errNoToken)
	}
	pull, err := s.client.Pull(ctx, named.pull)
	return subject{base: cmp.Or(named.base, pull.Base), head: cmp.Or(named.head, pull.Head), pull: named.pull}, err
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
	i := slices.IndexFunc(pulls, func(p github.Pull) bool { return p.Head == run.HeadSHA })
	if i < 0 {
		return subject{}, nothingToDo(fmt.Sprintf("%.7s is not the head of an open pull request", run.HeadSHA))
	}
	return subject{base: pulls[i].Base, head: pulls[i].Head, pull: pulls[i].Number}, nil
}

func (s *step) options() pullrequest.Options {
	return pullrequest.Options{
		Key: s.in.key, MaxComments: s.in.maxComments, Expect: s.in.expect, Reported: s.reported, Configured: s.configured,
		Job: pullrequest.Job{Name: s.getenv("GITHUB_JOB"), Task: fmt.Sprintf("%.4x", sha256.Sum256([]byte(s.in.task())))},
	}
}
