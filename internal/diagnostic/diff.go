package diagnostic

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

var hunkHeader = lazy.Regexp(`^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

func looksLikeDiff(data []byte) bool {
	head := data[:min(len(data), text.SniffLength)]
	startsWithCommand := bytes.HasPrefix(head, []byte("diff "))
	// "--- FAIL" is how go test reports a failure.
	startsWithHeader := bytes.HasPrefix(head, []byte("--- ")) && !bytes.HasPrefix(head, []byte("--- FAIL"))
	holdsHunk := bytes.Contains(head, []byte("\n+++ ")) && bytes.Contains(head, []byte("\n@@ -"))
	return startsWithCommand || startsWithHeader || holdsHunk
}

// parseDiff reads a unified diff from the files as they are to what a tool would make of them.
// Each run of changed lines becomes a finding with a suggestion.
func parseDiff(data []byte) ([]*Run, error) {
	run := &Run{}
	lines := text.Lines(data)
	var unread []string
	path := ""
	// inHeader is true from a file's first header line until a hunk, or a line that stands for one.
	inHeader := false
	for i := 0; i < len(lines) && run.Failure == nil; i++ {
		line := lines[i]
		header := hunkHeader().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			path = diffPath(line[len("--- "):], lines[i+1][len("+++ "):])
			inHeader = true
			i++
		case header != nil && path != "":
			h := hunk{run: run, path: path, line: number(header[1]), old: hunkCount(header[2]), new: hunkCount(header[3])}
			i += h.read(lines[i+1:])
			inHeader = false
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "@@"):
			inHeader = true
		case inHeader && strings.HasPrefix(line, "index "):
		case !run.Empty() && strings.HasPrefix(line, "would reformat "): // Black's word for the diff that it has printed
		case strings.HasPrefix(line, "new mode "), strings.HasPrefix(line, "rename to "), strings.HasPrefix(line, "Binary files "):
			inHeader = false
			unread = append(unread, line)
		case strings.TrimSpace(line) != "":
			unread = append(unread, line)
		}
	}
	if inHeader && run.Failure == nil {
		run.Failure = fmt.Errorf("%w: the diff ends in a header", errCutOff)
	}
	run.noteUnread(unread)
	return []*Run{run}, nil
}

func hunkCount(s string) int {
	if s == "" {
		return 1
	}
	return number(s)
}

// diffPath finds the file behind the names of its two versions.
func diffPath(oldHeader, newHeader string) string {
	name := func(header string) string {
		header, _, _ = strings.Cut(header, "\t")
		header = strings.TrimRight(header, " ")
		if unquoted, err := strconv.Unquote(header); err == nil {
			return unquoted
		}
		return header
	}
	old, now := name(oldHeader), name(newHeader)
	oldPrefix, oldRest, _ := strings.Cut(old, "/")
	newPrefix, newRest, _ := strings.Cut(now, "/")
	switch {
	case old == "/dev/null":
		return strings.TrimPrefix(now, "b/")
	case now == "/dev/null" || oldPrefix == "a" && newPrefix == "b":
		return strings.TrimPrefix(old, "a/")
	case oldPrefix != newPrefix && oldRest == newRest && oldRest != "":
		return oldRest
	case old == now+".orig":
		return now
	}
	return old
}

// hunk reads the body of one hunk.
type hunk struct {
	run  *Run
	path string
	// line is the number of the next old line; old and new count the lines still to come.
	line, old, new int
	removed, added []string
	// above is the line before the present run of changes, if the hunk shows it.
	above *string
}

// read returns how many lines the hunk took.
func (h *hunk) read(lines []string) (taken int) {
	// A hunk that only inserts gives the number of the line before it.
	if h.old == 0 {
		h.line++
	}
	for ; (h.old > 0 || h.new > 0) && taken < len(lines); taken++ {
		// Editors strip the space that marks an empty line of context.
		mark, content := byte(' '), ""
		line := lines[taken]
		if line != "" {
			mark, content = line[0], line[1:]
		}
		switch {
		case mark == '\\': // "\ No newline at end of file"
		case mark == '-' && h.old > 0:
			h.removed = append(h.removed, content)
			h.old--
			h.line++
		case mark == '+' && h.new > 0:
			h.added = append(h.added, content)
			h.new--
		case mark == ' ' && h.old > 0 && h.new > 0:
			h.flush()
			h.above = &content
			h.old--
			h.new--
			h.line++
		default:
			h.run.Failure = fmt.Errorf("read as diff: a hunk of %s does not have the lines that its header counts", h.path)
			return taken
		}
	}
	if h.old > 0 || h.new > 0 {
		h.run.Failure = fmt.Errorf("%w: a hunk of %s ends early", errCutOff, h.path)
		return taken
	}
	h.flush()
	return taken
}

// flush reports the present run of changes. An insertion is reported on the line above it.
func (h *hunk) flush() {
	if h.removed == nil && h.added == nil {
		return
	}
	first := h.line - len(h.removed)
	fix := replaceLines(first, len(h.removed), h.added)
	fix.expect = new(joinLines(h.removed))
	d := diagnostic{
		path: h.path, at: lineSpan(first, 0, h.line-1, 0, characters), level: "warning", message: "Suggested change",
		subject: "- " + *fix.expect + "+ " + fix.text, fix: []edit{fix},
	}
	if h.removed == nil {
		d.at = lineSpan(max(first-1, 1), 0, 0, 0, characters)
		if h.above != nil {
			d.subject = *h.above + "\n" + d.subject
		}
	}
	h.run.add(d)
	h.removed, h.added = nil, nil
}
