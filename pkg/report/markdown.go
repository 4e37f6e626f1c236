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
	d.findings("Blocking", where(r.Findings, func(f *finding.Finding) bool { return f.Blocks(r.FailOn) }))
	d.findings("Not blocking", where(r.Findings, func(f *finding.Finding) bool { return !f.Blocks(r.FailOn) }))
	d.aside("Outside the diff, not compared", where(r.Suppressed, func(f *finding.Finding) bool { return f.Status == finding.OutsideDiff }))
	d.aside("Suppressed", where(r.Suppressed, func(f *finding.Finding) bool { return f.Status != finding.OutsideDiff }))
	return d.Flush()
}

// MarkdownBody renders a finding's Body. The rest of a compiler's message, and a tool's text that
// is laid out by indentation, go in a code block. Other text keeps its code spans, code blocks and bullets.
func MarkdownBody(f *finding.Finding) string {
	if strings.TrimSpace(f.Body) == "" {
		return ""
	}
	fromReviewer := f.Format != ""
	if !fromReviewer && (f.Source == "typecheck" || markdown.LaidOut(f.Body)) {
		return markdown.Fence("", strings.Trim(f.Body, "\r\n"))
	}
	return markdown.Paragraphs(f.Body)
}

func where(findings []finding.Finding, keep func(*finding.Finding) bool) []*finding.Finding {
	var kept []*finding.Finding
	for i := range findings {
		if keep(&findings[i]) {
			kept = append(kept, &findings[i])
		}
	}
	return kept
}

// document buffers its output and keeps the first write error for Flush.
type document struct{ *bufio.Writer }

func (d document) line(format string, args ...any) { _, _ = fmt.Fprintf(d, format+"\n", args...) }

func (d document) block(format string, args ...any) { d.line(format+"\n", args...) }

func (d document) findings(title string, findings []*finding.Finding) {
	if len(findings) > 0 {
		d.block("## %s", title)
	}
	for _, f := range findings {
		d.finding(f)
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
	excerpt := strings.TrimSpace(f.Excerpt)
	if excerpt != "" && !f.Secret {
		d.block("%s", markdown.Fence("", text.Clip(excerpt, 2*excerptWidth)))
	}
	if f.Body != "" {
		d.block("%s", MarkdownBody(f))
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

// aside lists suppressed findings, each with its reason unless the title gives that.
func (d document) aside(title string, suppressed []*finding.Finding) {
	if len(suppressed) == 0 {
		return
	}
	d.block("## %s", title)
	for _, f := range suppressed {
		item := strings.TrimSpace(markdown.Code(place(f)) + " " + markdown.Prose(f.Title) + " " + markdown.Code(ruleID(f)))
		if f.Status != finding.OutsideDiff {
			item += " (" + markdown.Text(strings.TrimSuffix(string(f.Status)+": "+f.Reason, ": ")) + ")"
		}
		d.line("- %s", item)
	}
	d.line("")
}

func place(f *finding.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}
