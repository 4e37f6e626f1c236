package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/markdown"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Markdown writes the whole result as GitHub Flavored Markdown: the verdict, the checks, each
// finding, and what was set aside. Other people's text in it stays text.
func Markdown(w io.Writer, r *verdict.Result) error {
	d := document{bufio.NewWriter(w)}
	d.block("# Gatepost: %s", markdown.Text(string(r.Verdict)))
	d.block("%s", markdown.Text(tally(r)))
	d.checks(r.Checks)
	for _, note := range r.Notes {
		d.block("> %s", markdown.Prose(note))
	}
	for _, blocking := range []bool{true, false} {
		heading := map[bool]string{true: "Blocking", false: "Not blocking"}[blocking]
		for i := range r.Findings {
			if f := &r.Findings[i]; f.Blocks(r.FailOn) == blocking {
				d.heading(&heading)
				d.finding(f)
			}
		}
	}
	d.aside("Outside the diff, not compared", r.Suppressed, true)
	d.aside("Suppressed", r.Suppressed, false)
	return d.Flush()
}

// document buffers its output and keeps the first write error for Flush.
type document struct{ *bufio.Writer }

func (d document) line(format string, args ...any) { _, _ = fmt.Fprintf(d, format+"\n", args...) }

func (d document) block(format string, args ...any) { d.line(format+"\n", args...) }

// heading writes a section's title the first time that it is called with it.
func (d document) heading(title *string) {
	if *title != "" {
		d.block("## %s", *title)
		*title = ""
	}
}

func (d document) checks(checks []verdict.Check) {
	if len(checks) == 0 {
		return
	}
	d.line("| Check | Status | Reason |\n|---|---|---|")
	for _, c := range checks {
		first, _, _ := strings.Cut(c.Reason, "\n")
		d.line("| %s | %s | %s |", markdown.Text(c.Name), markdown.Text(string(c.Status)), markdown.Text(first))
	}
	d.line("")
	for _, c := range checks {
		if _, rest, more := strings.Cut(c.Reason, "\n"); more {
			d.block("%s:\n\n%s", markdown.Text(c.Name), markdown.Fence("", rest))
		}
	}
}

func (d document) finding(f *finding.Finding) {
	d.block("### %s", markdown.Prose(cmp.Or(f.Title, ruleID(f))))
	facts := []string{markdown.Text(fmt.Sprintf("%s %s", f.Severity, f.Kind)), markdown.Link(markdown.Code(ruleID(f)), f.URL), markdown.Code(f.Fingerprint)}
	if f.File != "" {
		facts = append([]string{markdown.Code(place(f))}, facts...)
	}
	if f.Status == finding.Waived {
		facts = append(facts, "waived: "+markdown.Text(f.Reason))
	}
	d.block("%s", strings.Join(facts, " · "))
	if excerpt := strings.TrimSpace(f.Excerpt); excerpt != "" && !f.Secret {
		d.block("%s", markdown.Fence("", text.Clip(excerpt, 2*excerptWidth)))
	}
	if f.Body != "" {
		d.block("%s", markdown.Paragraphs(f.Body))
	}
	if len(f.Evidence)+len(f.AlsoApplies) > 0 {
		for _, evidence := range f.Evidence {
			d.line("- %s", markdown.Prose(evidence))
		}
		for _, other := range f.AlsoApplies {
			d.line("- Also at %s", markdown.Code(other))
		}
		d.line("")
	}
	if f.Diagram != "" {
		d.block("%s", markdown.Fence("mermaid", f.Diagram))
	}
	if suggests(f) && *f.Suggestion == "" {
		d.block("Suggestion: delete it.")
	} else if suggests(f) {
		d.block("Suggestion:\n\n%s", markdown.Fence("", *f.Suggestion))
	}
}

// aside lists the suppressed findings that are outside the diff, or all the others.
func (d document) aside(title string, suppressed []finding.Finding, outsideDiff bool) {
	for i := range suppressed {
		f := &suppressed[i]
		if (f.Status == finding.OutsideDiff) != outsideDiff {
			continue
		}
		d.heading(&title)
		item := strings.TrimSpace(markdown.Code(place(f)) + " " + markdown.Prose(f.Title) + " " + markdown.Code(ruleID(f)))
		if !outsideDiff {
			item += " (" + markdown.Text(strings.TrimSuffix(string(f.Status)+": "+f.Reason, ": ")) + ")"
		}
		d.line("- %s", item)
	}
	if title == "" {
		d.line("")
	}
}

func place(f *finding.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}
