package toolrun

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Output is how a program ended.
type Output struct {
	Stdout, Stderr []byte
	Code           int
	checkout       *Checkout
}

// Both is standard output followed by standard error.
func (o Output) Both() []byte { return slices.Concat(o.Stdout, []byte("\n"), o.Stderr) }

// The most that an error shows of each stream.
const (
	shownLines = 20
	shownWidth = 400
)

// Unreadable is the error for a tool that failed and reported nothing that can be placed.
func (o Output) Unreadable() error {
	return o.Failure(fmt.Sprintf("exited with code %d and no findings that can be read", o.Code))
}

// Failure is an error that says what happened and shows the program's output beneath.
func (o Output) Failure(what string) error {
	message := []string{what}
	for _, stream := range [][]byte{o.Stderr, o.Stdout} {
		lines := slices.DeleteFunc(text.Lines(stream), func(line string) bool { return strings.TrimSpace(line) == "" })
		if extra := len(lines) - shownLines; extra > 1 {
			lines = slices.Replace(lines, shownLines/2, shownLines/2+extra, fmt.Sprintf("(%d more lines)", extra))
		}
		for _, line := range lines {
			message = append(message, text.Clip(o.checkout.Scrub(line), shownWidth))
		}
	}
	return errors.New(strings.Join(message, "\n"))
}

// Scrub makes the paths in a tool's message start at the root, so that it reads the same at every checkout.
func (s *Checkout) Scrub(message string) string {
	for _, root := range []string{s.Root, filepath.ToSlash(s.Root), s.Change.Root, filepath.ToSlash(s.Change.Root)} {
		if root != "" && strings.Contains(message, root) {
			message = strings.NewReplacer("\x00/", "", "\x00\\", "", "\x00", ".").Replace(mirror.Reroot(message, root, "\x00"))
		}
	}
	return message
}

// Locate turns a file's name as a tool printed it in dir into a path from the root. It reports
// false for a file outside the repository.
func (s *Checkout) Locate(dir, name string) (string, bool) {
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		name = filepath.Join(s.Path(dir), name)
	}
	if file, ok := mirror.Within(s.Root, name); ok {
		return file, true
	}
	return mirror.Within(s.Change.Root, name)
}

// Locator is what reading a tool's output takes of a Checkout.
type Locator interface {
	Locate(dir, name string) (string, bool)
	Scrub(message string) string
}

// Place puts a finding in the file that a tool named. One outside the repository has no place,
// and the file's name goes into its body.
func Place(checkout Locator, dir, name string, f finding.Finding) finding.Finding {
	if name == "" {
		return f
	}
	if file, inside := checkout.Locate(dir, name); inside {
		f.File = file
	} else {
		f.Body = strings.TrimSpace(fmt.Sprintf("in %s:%d\n%s", name, f.Line, f.Body))
		f.Line, f.Column = 0, 0
	}
	return f
}
