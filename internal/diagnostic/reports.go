// Package diagnostic turns what linters, compilers and reviewers write into findings.
//
// Each format has a parser, listed in formats.go, that turns a report into one Run for each tool
// in it. A Run keeps its diagnostics in the tool's own terms: its paths, its levels, and its way of
// counting columns. Run.Locate then makes them findings, with paths from the repository's root,
// columns in characters and fixes as suggestions. Parse needs only the bytes, Locate needs the
// repository, and Read does both.
//
// A JSON format with one record for each diagnostic is a layout, which is data (layouts.go). All
// plain text goes through one reader that knows several shapes (shapes.go).
//
// A report that is cut off or unreadable is an error or a Run with a Failure, never a clean one.
// Lines of text that gave no finding are kept, and Run.Overlooked says whether one of them matters.
package diagnostic

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// maxSize is the size of the largest report that is read.
const maxSize = 256 << 20

// errTooLarge is the error for a report over maxSize.
var errTooLarge = fmt.Errorf("the report is over the limit of %d MiB", maxSize>>20)

// Run is what one source said in one report.
type Run struct {
	// Source is the tool's name if the format always gives it, else the format's. It never
	// depends on the findings, so a clean report has the same one.
	Source string
	// Reviewer is set for a model reviewer's report.
	Reviewer finding.Format
	// Failure is set if the tool says that it failed or the report stops short. The findings
	// before that point are still there.
	Failure error
	// Unread is the first line of a report in a line format that has text but no finding. Only
	// the tool's exit code can tell whether that is a greeting or a crash.
	Unread string
	// Partial means that the tool passed over some code, so its silence resolves nothing.
	Partial bool

	Floor        verdict.Verdict
	Rules        []string
	Dispositions []verdict.Disposition
	Notes        []string
	// Saved is set if the run comes from one of our own results.
	Saved *Saved

	diagnostics []diagnostic
	// unreadLines are the lines of a line format that gave no finding.
	unreadLines []string
	// unknownLevel is the first level that grade does not know.
	unknownLevel string
}

// Saved is the comparison that a saved result judged.
type Saved struct {
	Base, Head string
	// Skipped says why the check had nothing to do, if so.
	Skipped string
}

// Empty reports whether the run holds no finding at all.
func (r *Run) Empty() bool { return len(r.diagnostics) == 0 }

// Parse reads a report in a format, or by its shape if format is empty. It returns at least one
// run or an error. An empty report is clean only in a named line format.
func Parse(data []byte, format string) ([]*Run, error) {
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	data = withoutBanner(text.Decode(data))
	empty := len(bytes.TrimSpace(data)) == 0
	switch {
	case text.IsBinary(data):
		return nil, errors.New("the report is not text: save it as UTF-8, or as UTF-16 with a byte order mark")
	case format == "" && empty:
		return nil, errors.New("the report is empty; that counts as clean only if a line format is named, as in text:FILE")
	case format == "":
		return parseByShape(data)
	}
	f, err := lookUp(format)
	if err != nil {
		return nil, err
	}
	if empty && !f.lines {
		return nil, fmt.Errorf("the report is empty, and a clean %s report is not", f.name)
	}
	return f.read(data)
}

// withoutBanner drops the lines with which npm and pnpm announce a script.
func withoutBanner(data []byte) []byte {
	for {
		line, rest, _ := bytes.Cut(bytes.TrimLeft(data, "\r\n"), []byte("\n"))
		if !bytes.HasPrefix(line, []byte("> ")) || len(bytes.TrimSpace(rest)) == 0 {
			return data
		}
		data = rest
	}
}
