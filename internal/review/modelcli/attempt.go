package modelcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/store"
)

// maxAnswerSize is far past what a model can write in one reply.
const maxAnswerSize = 16 << 20

// ErrNoAnswer is the error for a job whose output file is not there.
var ErrNoAnswer = errors.New("no answer was written")

// Answer returns the content of the job's output file, if that is valid.
func (j *Job) Answer() ([]byte, error) {
	answer, err := readBounded(j.Output)
	if err == nil {
		err = j.Validate(answer)
	}
	if err != nil {
		return nil, err
	}
	return answer, nil
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoAnswer
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxAnswerSize+1))
	if len(data) > maxAnswerSize {
		return data, fmt.Errorf("it is over the limit of %d MiB", maxAnswerSize>>20)
	}
	return data, err
}

// The files of the latest attempt, in the job's logDir.
const (
	stdoutFile = "stdout"
	stderrFile = "stderr"
	promptFile = "prompt.md"
	schemaFile = "schema.json"
)

// collect returns the job's valid answer, from its output file or else from what its latest
// attempt printed. That attempt may belong to a run that was killed before it could look.
func (s *session) collect(job *Job) ([]byte, error) {
	answer, err := job.Answer()
	if err == nil {
		return answer, nil
	}
	answer, err = s.rawAnswer(job)
	if err != nil {
		return nil, err
	}
	if s.needsBox(job) {
		answer = unboxed(answer)
	}
	if err := job.Validate(answer); err != nil {
		return nil, err
	}
	return answer, store.WriteFile(job.Output, answer, 0o644)
}

// rawAnswer reads what the latest attempt gave, from where this kind of reviewer puts it.
func (s *session) rawAnswer(job *Job) ([]byte, error) {
	if s.protocol.fromStdout == nil {
		return readBounded(job.Output)
	}
	stdout, err := readBounded(filepath.Join(job.logDir(), stdoutFile))
	if err != nil {
		return nil, err
	}
	return s.protocol.fromStdout(stdout, s.Reviewer.Model)
}

// needsBox reports whether the job wants a list from a reviewer that can only give an object.
func (s *session) needsBox(job *Job) bool { return s.protocol.objectsOnly && wantsList(job.Schema) }

// attempt starts the reviewer once. previous is why the attempt before it failed, if there was one.
func (s *session) attempt(ctx context.Context, job *Job, previous error) ([]byte, error) {
	c, prompt, err := s.prepare(job, previous)
	if err != nil {
		return nil, err
	}
	code, runErr := s.start(ctx, job, c)
	answer, err := s.collect(job)
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case runErr != nil && !errors.Is(runErr, proc.ErrTimeout):
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, runErr)
	}
	return nil, s.explain(failedAttempt{code: code, timeout: runErr, invalid: err, output: reviewerOutput(job, prompt)})
}

// prepare clears away the last attempt and writes the files of the next.
func (s *session) prepare(job *Job, previous error) (c call, prompt []byte, err error) {
	prompt, err = os.ReadFile(job.Prompt)
	if err != nil {
		return c, nil, err
	}
	if previous != nil {
		prompt = fmt.Appendf(prompt, "\n# Your last attempt was rejected\n\n%s\nMend this and give the whole answer again.\n",
			fence.Wrap(fence.Log, "validation", previous.Error()))
	}
	c = call{job: job.ID, model: s.Reviewer.Model, schema: job.Schema, wantsUsage: s.Observer != nil}
	if s.needsBox(job) {
		c.schema = boxed(job.Schema)
	}
	c.checkout, err = filepath.Abs(s.Dir)
	if err != nil {
		return c, nil, err
	}
	if s.protocol.rewritePrompt != nil {
		prompt = s.protocol.rewritePrompt(prompt, c.checkout)
	}
	c.outputFile, err = filepath.Abs(job.Output)
	if err != nil {
		return c, nil, err
	}
	logDir := c.outputFile + logSuffix
	c.promptFile = filepath.Join(logDir, promptFile)
	c.schemaFile = filepath.Join(logDir, schemaFile)
	if err := job.Discard(); err != nil {
		return c, nil, err
	}
	return c, prompt, errors.Join(store.WriteScratch(c.promptFile, prompt), store.WriteScratch(c.schemaFile, c.schema))
}

// start runs the reviewer to its end. Its streams are files, not pipes, so that it can finish and
// be read later if this process is killed.
func (s *session) start(ctx context.Context, job *Job, c call) (code int, err error) {
	stdin, inErr := os.Open(c.promptFile)
	stdout, outErr := os.Create(filepath.Join(job.logDir(), stdoutFile))
	stderr, errErr := os.Create(filepath.Join(job.logDir(), stderrFile))
	defer stdin.Close()
	defer stdout.Close()
	defer stderr.Close()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return 0, err
	}
	dir := s.Dir
	if s.protocol.startsApart {
		dir, err = os.MkdirTemp("", "gatepost-reviewer-")
		if err != nil {
			return 0, err
		}
		defer os.RemoveAll(dir)
	}
	result, err := proc.Run(ctx, proc.Command{
		Args: s.protocol.args(c), Dir: dir, Stdin: stdin, Stdout: stdout, Stderr: stderr,
		Timeout: cmp.Or(s.Timeout, DefaultTimeout),
	})
	return result.Code, err
}
