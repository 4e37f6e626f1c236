// Package formatter finds the formatter that a project uses for a file, and runs it.
//
// A formatter only ever sees text on standard input and answers on standard output. So staged
// content can be judged without a checkout, and a formatter that crashes cannot tear a file.
package formatter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/text"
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

// Run formats the jobs side by side.
func Run(ctx context.Context, root string, jobs []*Job) {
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
		runRound(ctx, root, pending)
		var again []*Job
		for _, j := range pending {
			if errors.Is(j.Err, errDeclined) {
				if j.Err = nil; len(j.Choices) > 1 {
					j.Choices, again = j.Choices[1:], append(again, j)
				}
			}
		}
		pending = again
	}
}

// runRound gives each job to its first choice.
func runRound(ctx context.Context, root string, jobs []*Job) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	batches, alone := batchPrettier(root, jobs)
	for _, b := range batches {
		group.Go(func() error { b.run(ctx, root); return nil })
	}
	for _, j := range alone {
		group.Go(func() error { j.finish(j.Choices[0].format(ctx, root, j.Path, j.Text)); return nil })
	}
	_ = group.Wait()
}

func (j *Job) finish(formatted []byte, err error) {
	// This is what a command prints when it edits files in place and ignores its input.
	if err == nil && len(formatted) == 0 && len(bytes.TrimSpace(text.Decode(j.Text))) > 0 {
		err = errors.New("printed nothing: it must read standard input and print the formatted text")
	}
	if j.Formatted, j.Err = formatted, nil; err != nil {
		j.Formatted, j.Err = j.Text, fmt.Errorf("%s: %w", j.Name(), err)
	}
}
