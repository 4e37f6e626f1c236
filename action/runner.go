package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// runner speaks the protocol of GitHub's Actions runner. Nothing that is passed to it can issue
// a command or set an output of its own.
type runner struct {
	getenv func(string) string
	log    io.Writer
}

// GetInput returns an input, which action.yml passes with underscores for its hyphens: a POSIX
// shell drops variables that have one.
func (r runner) GetInput(name string) string {
	return strings.TrimSpace(r.getenv(inputVariable(name)))
}

func inputVariable(name string) string {
	return "INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// SetOutput sets an output of the step.
func (r runner) SetOutput(name, value string) error {
	if !strings.ContainsAny(value, "\r\n") && !strings.Contains(value, "<<") {
		return r.appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
	}
	// A value could end a delimiter that was known beforehand.
	return r.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, rand.Text(), value))
}

// AddStepSummary adds Markdown to the job's summary page.
func (r runner) AddStepSummary(markdown string) error {
	return r.appendTo("GITHUB_STEP_SUMMARY", markdown+"\n")
}

// appendTo does nothing outside a runner, where the variable is not set.
func (r runner) appendTo(variable, content string) error {
	path := r.getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("write to %s: %w", variable, err)
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// compilerPlace is the end of a place as compilers print it. The matchers that actions/setup-go and
// its kin add to a job make an annotation of each such line, which would double our own.
var compilerPlace = lazy.Regexp(`(\.go|:\d+:\d+): `)

// Info writes lines to the log.
func (r runner) Info(lines string) {
	for _, line := range text.Lines([]byte(lines)) {
		_, _ = fmt.Fprintln(r.log, compilerPlace().ReplaceAllString(text.LogLine(line), "$1 | "))
	}
}

type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNotice  level = "notice"
)

// property is a name and a value of an annotation, such as its file.
type property struct{ name, value string }

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotate shows a message on the run's page and, if it has a file, beside that file's diff.
func (r runner) Annotate(l level, message string, properties ...property) {
	var pairs []string
	for _, p := range properties {
		pairs = append(pairs, p.name+"="+propertyEscaper.Replace(text.LogLine(p.value)))
	}
	lines := text.Lines([]byte(text.Clip(message, 4000)))
	for i := range lines {
		lines[i] = text.LogLine(lines[i])
	}
	command := strings.TrimSpace(string(l) + " " + strings.Join(pairs, ","))
	_, _ = fmt.Fprintf(r.log, "::%s::%s\n", command, messageEscaper.Replace(strings.Join(lines, "\n")))
}
