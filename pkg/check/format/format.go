// Package format finds files that a change leaves unformatted. It writes nothing.
package format

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Check is the format check. A file that was unformatted at the base does not count, since
// formatting it would bury the change.
var Check = check.Check{Name: "format", Summary: "Stop newly unformatted files.", Run: run}

// file is a changed file that has a formatter, with a job for each of its versions.
type file struct {
	change.File
	head, base *formatter.Job
}

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	out := check.Outcome{Partial: len(pass.Paths) > 0}
	project := formatter.NewProject(pass.Change, pass.Config)
	files, err := choose(ctx, pass, project)
	if err != nil {
		return out, err
	}
	if len(files) == 0 {
		out.Skipped = "no changed file has a formatter"
		return out, nil
	}
	jobs, err := load(ctx, pass.Change, files)
	if err != nil {
		return out, err
	}
	if out.Notes, err = compareSettings(pass.Change, project, jobs); err != nil {
		return out, err
	}
	pass.Progress("formatting " + text.Count(len(files), "file"))
	formatter.Run(ctx, pass.Change.Root, jobs)

	// The base matters only for the files that are unformatted now.
	var failures []formatter.Outcome
	var earlier []*formatter.Job
	files = slices.DeleteFunc(files, func(f *file) bool {
		if err := f.head.Err; errors.Is(err, formatter.ErrUnparsable) {
			failures = append(failures, formatter.Outcome{Path: f.New.Path, Err: fmt.Errorf("%w (fix it, or list it under `exclude`)", err)})
		} else if err != nil {
			failures = append(failures, formatter.Outcome{Path: f.New.Path, Err: err})
		} else if f.head.Changed() && f.base != nil {
			earlier = append(earlier, f.base)
		}
		return !f.head.Changed()
	})
	formatter.Run(ctx, pass.Change.Root, earlier)
	for _, f := range files {
		findings := describe(f.head)
		if f.base == nil || !f.base.Changed() {
			out.Head = append(out.Head, findings...)
			continue
		}
		old := findings[0]
		old.Status, old.Reason, old.Suggestion = finding.Preexisting, "unformatted before this change", nil
		out.Suppressed = append(out.Suppressed, old)
	}
	return out, formatter.Failures(failures)
}

func choose(ctx context.Context, pass *check.Pass, project *formatter.Project) ([]*file, error) {
	var files []*file
	for _, f := range pass.Change.Files {
		if !f.New.Mode.IsFile() || f.New.ID == f.Old.ID || !pass.Selects(f.New.Path) || project.Protects(f.New.Path) != "" {
			continue
		}
		choices, err := project.Choose(ctx, f.New.Path)
		if err != nil {
			return nil, err
		}
		if len(choices) > 0 {
			files = append(files, &file{File: f, head: &formatter.Job{Path: f.New.Path, Choices: choices}})
		}
	}
	return files, nil
}

// load reads both versions of the files, and returns the jobs to run for the head.
func load(ctx context.Context, c *change.Change, files []*file) ([]*formatter.Job, error) {
	var entries []change.Entry
	var jobs, heads []*formatter.Job
	for _, f := range files {
		entries, jobs = append(entries, f.New), append(jobs, f.head)
		if f.Old.Mode.IsFile() {
			// Under its new name, so that debt which moved with the file is judged by the same settings.
			f.base = &formatter.Job{Path: f.New.Path, Choices: f.head.Choices}
			entries, jobs = append(entries, f.Old), append(jobs, f.base)
		}
	}
	err := c.Head.Read(ctx, entries, func(i int, content change.Content) error {
		if content.Truncated() {
			jobs[i].Err = fmt.Errorf("over the limit of %d MiB: list it under `exclude` to let it through", change.MaxFileSize>>20)
		} else {
			jobs[i].Text = content.Data
		}
		return nil
	})
	for _, f := range files {
		if f.head.Err == nil {
			heads = append(heads, f.head)
		}
	}
	return heads, err
}

// compareSettings guards against a verdict that rests on settings outside the change. Between
// commits it can only warn, since the checkout is often the head merged with its base.
func compareSettings(c *change.Change, project *formatter.Project, jobs []*formatter.Job) (notes []string, err error) {
	if c.Comparison == change.Worktree || c.Comparison == change.All {
		return nil, nil
	}
	differing, err := project.Unsettled(jobs)
	switch {
	case err != nil || len(differing) == 0:
		return nil, err
	case c.Comparison == change.Staged:
		return nil, fmt.Errorf("formatters read their settings from disk, and these are not as staged: %s: stage or restore them", text.List(differing, 5))
	}
	return []string{"format used settings from disk that differ from the head's: " + text.List(differing, 5)}, nil
}
