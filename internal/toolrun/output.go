package toolrun

import (
	"bytes"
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
		for _, line := range excerpt(stream) {
			message = append(message, text.Clip(o.checkout.Scrub(line), shownWidth))
		}
	}
	return errors.New(strings.Join(message, "\n"))
}

// excerpt returns the first and the last lines of a stream that are not blank. It never holds them
// all, since there may be a hundred million.
func excerpt(stream []byte) []string {
	var kept [][]byte
	total := 0
	for line := range bytes.Lines(stream) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		total++
		if len(kept) > shownLines {
			kept = slices.Delete(kept, shownLines/2, shownLines/2+1)
		}
		kept = append(kept, line)
	}
	lines := make([]string, len(kept))
	for i, line := range kept {
		// Paths are made shorter before a line is clipped to its width.
		lines[i] = strings.TrimRight(string(line[:min(len(line), 16*shownWidth)]), "\r\n")
	}
	if total > len(lines) {
		lines[shownLines/2] = fmt.Sprintf("(%d more lines)", total-shownLines)
	}
	return lines
}

// Scrub makes the paths in a tool's message start at the root, so that it reads the same at every checkout.
func (c *Checkout) Scrub(message string) string {
	for _, root := range []string{c.Root, filepath.ToSlash(c.Root), c.Change.Root, filepath.ToSlash(c.Change.Root)} {
		if root != "" && strings.Contains(message, root) {
			message = strings.NewReplacer("\x00/", "", "\x00\\", "", "\x00", ".").Replace(mirror.Reroot(message, root, "\x00"))
		}
	}
	return message
}

// Locate turns a file's name as a tool printed it in dir into a path from the root. It reports
// false for a file outside the repository.
func (c *Checkout) Locate(dir, name string) (string, bool) {
	name = filepath.FromSlash(name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.Path(dir), name)
	}
	if file, ok := mirror.Within(c.Root, name); ok {
		return file, true
	}
	return mirror.Within(c.Change.Root, name)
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
		f.Body = strings.TrimSpace(fmt.Sprintf("%s%s:%d\n%s", outside, name, f.Line, f.Body))
		f.Line = 0
		f.Column = 0
	}
	return f
}

// outside starts the body of a finding in a file outside the repository.
const outside = "in "

// Where names the file of a finding that has been through Place, be it in the repository or not.
func Where(f finding.Finding) string {
	first, _, _ := strings.Cut(f.Body, "\n")
	if place, ok := strings.CutPrefix(first, outside); ok && f.File == "" {
		return place
	}
	return f.File
}
