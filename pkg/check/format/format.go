// Package format finds files that a change leaves unformatted. It formats the text of each changed
// file in memory, and gives one finding for a file that would change. It writes nothing.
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
	out.Notes, err = compareSettings(pass.Change, project, jobs)
	if err != nil {
		return out, err
	}
	pass.Progress("formatting " + text.Count(len(files), "file"))
	formatter.Run(ctx, pass, jobs)

	failures := failuresOf(files)
	// The base matters only for the files that are unformatted now.
	files = slices.DeleteFunc(files, func(f *file) bool { return !f.head.Changed() })
	var earlier []*formatter.Job
	for _, f := range files {
		if f.base != nil {
			earlier = append(earlier, f.base)
		}
	}
	formatter.Run(ctx, pass, earlier)
	for _, f := range files {
		found := describe(f.head)
		if f.base == nil || !f.base.Changed() {
			out.Head = append(out.Head, found)
			continue
		}
		found.Status = finding.Preexisting
		found.Reason = "unformatted before this change"
		found.Suggestion = nil
		out.Suppressed = append(out.Suppressed, found)
	}
	return out, failures
}

// failuresOf names the files whose head could not be formatted.
func failuresOf(files []*file) error {
	var failures []formatter.Outcome
	for _, f := range files {
		err := f.head.Err
		if errors.Is(err, formatter.ErrUnparsable) {
			err = fmt.Errorf("%w (fix it, or list it under `exclude`)", err)
		}
		if err != nil {
			failures = append(failures, formatter.Outcome{Path: f.New.Path, Err: err})
		}
	}
	return formatter.Failures(failures)
}

func choose(ctx context.Context, pass *check.Pass, project *formatter.Project) ([]*file, error) {
	var files []*file
	for _, f := range pass.Change.Files {
		edited := f.New.Mode.IsFile() && f.New.ID != f.Old.ID
		if !edited || !pass.Selects(f.New.Path) || project.Protects(f.New.Path) != "" {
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
		entries = append(entries, f.New)
		jobs = append(jobs, f.head)
		if f.Old.Mode.IsFile() {
			// Under its new name, so that debt which moved with the file is judged by the same settings.
			f.base = &formatter.Job{Path: f.New.Path, Choices: f.head.Choices}
			entries = append(entries, f.Old)
			jobs = append(jobs, f.base)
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
