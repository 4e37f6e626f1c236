// Package modelcli runs model CLIs on prompts until their answers are valid.
//
// A Job is a prompt file, an output file and a function that validates the output. A Runner gives
// jobs to a Reviewer, several at once, and tries again with the validation error in the prompt.
// A job is done when its output validates, whatever the exit code was. All state is in those
// files, so a run that was stopped in any way resumes by running it again.
package modelcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gatepost/gatepost/internal/text"
)

// The limits of a run.
const (
	DefaultParallel = 3
	MaxParallel     = 6
	DefaultTimeout  = 15 * time.Minute
	DefaultRetries  = 2
)

// Why a run stops early. The error of Run wraps one of these, or is that of a hook or the context.
var (
	ErrUsageLimit  = errors.New("usage limit")
	ErrUnavailable = errors.New("reviewer unavailable")
)

// Job is one prompt to be answered.
type Job struct {
	// ID names it in messages.
	ID string
	// Prompt is the file to answer. It should quote Schema, which not every CLI takes.
	Prompt string
	// Output is the file for the answer. The attempts' logs go to the folder Output + ".runs".
	// To ask afresh, Discard the job.
	Output string
	// Schema is a JSON Schema in the form that strictjson.Schema gives.
	Schema []byte
	// Validate judges an answer. Its error is quoted to the reviewer on the next attempt.
	Validate func(answer []byte) error
}

// logSuffix turns the name of a job's output into that of the folder for its logs.
const logSuffix = ".runs"

func (j *Job) logDir() string { return j.Output + logSuffix }

// Discard removes the job's answer and its logs.
func (j *Job) Discard() error { return errors.Join(os.RemoveAll(j.logDir()), os.RemoveAll(j.Output)) }

// Result is how a job stands after a run.
type Result struct {
	// Answer is the valid, verified output. It is nil while the job has none, and Err then says why.
	Answer []byte
	Err    error
	// Attempts is how often this run started the reviewer.
	Attempts int
}

// Runner runs jobs.
type Runner struct {
	Reviewer Reviewer
	// Dir is where reviewers run. They get proc.ToolEnv, which has no GitHub token.
	Dir string
	// Parallel is how many run at once; 0 is DefaultParallel.
	Parallel int
	// Timeout bounds each attempt; 0 is DefaultTimeout.
	Timeout time.Duration
	// Retries is how many attempts may follow a job's first.
	Retries int
	// BlockOn holds texts or regular expressions that mean a usage limit, beside the usual ones.
	BlockOn []string

	// Verify, if set, is called after every attempt and before an earlier answer is reused, one
	// call at a time. An error stops all reviewers and discards every answer not yet verified.
	Verify func(context.Context) error
	// Accept, if set, is given each answer as soon as it is verified, one at a time. An error
	// stops the run.
	Accept func(ctx context.Context, job Job, answer []byte) error
	// Progress, if set, is told how the run stands.
	Progress func(activity string)
	// Observer, if set, is told of each job that is started.
	Observer Observer
}

// Validate explains what is wrong with the settings, if anything is.
func (r *Runner) Validate() error {
	switch {
	case r.Parallel < 0 || r.Parallel > MaxParallel:
		return fmt.Errorf("--jobs is %d: want 1 to %d", r.Parallel, MaxParallel)
	case r.Timeout < 0:
		return fmt.Errorf("--timeout is %s: want a positive duration", r.Timeout)
	case r.Retries < 0:
		return fmt.Errorf("--retries is %d: want 0 or more", r.Retries)
	}
	return r.Reviewer.Validate()
}

// Run returns a Result for each job, even beside an error. The error says why it stopped early;
// a job that merely ran out of attempts shows only in its Result.
//
// After a usage limit or with an unavailable reviewer it starts nothing more, and lets the running
// attempts end.
func (r *Runner) Run(ctx context.Context, jobs []Job) ([]Result, error) {
	s := &session{Runner: r, jobs: jobs, results: make([]Result, len(jobs))}
	ctx, s.abort = context.WithCancelCause(ctx)
	defer s.abort(nil)
	s.stopped = r.Validate()
	if s.stopped == nil {
		s.protocol, _ = r.Reviewer.protocol()
		s.runAll(ctx)
	}
	err := cmp.Or(s.verifyErr, context.Cause(ctx), s.stopped)
	for i := range s.results {
		result := &s.results[i]
		if result.Answer != nil {
			continue
		}
		result.Err = cmp.Or(s.verifyErr, result.Err, err)
		if s.verifyErr == nil {
			continue
		}
		if discardErr := jobs[i].Discard(); discardErr != nil {
			err = errors.Join(err, discardErr)
		}
	}
	return s.results, err
}

// session is one run.
type session struct {
	*Runner
	protocol protocol
	jobs     []Job
	abort    context.CancelCauseFunc

	mu            sync.Mutex // guards what follows, and the hooks
	results       []Result
	stopped       error // why nothing more starts
	verifyErr     error // why the answers that are not yet verified do not count
	done, running int
}

// runAll takes the answers that earlier runs left, then has workers do the other jobs.
func (s *session) runAll(ctx context.Context) {
	pending := make(chan int, len(s.jobs))
	earlier := map[int][]byte{}
	for i := range s.jobs {
		answer, err := s.collect(&s.jobs[i])
		if err == nil {
			earlier[i] = answer
		} else {
			pending <- i
		}
	}
	close(pending)
	if len(earlier) > 0 {
		s.verifyAndAccept(ctx, earlier)
	}
	if len(pending) > 0 && s.protocol.probe != nil {
		if err := s.protocol.probe(ctx, s.Dir); err != nil {
			s.stopped = fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
	var workers sync.WaitGroup
	for range cmp.Or(s.Parallel, DefaultParallel) {
		workers.Go(func() {
			for i := range pending {
				s.work(ctx, i)
			}
		})
	}
	workers.Wait()
}

// work makes the attempts at one job.
func (s *session) work(ctx context.Context, i int) {
	job := &s.jobs[i]
	if !s.begin(ctx, i) {
		return
	}
	s.observe(func(o Observer) error { return o.Started(ctx, job.ID, s.Reviewer) })
	var failure error
	var usage Usage
	for retries := s.Retries; ; retries-- {
		var answer []byte
		answer, failure = s.attempt(ctx, job, failure)
		usage.add(s.attemptUsage(job))
		s.end(i, failure)
		if failure == nil {
			s.verifyAndAccept(ctx, map[int][]byte{i: answer})
			break
		}
		s.verifyAndAccept(ctx, nil)
		if retries == 0 || !s.begin(ctx, i) {
			break
		}
	}
	s.observe(func(o Observer) error {
		if s.results[i].Answer == nil {
			failure = cmp.Or(failure, context.Cause(ctx))
		}
		return o.Ended(ctx, job.ID, s.Reviewer, usage, failure)
	})
}

// begin counts an attempt, if one may still start.
func (s *session) begin(ctx context.Context, i int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped != nil || ctx.Err() != nil {
		return false
	}
	s.results[i].Attempts++
	s.running++
	s.reportProgress()
	return true
}

// end notes how an attempt went, and stops the run if the reviewer can do no more.
func (s *session) end(i int, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	s.results[i].Err = failure
	if s.stopped == nil && (errors.Is(failure, ErrUsageLimit) || errors.Is(failure, ErrUnavailable)) {
		s.stopped = failure
	}
}

// verifyAndAccept verifies the tree and then accepts answers, given by the index of their jobs.
func (s *session) verifyAndAccept(ctx context.Context, answers map[int][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Verify != nil && ctx.Err() == nil {
		err := s.Verify(ctx)
		// A check that was itself interrupted says nothing against the answers.
		if err != nil && ctx.Err() == nil {
			s.verifyErr = err
			s.abort(err)
		}
	}
	for i := 0; i < len(s.jobs) && ctx.Err() == nil; i++ {
		answer, ok := answers[i]
		if !ok {
			continue
		}
		if s.Accept != nil {
			if err := s.Accept(ctx, s.jobs[i], answer); err != nil {
				s.abort(err)
				break
			}
		}
		s.results[i].Answer = answer
		s.done++
	}
	s.reportProgress()
}

func (s *session) reportProgress() {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf("%s: %d of %s done, %d running", s.Reviewer, s.done, text.Count(len(s.jobs), "job"), s.running))
	}
}
