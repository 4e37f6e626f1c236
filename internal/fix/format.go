package fix

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/format"
)

func formatChanged() fixer { return fixer{check: format.Check, edit: runFormatters} }

// runFormatters formats each changed file whole or, if it was unformatted before, only its changed lines.
func runFormatters(ctx context.Context, pass *check.Pass, d *draft) error {
	jobs, debts, err := formatAgainstParents(ctx, pass, d)
	if err != nil {
		return err
	}
	var failures []formatter.Outcome
	// Each trial is a file with its changed lines formatted. It must format to what the whole did.
	var trials []*formatter.Job
	whole := map[string]rewriting{}
	for _, job := range jobs {
		switch {
		case errors.Is(job.Err, formatter.ErrUnparsable):
			d.result.leave(job.Path, job.Err.Error())
		case job.Err != nil:
			failures = append(failures, formatter.Outcome{Path: job.Path, Err: job.Err})
		case !job.Changed():
		case len(debts[job.Path]) == 0:
			d.rewrite(job.Path, d.mode(job.Path), job.Formatted, job.Name())
		default:
			whole[job.Path] = rewriting{job.Text, job.Formatted}
			partial := formatChangedLines(whole[job.Path], debts[job.Path])
			if !bytes.Equal(partial, job.Text) {
				trials = append(trials, &formatter.Job{Path: job.Path, Text: partial, Choices: job.Choices})
			}
		}
	}
	formatter.Run(ctx, pass, trials)
	for _, trial := range trials {
		agrees := trial.Err == nil && bytes.Equal(trial.Formatted, whole[trial.Path].after)
		if agrees && !whole[trial.Path].isHalfMoved(trial.Text) {
			d.rewrite(trial.Path, d.mode(trial.Path), trial.Text, trial.Name())
		} else {
			d.result.leave(trial.Path, "it was unformatted before, and its changed lines cannot be formatted alone: `gatepost format` does the whole file")
		}
	}
	return formatter.Failures(failures)
}

// formatAgainstParents formats the editable files. For those that a parent had unformatted, it also
// returns what formatting does to that parent's version.
func formatAgainstParents(ctx context.Context, pass *check.Pass, d *draft) (jobs []*formatter.Job, debts map[string][]rewriting, err error) {
	debts = map[string][]rewriting{}
	for _, c := range append(slices.Clone(pass.Change.OtherParents), pass.Change) {
		jobs, err = formatter.JobsFor(ctx, pass, d.editableIn(c))
		if err != nil {
			return nil, nil, err
		}
		formatter.Run(ctx, pass, jobs)
		for _, job := range jobs {
			if job.HasOldDebt() {
				debts[job.Path] = append(debts[job.Path], rewriting{job.Base.Text, job.Base.Formatted})
			}
		}
	}
	return jobs, debts, nil
}
