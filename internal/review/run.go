package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
	"github.com/gatepost/gatepost/pkg/check"
)

// errVoid is wrapped by the error for a round whose tree changed under it.
var errVoid = errors.New("the round is void")

// voidReason is errVoid with its cause, which is kept on record.
type voidReason string

func (r voidReason) Error() string { return errVoid.Error() + ": " + string(r) }
func (voidReason) Unwrap() error   { return errVoid }

// What a run leaves in a round's folder.
const (
	voidFile    = "void.txt"  // the drift that it saw
	pendingFile = "owed.json" // why each pending job has no answer
)

// Verify returns an error that wraps errVoid if the working tree has changed since the round was
// planned, or if a run saw it changed, even if it was put back afterwards.
func (p *Plan) Verify(ctx context.Context) error { return p.verify(ctx, nil) }

// verify is Verify through a repository that has just been opened, if there is one.
func (p *Plan) verify(ctx context.Context, opened *git.Repo) error {
	if reason, err := os.ReadFile(p.Path(voidFile)); err == nil {
		return voidReason(reason)
	}
	var repo *git.Repo
	var err error
	if opened != nil {
		repo, err = opened.Plain(ctx)
	} else {
		repo, err = git.Open(ctx, p.folder.Root)
	}
	if err != nil {
		return err
	}
	defer repo.Close()
	report, err := worktree.VerifyIn(ctx, repo, p.Tree)
	if err != nil {
		return err
	}
	drift := slices.DeleteFunc(report.Drift, p.isOwnOutput)
	if len(drift) > 0 {
		reason := text.List(mapSlice(drift, worktree.Drift.String), 10) + "\n" + report.Violation.Hint
		return voidReason("the working tree changed: " + strings.TrimSpace(reason))
	}
	return nil
}

// isOwnOutput reports whether drift is only this or the planning command's output, as in `> result.json`.
func (p *Plan) isOwnOutput(d worktree.Drift) bool {
	if d.Path == "" {
		return false
	}
	return slices.Contains(p.Streams, d.Path) || isOwnStream(filepath.Join(p.folder.Root, d.Path))
}

// isOwnStream reports whether this process's standard output or error is redirected to a file.
func isOwnStream(path string) bool {
	file, err := os.Lstat(path)
	if err != nil || !file.Mode().IsRegular() {
		return false
	}
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(info, file)
	})
}

// Run has a reviewer answer the pending jobs, and records why any still fails. A usage limit,
// a failed job and drift are no error here: they show in answers and Verify.
func (p *Plan) Run(ctx context.Context, runner modelcli.Runner) error {
	runner.Dir = p.folder.Root
	runner.Verify = p.verifyAndRecord
	jobs := p.runnerJobs()
	results, err := runner.Run(ctx, jobs)
	if errors.Is(err, errVoid) || errors.Is(err, modelcli.ErrUsageLimit) || errors.Is(err, modelcli.ErrUnavailable) {
		err = nil
	}
	pending := storedPending{Version: version, Reasons: map[string]string{}}
	for i, result := range results {
		if result.Err != nil {
			pending.Reasons[jobs[i].ID] = result.Err.Error()
		}
	}
	return errors.Join(err, store.WriteJSON(p.Path(pendingFile), pending))
}

// verifyAndRecord is Verify, and saves any drift: the tree may be put back before the merge looks.
func (p *Plan) verifyAndRecord(ctx context.Context) error {
	err := p.Verify(ctx)
	if reason, void := errors.AsType[voidReason](err); void {
		return errors.Join(err, store.WriteFile(p.Path(voidFile), []byte(reason), 0o644))
	}
	return err
}

func (p *Plan) runnerJobs() []modelcli.Job {
	schema := strictjson.Schema[answer.Review]()
	jobs := make([]modelcli.Job, len(p.Jobs))
	for i, job := range p.Jobs {
		jobs[i] = modelcli.Job{
			ID: job.ID, Prompt: p.Path(job.Prompt), Output: p.Path(job.Output), Schema: schema,
			Validate: func(data []byte) error {
				_, err := p.accept(job, data)
				return err
			},
		}
	}
	return jobs
}

type storedPending struct {
	Version int               `json:"version"`
	Reasons map[string]string `json:"owed"`
}

// Answer is how one job stands.
type Answer struct {
	*Job
	// Review is nil while the job is pending, and Reason then says why.
	Review *answer.Review
	Reason string
}

// answers reads every job's output as it is now.
func (p *Plan) answers() []Answer {
	var pending storedPending
	_ = readJSON(p.Path(pendingFile), &pending) // it only adds detail
	answers := make([]Answer, len(p.Jobs))
	for i, job := range p.Jobs {
		answers[i] = p.readAnswer(job, pending.Reasons[job.ID])
	}
	return answers
}

// readAnswer reads one job's output. lastFailure is why the last run got no answer, if that is known.
func (p *Plan) readAnswer(job *Job, lastFailure string) Answer {
	a := Answer{Job: job}
	output := modelcli.Job{Output: p.Path(job.Output), Validate: func(data []byte) (err error) {
		a.Review, err = p.accept(job, data)
		return err
	}}
	_, err := output.Answer()
	switch {
	case errors.Is(err, modelcli.ErrNoAnswer) && lastFailure != "":
		a.Reason = lastFailure
	case err != nil:
		a.Reason = err.Error()
	}
	return a
}

// combine joins the valid answers into one report, and returns an error too if any job is pending.
func combine(answers []Answer) (*answer.Review, error) {
	all := &answer.Review{}
	var pending []Answer
	for _, a := range answers {
		if a.Review == nil {
			pending = append(pending, a)
		} else {
			all.Append(a.Review)
		}
	}
	if len(pending) > 0 {
		return all, pendingError(pending, len(answers))
	}
	return all, nil
}

// pendingError lists the pending jobs, grouped by reason. total counts all the round's jobs.
func pendingError(pending []Answer, total int) error {
	var reasons []string
	jobsByReason := map[string][]string{}
	for _, a := range pending {
		if jobsByReason[a.Reason] == nil {
			reasons = append(reasons, a.Reason)
		}
		jobsByReason[a.Reason] = append(jobsByReason[a.Reason], a.ID)
	}
	lines := []string{fmt.Sprintf("%d of %s owed; the same command resumes the round", len(pending), text.Count(total, "job"))}
	for _, reason := range reasons[:min(len(reasons), 5)] {
		lines = append(lines, text.List(jobsByReason[reason], 5)+": "+reason)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// outcome is a report as the round's outcome. The error is for files that no job could hold.
func (p *Plan) outcome(report *answer.Review) (check.Outcome, error) {
	outcome := report.Outcome(Source)
	p.questionResolutions(&outcome)
	if len(p.Jobs) == 0 {
		outcome.Skipped = "nothing to review"
	}
	if len(p.Ignored) > 0 {
		outcome.Notes = append(outcome.Notes, "not reviewed (excluded, generated, vendored or lock files): "+text.List(p.Ignored, 10))
	}
	if len(p.TooLarge) > 0 {
		return outcome, fmt.Errorf("too large to review: %s: list such files under exclude", text.List(p.TooLarge, 10))
	}
	return outcome, nil
}
