package formatter

import (
	"context"
	"fmt"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

// JobsFor returns a job, with its Base, for each of some changed files that the pass selects and that has a formatter.
func JobsFor(ctx context.Context, pass *check.Pass, files []change.File) ([]*Job, error) {
	project := NewProject(pass.Change, pass.Config)
	var jobs, owners []*Job
	var entries []change.Entry
	for _, f := range files {
		edited := f.New.Mode.IsFile() && f.New.ID != f.Old.ID
		if !edited || !pass.Selects(f.New.Path) || project.Protects(f.New.Path) != "" {
			continue
		}
		choices, err := project.Choose(ctx, f.New.Path)
		if err != nil {
			return nil, err
		}
		if len(choices) == 0 {
			continue
		}
		job := &Job{Path: f.New.Path, Choices: choices}
		jobs = append(jobs, job)
		entries = append(entries, f.New)
		owners = append(owners, job)
		if f.Old.Mode.IsFile() {
			job.Base = &Job{Path: f.New.Path, Choices: choices}
			entries = append(entries, f.Old)
			owners = append(owners, job.Base)
		}
	}
	err := pass.Change.Head.Read(ctx, entries, func(i int, content change.Content) error {
		if content.Truncated() {
			owners[i].Err = fmt.Errorf("over the limit of %d MiB: list it under `exclude` to let it through", change.MaxFileSize>>20)
			owners[i].finished = true
		} else {
			owners[i].Text = content.Data
		}
		return nil
	})
	return jobs, err
}
