// Package formatter finds the formatter that a project uses for a file, and runs it.
//
// A formatter only ever sees text on standard input and answers on standard output. So staged
// content can be judged without a checkout, and a formatter that crashes cannot tear a file.
//
// A Project chooses the formatters for a file, a Job is one text to format, and Run does jobs in the
// pool of the tool engine. The formatters that we know write nothing when called like this, and run
// in the working tree. A check runs a command from the config in the mirror.
package formatter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/check"
)

// ErrUnparsable is wrapped by the error for text that its formatter rejects.
var ErrUnparsable = errors.New("cannot parse it")

// errDeclined means that a formatter's own settings switch it off for a file.
var errDeclined = errors.New("switched off")

// Job is one text to format.
type Job struct {
	// Path is from the root. It selects the formatter's language and settings.
	Path string
	Text []byte
	// Choices are tried in order, until one does not decline. There is at least one.
	Choices []Choice

	// Formatted and Err are set by Run. Formatted equals Text if there is an error.
	Formatted []byte
	Err       error
}

// Name is the formatter that took the job.
func (j *Job) Name() string { return j.Choices[0].tool.name }

// Changed reports whether formatting made a difference.
func (j *Job) Changed() bool { return !bytes.Equal(j.Text, j.Formatted) }

// Run formats the jobs side by side, for a check. It changes nothing in the working tree.
func Run(ctx context.Context, pass *check.Pass, jobs []*Job) {
	head, done := toolrun.Open(ctx, pass)
	defer done()
	runner{head: head, isolates: true}.run(ctx, jobs)
}

// runner does jobs at the head of a change.
type runner struct {
	head *toolrun.View
	// isolates keeps the commands of the config out of the working tree.
	isolates bool
}

func (r runner) run(ctx context.Context, jobs []*Job) {
	var pending []*Job
	for _, j := range jobs {
		switch {
		case bytes.HasPrefix(j.Text, []byte("version https://git-lfs.github.com/spec/")):
			j.finish(j.Text, nil)
		case !utf8.Valid(j.Text) || text.IsBinary(j.Text):
			// Some formatters would replace the bytes that they cannot decode.
			j.finish(nil, fmt.Errorf("%w: it is not UTF-8 text", ErrUnparsable))
		default:
			pending = append(pending, j)
		}
	}
	for len(pending) > 0 {
		r.tryFirstChoices(ctx, pending)
		var again []*Job
		for _, j := range pending {
			if !errors.Is(j.Err, errDeclined) {
				continue
			}
			j.Err = nil
			if len(j.Choices) > 1 {
				j.Choices = j.Choices[1:]
				again = append(again, j)
			}
		}
		pending = again
	}
}

func (r runner) tryFirstChoices(ctx context.Context, jobs []*Job) {
	var inPlace, isolated []*Job
	for _, j := range jobs {
		if r.isolates && j.Choices[0].tool.line != "" {
			isolated = append(isolated, j)
		} else {
			inPlace = append(inPlace, j)
		}
	}
	failAll(inPlace, r.runInPlace(ctx, inPlace))
	failAll(isolated, r.runInMirror(ctx, isolated))
}

func (r runner) runInPlace(ctx context.Context, jobs []*Job) error {
	root := r.head.Change.Root
	batches, alone := batchPrettier(root, jobs)
	var work []func()
	for _, b := range batches {
		work = append(work, func() { b.run(ctx, root) })
	}
	for _, j := range alone {
		work = append(work, func() { j.finish(j.Choices[0].format(ctx, root, j.Path, j.Text)) })
	}
	return r.head.Parallel(ctx, work)
}

func (r runner) runInMirror(ctx context.Context, jobs []*Job) error {
	if len(jobs) == 0 {
		return nil
	}
	// Each file has a limit of its own, which is the one to be met first.
	step := toolrun.Step{Name: "format", Parallel: true, Timeout: fileTimeout * time.Duration(len(jobs)+1)}
	return r.head.InMirror(ctx, step, func(ctx context.Context, checkout *toolrun.Checkout) error {
		work := make([]func(), len(jobs))
		for i, j := range jobs {
			t := j.Choices[0].tool
			command := checkout.Command(".", nil, t.shellArgs(j.Path)...)
			work[i] = func() { j.finish(t.pipe(ctx, command, checkout.Root, j.Text)) }
		}
		return checkout.Parallel(ctx, work)
	})
}

// failAll ends the jobs with err, unless that is nil.
func failAll(jobs []*Job, err error) {
	if err == nil {
		return
	}
	for _, j := range jobs {
		j.finish(nil, err)
	}
}

func (j *Job) finish(formatted []byte, err error) {
	// This is what a command prints when it edits files in place and ignores its input.
	if err == nil && len(formatted) == 0 && len(bytes.TrimSpace(text.Decode(j.Text))) > 0 {
		err = errors.New("printed nothing: it must read standard input and print the formatted text")
	}
	if err != nil {
		formatted = j.Text
		err = fmt.Errorf("%s: %w", j.Name(), err)
	}
	j.Formatted = formatted
	j.Err = err
}
