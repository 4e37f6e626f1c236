// Package action runs Gatepost as a step of a GitHub workflow.
//
// A step reads its inputs and the event, which names the subject: a base, a head and perhaps a
// pull request. It gets a result for the subject by running checks in the checkout, by reading
// the results that earlier jobs saved, or both. It hands that result to the publisher, and tells
// the runner through outputs, annotations and the exit code.
//
// The recommended workflow uses the step twice. The first job runs the project's code with a
// token that can only read, and saves a result. The last has a token that can write and no
// checkout, and takes the result as data.
package action

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Run runs the action and returns its exit code. getenv gives the runner's variables and the
// inputs, as INPUT_TOKEN, INPUT_FAIL_ON and so on; log is the step's log.
func Run(ctx context.Context, getenv func(string) string, log io.Writer) int {
	s := &step{runner: runner{getenv: getenv, log: log}}
	out, err := s.run(ctx)
	if idle, ok := errors.AsType[nothingToDo](err); ok {
		s.Info("gatepost: nothing to do: " + string(idle))
		return 0
	}
	if err != nil {
		s.Annotate(levelError, "gatepost: "+err.Error())
		failed := pullrequest.WithFailure(&verdict.Result{}, setup, err)
		_ = s.report(pullrequest.Alone(failed, pullrequest.Options{}))
		return verdict.Incomplete.ExitCode()
	}
	code := 0
	if s.in.publish == publishLater {
		s.Info("The job that publishes this result gives the verdict.")
	} else {
		s.annotateFindings(out.Result)
		s.explain(out)
		code = s.exitCode(out)
	}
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
	// syntaxBans are the ids of the bans whose findings must come from that file too.
	syntaxBans []string
	// configured means that the checks ran, here or in an earlier job, and that the config alone chose them.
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
	if s.in.publish == publishNow {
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
	if err != nil {
		return pullrequest.Outcome{}, err
	}
	if err := subject.validate(); err != nil {
		return pullrequest.Outcome{}, err
	}
	result := s.result(ctx, subject)
	if err := context.Cause(ctx); err != nil {
		return pullrequest.Outcome{}, err
	}
	switch {
	case s.in.publish != publishNow:
		return s.unpublished(result), nil
	case s.client == nil:
		out := pullrequest.Alone(result, s.options())
		out.StatusErr = errNoToken
		out.Err = fmt.Errorf("publish the result: %w", errNoToken)
		return out, nil
	case subject.pull != 0:
		return pullrequest.Publish(ctx, s.client, subject.pull, result, s.options()), nil
	default:
		return pullrequest.Conclude(ctx, s.client, result, subject.queued, s.options()), nil
	}
}

func (s *step) options() pullrequest.Options {
	return pullrequest.Options{
		Key: s.in.key, MaxComments: s.in.maxComments, Expect: s.in.expect, Reported: s.reported, Configured: s.configured,
		Job: pullrequest.Job{Name: s.getenv("GITHUB_JOB"), Task: s.task()},
	}
}

// task stands for the inputs that choose what is checked. It is the same on every runner, whose
// folders may differ, so that a rerun takes the place of an earlier run's failures.
func (s *step) task() string {
	in := s.in
	task := fmt.Sprint(in.checks, in.findings, in.results, in.config, in.reviewer) + in.workingDirectory
	for _, variable := range []string{"RUNNER_TEMP", "GITHUB_WORKSPACE"} {
		if dir := s.getenv(variable); dir != "" {
			task = strings.ReplaceAll(task, dir, variable)
		}
	}
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(task)))
}
