package formatter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

// Outcome is what Rewrite did with a file. With none of the other fields set, the file was
// already formatted or has no formatter.
type Outcome struct {
	Path string
	// By names the formatter, if the file was rewritten.
	By string
	// Left says why the file was left as it is.
	Left string
	// Err is a formatter or a file that could not be used.
	Err error
}

// Open compares HEAD with the disk, in the repository around dir, to format some files and
// folders. It reads no untracked file but those and settings: the rest may be gigabytes of data.
func Open(ctx context.Context, dir string, paths []string) (*change.Change, error) {
	named := check.Pass{Config: config.Default(), Paths: paths}
	return change.Open(ctx, change.Spec{Dir: dir, Comparison: change.Worktree, Untracked: func(file string) bool {
		return named.Selects(file) || isSettingsFile(filepath.Base(file))
	}})
}

// Rewrite formats files on disk, given by their paths from the root. It never touches the index.
// The project's change must come from Open.
func (p *Project) Rewrite(ctx context.Context, files []string) []Outcome {
	outcomes := make([]Outcome, len(files))
	var jobs []*Job
	var owners []*Outcome
	for i, file := range files {
		outcomes[i].Path = file
		if job := p.load(ctx, &outcomes[i]); job != nil {
			jobs = append(jobs, job)
			owners = append(owners, &outcomes[i])
		}
	}
	// The user has asked for these files to be changed, so a command of theirs may see the working tree.
	head, done := toolrun.Open(ctx, &check.Pass{Change: p.change, Config: p.config})
	defer done()
	runner{head: head}.run(ctx, jobs)
	for i, job := range jobs {
		o := owners[i]
		switch {
		case errors.Is(job.Err, ErrUnparsable):
			o.Left = job.Err.Error()
		case job.Err != nil:
			o.Err = job.Err
		case job.Changed():
			o.Err = p.save(job)
			if o.Err == nil {
				o.By = job.Name()
			}
		}
	}
	return outcomes
}

// load returns the job for a file, or nil after it has settled the outcome.
func (p *Project) load(ctx context.Context, o *Outcome) *Job {
	job := &Job{Path: o.Path}
	path := filepath.Join(p.change.Root, o.Path)
	o.Left = p.Protects(o.Path)
	if o.Left != "" {
		return nil
	}
	job.Choices, o.Err = p.Choose(ctx, o.Path)
	if o.Err != nil || len(job.Choices) == 0 {
		return nil
	}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		o.Err = err
	case !info.Mode().IsRegular():
		o.Left = "it is a symlink, or no plain file"
	case info.Mode().Perm()&0o200 == 0:
		o.Left = "it is read-only"
	case info.Size() > change.MaxFileSize:
		o.Left = fmt.Sprintf("it is over the limit of %d MiB", change.MaxFileSize>>20)
	default:
		job.Text, o.Err = os.ReadFile(path)
		if o.Err == nil {
			return job
		}
	}
	return nil
}

func (p *Project) save(job *Job) error {
	path := filepath.Join(p.change.Root, job.Path)
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	now, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, job.Text) {
		return fmt.Errorf("it was edited while %s ran, and is left as it is: format it again", job.Name())
	}
	return store.WriteFile(path, job.Formatted, info.Mode().Perm())
}

// Failures joins the errors of some outcomes, with one line for all the files that share a cause.
func Failures(outcomes []Outcome) error {
	var causes []string
	files := map[string][]string{}
	for _, o := range outcomes {
		if o.Err == nil {
			continue
		}
		cause := o.Err.Error()
		if files[cause] == nil {
			causes = append(causes, cause)
		}
		files[cause] = append(files[cause], o.Path)
	}
	errs := make([]error, len(causes))
	for i, cause := range causes {
		errs[i] = fmt.Errorf("%s: %s", text.List(files[cause], 3), cause)
	}
	return errors.Join(errs...)
}
