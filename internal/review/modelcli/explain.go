package modelcli

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// failedAttempt is all that is known of an attempt that gave no valid answer.
type failedAttempt struct {
	// code is the reviewer's exit code.
	code int
	// timeout is set if it ran out of time, and invalid says what is wrong with its answer.
	timeout, invalid error
	// output is the lines that it printed, standard error last.
	output []string
}

var (
	usageLimit = lazy.Regexp(`(?i)usage[ _]?limit|rate[ _]?limit|hit your .{0,20}limit|limit reached|resource_exhausted|` +
		`quota.{0,20}exceeded|(exceeded|exhausted|insufficient).{0,30}quota|too many requests|credit balance is too low`)
	noSuchModel = lazy.Regexp(`(?i)(unknown|invalid|unsupported|no such) model\b|model_?not_?found|` +
		`\bmodels?\b.{0,100}(not found|not available|unavailable|not exist|not supported)`)
)

// The shell's exit codes for a program that it cannot start.
const (
	notExecutable = 126
	notFound      = 127
)

// explain says why an attempt failed. If no other attempt is worth making, the error wraps
// ErrUsageLimit or ErrUnavailable.
func (s *session) explain(e failedAttempt) error {
	var refused refusal
	if errors.As(e.invalid, &refused) {
		e.output = append(e.output, string(refused))
	}
	for _, pattern := range s.BlockOn {
		if pattern == "" {
			continue
		}
		if line, ok := lastMatch(e.output, matcher(pattern)); ok {
			return fmt.Errorf("%w: %s", ErrUsageLimit, line)
		}
	}
	// An answer may well discuss rate limits, so the usual words count only when the CLI failed.
	if e.code == 0 && refused == "" {
		return e.invalid
	}
	if line, ok := lastMatch(e.output, usageLimit().MatchString); ok {
		return fmt.Errorf("%w: %s", ErrUsageLimit, line)
	}
	if line, ok := lastMatch(e.output, noSuchModel().MatchString); ok {
		return fmt.Errorf("%w: %s", ErrUnavailable, line)
	}
	last, printed := lastMatch(e.output, func(string) bool { return true })
	switch {
	case e.timeout != nil:
		return e.timeout
	case refused != "":
		return errors.New(last)
	case e.code == notFound || e.code == notExecutable:
		return fmt.Errorf("%w: exit code %d: %s", ErrUnavailable, e.code, last)
	case printed:
		return fmt.Errorf("exit code %d (%s): %w", e.code, last, e.invalid)
	}
	return fmt.Errorf("exit code %d: %w", e.code, e.invalid)
}

// matcher takes a pattern both as plain text and, if it is one, as a regular expression.
func matcher(pattern string) func(string) bool {
	literal := regexp.QuoteMeta(pattern)
	either, err := regexp.Compile("(?i)" + literal + "|" + pattern)
	if err != nil {
		return func(line string) bool { return strings.Contains(strings.ToLower(line), strings.ToLower(pattern)) }
	}
	return either.MatchString
}

func lastMatch(lines []string, matches func(string) bool) (string, bool) {
	for _, line := range slices.Backward(lines) {
		if matches(line) {
			return text.Clip(line, 300), true
		}
	}
	return "", false
}

// reviewerOutput returns the lines that the latest attempt printed. Some CLIs echo the prompt, whose
// diff may hold any words, so its lines are left out.
func reviewerOutput(job *Job, prompt []byte) []string {
	echoed := map[string]bool{"": true}
	for _, line := range text.Lines(prompt) {
		echoed[strings.TrimSpace(line)] = true
	}
	var lines []string
	for _, name := range []string{stdoutFile, stderrFile} {
		printed, _ := readBounded(filepath.Join(job.logDir(), name))
		for _, line := range text.Lines(printed) {
			line = strings.TrimSpace(line)
			if !echoed[line] {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
