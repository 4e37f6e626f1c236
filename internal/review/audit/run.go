package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/store/cache"
)

// Ran is the outcome of Run.
type Ran struct {
	AuditID string    `json:"audit_id"`
	Axes    []AxisRun `json:"axes"`
}

// AxisRun is how one axis fared.
type AxisRun struct {
	Axis evidence.Axis `json:"axis"`
	// Status is "recorded", "earlier" if an earlier run recorded it, or "failed" with a Reason.
	Status     string   `json:"status"`
	Reason     string   `json:"reason,omitempty"`
	Appended   []string `json:"appended"`
	Suppressed []string `json:"suppressed"`
}

// The values of AxisRun.Status.
const (
	axisRecorded = "recorded"
	axisEarlier  = "earlier"
	axisFailed   = "failed"
)

// unrecorded is an axis for which this run stored nothing. Its lists are empty, never null, in JSON.
func unrecorded(axis evidence.Axis, status, reason string) AxisRun {
	return AxisRun{Axis: axis, Status: status, Reason: reason, Appended: []string{}, Suppressed: []string{}}
}

// Run has a reviewer answer each axis that no earlier run of this audit recorded, and records each
// answer once the worktree is verified. It returns what it did even beside an error.
func (p *Project) Run(ctx context.Context, runner *modelcli.Runner) (*Ran, error) {
	if _, err := p.manifest(); err != nil {
		return nil, err
	}
	unlock, err := store.Lock(ctx, p.path(runLockFile))
	if err != nil {
		return nil, err
	}
	defer unlock()
	m, err := p.manifest()
	if err != nil {
		return nil, err
	}
	runner.Dir = m.Worktree
	runner.Verify = func(ctx context.Context) error {
		_, err := m.verify(ctx)
		return err
	}
	// Answers that a killed run left behind were never verified, so drift voids them too.
	if err := runner.Verify(ctx); err != nil {
		return nil, errors.Join(err, p.discardPending(ctx, m))
	}
	jobs, err := p.writePrompts(ctx, m)
	if err != nil {
		return nil, err
	}
	runs := map[evidence.Axis]AxisRun{}
	runner.Accept = func(ctx context.Context, job modelcli.Job, answer []byte) error {
		axis := evidence.Axis(job.ID)
		recorded, err := p.record(ctx, m, axis, answer)
		if err != nil {
			return err
		}
		runs[axis] = AxisRun{Axis: axis, Status: axisRecorded, Appended: recorded.Appended, Suppressed: recorded.Suppressed}
		return p.markAnswered(ctx, m, axis)
	}
	results, err := runner.Run(ctx, jobs)

	var failed []string
	for i, job := range jobs {
		axis := evidence.Axis(job.ID)
		if _, recorded := runs[axis]; !recorded {
			runs[axis] = unrecorded(axis, axisFailed, fmt.Sprint(results[i].Err))
			failed = append(failed, job.ID)
		}
	}
	ran := &Ran{AuditID: m.AuditID}
	for _, axis := range evidence.Axes() {
		run, asked := runs[axis]
		if !asked {
			run = unrecorded(axis, axisEarlier, "")
		}
		ran.Axes = append(ran.Axes, run)
	}
	if err == nil && len(failed) > 0 {
		err = fmt.Errorf("no valid answer for %s: the logs are in %s; running again asks only for what is missing", strings.Join(failed, ", "), runsDir)
	}
	return ran, err
}

// pendingJobs returns a job for each axis that Run has yet to record.
func (p *Project) pendingJobs(m *manifest) []modelcli.Job {
	var jobs []modelcli.Job
	for _, axis := range evidence.Axes() {
		if slices.Contains(m.Answered, axis) {
			continue
		}
		stem := p.path(runsDir + "/" + cache.Key(m.AuditID)[:8] + "-" + string(axis))
		jobs = append(jobs, modelcli.Job{
			ID: string(axis), Prompt: stem + ".md", Output: stem + ".json", Schema: strictjson.Schema[[]evidence.Item](),
			Validate: func(answer []byte) error {
				_, err := p.readReport(m, answer)
				return err
			},
		})
	}
	return jobs
}

func (p *Project) discardPending(ctx context.Context, m *manifest) error {
	var errs []error
	for _, job := range p.pendingJobs(m) {
		if ctx.Err() == nil {
			errs = append(errs, job.Discard())
		}
	}
	return errors.Join(errs...)
}

// writePrompts writes the prompts of the pending jobs, and returns the jobs.
func (p *Project) writePrompts(ctx context.Context, m *manifest) ([]modelcli.Job, error) {
	h, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	jobs := p.pendingJobs(m)
	for _, job := range jobs {
		axis := evidence.Axis(job.ID)
		known := h.where(func(f *Finding) bool { return f.Axis == axis })
		if err := store.WriteFile(job.Prompt, []byte(prompt(axis, job.Schema, known)), 0o644); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}
