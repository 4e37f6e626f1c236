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
	voidFile = "void.txt"  // the drift that it saw
	owedFile = "owed.json" // why each unanswered job is so
)

// Verify returns an error that wraps errVoid if the tree is not as the plan found it, or ever
// was not while a reviewer ran.
func (p *Plan) Verify(ctx context.Context) error { return p.verify(ctx, nil) }

// verify is Verify through a repository that has just been opened, if there is one.
func (p *Plan) verify(ctx context.Context, opened *git.Repo) error {
	if reason, err := os.ReadFile(p.Path(voidFile)); err == nil {
		return voidReason(reason)
	}
	open := opened.Plain
	if opened == nil {
		open = func(ctx context.Context) (*git.Repo, error) { return git.Open(ctx, p.folder.Root) }
	}
	repo, err := open(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	report, err := worktree.VerifyIn(ctx, repo, p.Tree)
	if err != nil {
		return err
	}
	drift := slices.DeleteFunc(report.Drift, func(d worktree.Drift) bool {
		return d.Path != "" && (slices.Contains(p.Streams, d.Path) || isOwnStream(filepath.Join(p.folder.Root, d.Path)))
	})
	if len(drift) > 0 {
		reason := text.List(keys(drift, worktree.Drift.String), 10) + "\n" + report.Violation.Hint
		return voidReason("the working tree changed: " + strings.TrimSpace(reason))
	}
	return nil
}

// isOwnStream reports whether this process's output is redirected to a file. `> result.json` is no drift.
func isOwnStream(path string) bool {
	file, err := os.Lstat(path)
	return err == nil && file.Mode().IsRegular() && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(info, file)
	})
}

// Run has a reviewer answer the jobs that are owed, and records why any still is. A usage limit,
// a failed job and drift are no error here: they show in answers and Verify.
func (p *Plan) Run(ctx context.Context, runner modelcli.Runner) error {
	runner.Dir = p.folder.Root
	runner.Verify = func(ctx context.Context) error {
		err := p.Verify(ctx)
		if reason, void := errors.AsType[voidReason](err); void {
			// On record, since the tree may be put back before anyone looks again.
			return errors.Join(err, store.WriteFile(p.Path(voidFile), []byte(reason), 0o644))
		}
		return err
	}
	schema := strictjson.Schema[answer.Review]()
	work := make([]modelcli.Job, len(p.Jobs))
	for i, job := range p.Jobs {
		work[i] = modelcli.Job{
			ID: job.ID, Prompt: p.Path(job.Prompt), Output: p.Path(job.Output), Schema: schema,
			Validate: func(data []byte) error { _, err := p.accept(job, data); return err },
		}
	}
	results, err := runner.Run(ctx, work)
	if errors.Is(err, errVoid) || errors.Is(err, modelcli.ErrUsageLimit) || errors.Is(err, modelcli.ErrUnavailable) {
		err = nil
	}
	owed := storedOwed{version, map[string]string{}}
	for i, result := range results {
		if result.Err != nil {
			owed.Reasons[work[i].ID] = result.Err.Error()
		}
	}
	return errors.Join(err, store.WriteJSON(p.Path(owedFile), owed))
}

type storedOwed struct {
	Version int               `json:"version"`
	Reasons map[string]string `json:"owed"`
}

// Answer is how one job stands.
type Answer struct {
	*Job
	// Review is nil while the job is owed, and Reason then says why.
	Review *answer.Review
	Reason string
}

// answers reads every job's output as it is now.
func (p *Plan) answers() []Answer {
	var owed storedOwed
	_ = readJSON(p.Path(owedFile), &owed) // it only adds detail
	answers := make([]Answer, len(p.Jobs))
	for i, job := range p.Jobs {
		a := Answer{Job: job}
		output := modelcli.Job{Output: p.Path(job.Output), Validate: func(data []byte) (err error) {
			a.Review, err = p.accept(job, data)
			return err
		}}
		if _, err := output.Answer(); errors.Is(err, modelcli.ErrNoAnswer) && owed.Reasons[job.ID] != "" {
			a.Reason = owed.Reasons[job.ID]
		} else if err != nil {
			a.Reason = err.Error()
		}
		answers[i] = a
	}
	return answers
}

// combine joins the valid answers into one report, and returns an error if any job is owed.
func combine(answers []Answer) (*answer.Review, error) {
	all := &answer.Review{}
	var reasons []string
	owed := map[string][]string{}
	count := 0
	for _, a := range answers {
		if r := a.Review; r != nil {
			all.Defects, all.Advisories = append(all.Defects, r.Defects...), append(all.Advisories, r.Advisories...)
			all.Suppressions, all.PriorFindings = append(all.Suppressions, r.Suppressions...), append(all.PriorFindings, r.PriorFindings...)
			all.Coverage.Hunks, all.Coverage.Rules = append(all.Coverage.Hunks, r.Coverage.Hunks...), append(all.Coverage.Rules, r.Coverage.Rules...)
			continue
		}
		if count++; owed[a.Reason] == nil {
			reasons = append(reasons, a.Reason)
		}
		owed[a.Reason] = append(owed[a.Reason], a.ID)
	}
	if count == 0 {
		return all, nil
	}
	lines := []string{fmt.Sprintf("%d of %s owed; the same command resumes the round", count, text.Count(len(answers), "job"))}
	for _, reason := range reasons[:min(len(reasons), 5)] {
		lines = append(lines, text.List(owed[reason], 5)+": "+reason)
	}
	return all, errors.New(strings.Join(lines, "\n"))
}

// outcome is a report as the round's outcome. The error is for files that no job could hold.
func (p *Plan) outcome(report *answer.Review) (check.Outcome, error) {
	outcome := report.Outcome(Source)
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
