package diagnostic

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Output is all that one tool reported, with repository paths.
type Output struct {
	// Findings have no Source yet. Suppressed holds those that the tool itself set aside.
	Findings, Suppressed []finding.Finding
	// Stops are the findings after which the tool gave up.
	Stops []Stop
	// Notes, Unread and Partial are as in Run.
	Notes   []string
	Unread  string
	Partial bool
	// Complaint is set, with Unread, if the text looks like a crash or finds fault with a file of
	// the repository. Then not even an exit code of 0 makes it a greeting.
	Complaint error
}

// Stop is a finding that kept a tool from checking its file, or with Everywhere any file.
type Stop struct {
	// Index is the finding's place in Output.Findings.
	Index      int
	Everywhere bool
}

// Read parses and locates the output of one tool. If the tool says that it failed, or a line that
// matters cannot be read, the error comes with whatever it did find.
func Read(ctx context.Context, data []byte, format string, origin Origin) (Output, error) {
	// Which tool wrote [] matters only to those who name a check after it.
	if format == "" && isEmptyList(bytes.TrimSpace(withoutBanner(text.Decode(data)))) {
		return Output{}, nil
	}
	runs, err := Parse(data, format)
	var out Output
	for _, run := range runs {
		located, locateErr := run.Locate(ctx, origin)
		err = errors.Join(err, run.Failure, locateErr)
		for i, f := range located {
			if f.Status != "" {
				out.Suppressed = append(out.Suppressed, f)
				continue
			}
			reach := run.diagnostics[i].stop
			if reach != goesOn {
				out.Stops = append(out.Stops, Stop{Index: len(out.Findings), Everywhere: reach == stopsAll})
			}
			out.Findings = append(out.Findings, f)
		}
		if run.Unread == "" {
			err = errors.Join(err, run.Overlooked(ctx, origin))
		} else {
			out.Complaint = overlooked(ctx, origin, run.unreadLines, complains)
		}
		out.Notes = append(out.Notes, run.Notes...)
		out.Unread = run.Unread
		out.Partial = out.Partial || run.Partial
	}
	return out, err
}

// ReadStreams is Read for a program that has just run. Plain text may be on either stream. Any
// other report is on standard output, and standard error must then have no crash in it, and no
// complaint about a file of the repository.
func ReadStreams(ctx context.Context, stdout, stderr []byte, format string, origin Origin) (Output, error) {
	if isPlainText(stdout, format) {
		return Read(ctx, slices.Concat(stdout, []byte("\n"), stderr), cmp.Or(format, "text"), origin)
	}
	out, err := Read(ctx, stdout, format, origin)
	if err != nil {
		return out, err
	}
	return out, overlooked(ctx, origin, plainText(stderr), complains)
}

// isPlainText reports whether a program's standard output is, or would be, read line by line.
func isPlainText(stdout []byte, format string) bool {
	data := bytes.TrimSpace(withoutBanner(text.Decode(stdout)))
	if format != "" {
		f, _ := lookUp(format)
		return f.plain || f.plainToo && !looksLikeJSON(data)
	}
	if len(data) == 0 || looksLikeJSON(data) {
		return len(data) == 0
	}
	name, _ := recognise(data)
	return name == "text"
}
