package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/code"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// excerptWidth is how many characters of a source line are shown.
const excerptWidth = 120

// Text writes the result for a terminal: each finding with its source line and a hint, then the
// verdict. When all is well that is one line.
func Text(w io.Writer, r *verdict.Result, color bool) error {
	t := terminal{bufio.NewWriter(w), color, &code.Cursor{}}
	for i := range r.Findings {
		t.finding(&r.Findings[i], r.FailOn)
	}
	t.outsideDiff(r.Suppressed)
	for _, c := range r.Checks {
		if c.Status == verdict.Failed {
			first, rest, _ := strings.Cut(c.Reason, "\n")
			t.printf("%s %s\n", t.paint(yellow, text.Printable(c.Name)+" could not check:"), text.Printable(first))
			t.indented(rest)
		}
	}
	for _, note := range r.Notes {
		t.printf("%s %s\n", t.paint(dim, "note:"), text.Printable(note))
	}
	t.printf("gatepost: %s (%s)\n", t.paint(verdictColor(r.Verdict), string(r.Verdict)), text.Printable(tally(r)))
	return t.Flush()
}

// The ANSI styles in use.
const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// terminal buffers its output and keeps the first write error for Flush.
type terminal struct {
	*bufio.Writer
	color  bool
	cursor *code.Cursor
}

// printf writes at most one line. A workflow's log is one of the places where it may end up.
func (t terminal) printf(format string, args ...any) {
	_, _ = t.WriteString(text.Defuse(fmt.Sprintf(format, args...)))
}

func (t terminal) paint(style, s string) string {
	if !t.color {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func (t terminal) indented(block string) {
	for _, line := range text.Lines([]byte(block)) {
		t.printf("    %s\n", text.Printable(line))
	}
}

func verdictColor(v verdict.Verdict) string {
	switch v {
	case verdict.Pass:
		return green
	case verdict.Fail:
		return red
	default:
		return yellow
	}
}

func (t terminal) headline(f *finding.Finding, style string) {
	place := cmp.Or(f.File, f.Source)
	if f.Line > 0 {
		place += fmt.Sprintf(":%d:%d", f.Line, max(f.Column, 1))
	}
	t.printf("%s %s %s\n", t.paint(bold, text.Printable(place)+":"), t.paint(style, text.Printable(f.Title)),
		t.paint(dim, "["+text.Printable(cmp.Or(f.Rule, f.Source))+"]"))
}

func (t terminal) finding(f *finding.Finding, failOn finding.Severity) {
	style := yellow
	if f.Blocks(failOn) {
		style = red
	}
	t.headline(f, style)
	if strings.TrimSpace(f.Excerpt) != "" {
		line, caret := t.excerpt(f.Excerpt, f.Column)
		t.printf("    %s\n", line)
		if f.Column > 0 {
			t.printf("    %s%s\n", caret, t.paint(style, "^"))
		}
	}
	t.indented(f.Body)
	if !f.Blocks(failOn) {
		t.printf("    %s\n", t.paint(dim, fmt.Sprintf("%s %s: does not block", f.Severity, f.Kind)))
	}
	advice := hint(f)
	if advice != "" {
		t.printf("    %s %s\n", t.paint(dim, "hint:"), text.Printable(advice))
	}
}

// excerpt returns the part of a line around a column, and the blanks that lead up to that column.
func (t terminal) excerpt(line string, column int) (shown, lead string) {
	// Only this much of a minified line is read.
	const reach = 5 * excerptWidth
	offset, _ := t.cursor.Offset(line, column)
	left := []rune(line[max(offset-reach, 0):offset])
	at := len(left)
	runes := append(left, []rune(line[offset:min(offset+reach, len(line))])...)
	before := []rune(strings.TrimLeft(string(runes[:at]), " \t"))
	keep := excerptWidth / 3
	if len(before) > keep && len(runes) > excerptWidth {
		before = append([]rune("…"), before[len(before)-keep:]...)
	}
	after := text.Clip(string(runes[at:]), max(excerptWidth-len(before), 2))
	if column == 0 {
		after = strings.TrimLeft(after, " \t")
	}
	prefix := text.Printable(string(before))
	return prefix + text.Printable(after), strings.Repeat(" ", len([]rune(prefix)))
}

func hint(f *finding.Finding) string {
	switch {
	case f.Hint != "":
		return f.Hint
	case f.Suggestion != nil && *f.Suggestion == "":
		return "delete it"
	case f.Suggestion != nil && !strings.Contains(*f.Suggestion, "\n"):
		return "write " + text.Clip(strings.TrimSpace(*f.Suggestion), excerptWidth)
	case bool(f.Unwaivable):
		return "fix it; this rule cannot be waived"
	case f.Line > 0 && f.Kind == finding.Defect:
		return "fix it, or explain it in a comment: gatepost:allow " + cmp.Or(f.Rule, f.Source) + " -- REASON"
	}
	return ""
}

// outsideDiff lists the first few findings that no base could be compared with.
func (t terminal) outsideDiff(suppressed []finding.Finding) {
	const shown = 20
	count := 0
	for i := range suppressed {
		f := &suppressed[i]
		if f.Status == finding.OutsideDiff {
			count++
			if count == 1 {
				t.printf("%s\n", t.paint(dim, "outside the diff, not compared:"))
			}
			if count <= shown {
				t.printf("  ")
				t.headline(f, dim)
			}
		}
	}
	if count > shown {
		t.printf("  and %d more; --format json lists them all\n", count-shown)
	}
}

// tally is the few words beside the verdict.
func tally(r *verdict.Result) string {
	var parts, ran, failed []string
	blocking := 0
	allowed := 0
	for i := range r.Findings {
		if r.Findings[i].Blocks(r.FailOn) {
			blocking++
		}
	}
	for i := range r.Suppressed {
		if r.Suppressed[i].Status == finding.Allowed {
			allowed++
		}
	}
	for _, c := range r.Checks {
		switch c.Status {
		case verdict.OK:
			ran = append(ran, c.Name)
		case verdict.Failed:
			failed = append(failed, c.Name)
		}
	}
	add := func(when bool, part string) {
		if when {
			parts = append(parts, part)
		}
	}
	add(blocking > 0, text.Count(blocking, "blocking finding"))
	add(len(r.Findings) > blocking, fmt.Sprintf("%d not blocking", len(r.Findings)-blocking))
	add(len(failed) > 0, "could not check "+strings.Join(failed, ", "))
	add(len(parts) == 0 && len(ran) > 0, strings.Join(ran, ", "))
	add(len(parts) == 0, "nothing to check")
	add(allowed > 0, fmt.Sprintf("%d allowed inline", allowed))
	return strings.Join(parts, "; ")
}
