// Package format finds files that a change leaves unformatted. It formats the text of each changed
// file in memory, and gives one finding for a file that would change. It writes nothing.
package format

import (
	"context"
	"errors"
	"fmt"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Check is the format check. A file that was unformatted at the base does not count, since
// formatting it would bury the change.
var Check = check.Check{Name: "format", Summary: "Stop newly unformatted files.", Run: run}

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	out := check.Outcome{Partial: len(pass.Paths) > 0}
	jobs, err := formatter.JobsFor(ctx, pass, pass.Change.Files)
	if err != nil {
		return out, err
	}
	if len(jobs) == 0 {
		out.Skipped = "no changed file has a formatter"
		return out, nil
	}
	pass.Progress("formatting " + text.Count(len(jobs), "file"))
	formatter.Run(ctx, pass, jobs)
	for _, job := range jobs {
		if !job.Changed() {
			continue
		}
		found := describe(job)
		if !job.HasOldDebt() {
			found.Hint = hint(pass, job.Path)
			out.Head = append(out.Head, found)
			continue
		}
		found.Status = finding.Preexisting
		found.Reason = "unformatted before this change"
		found.Suggestion = nil
		out.Suppressed = append(out.Suppressed, found)
	}
	return out, failuresOf(jobs)
}

// hint also offers to format the one file, unless its name cannot be shown as it is.
func hint(pass *check.Pass, file string) string {
	if text.Printable(file) != file {
		return pass.FixHint()
	}
	return fmt.Sprintf("%s; or run `gatepost format %s` and stage the result", pass.FixHint(), git.Argument(file))
}

// failuresOf names the files that could not be formatted.
func failuresOf(jobs []*formatter.Job) error {
	var failures []formatter.Outcome
	for _, job := range jobs {
		err := job.Err
		if errors.Is(err, formatter.ErrUnparsable) {
			err = fmt.Errorf("%w (fix it, or list it under `exclude`)", err)
		}
		if err != nil {
			failures = append(failures, formatter.Outcome{Path: job.Path, Err: err})
		}
	}
	return formatter.Failures(failures)
}
