package pullrequest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/markdown"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// stepSummaryBudget stays under the mebibyte at which the runner drops a summary whole.
const stepSummaryBudget = 1_000_000

var verdictIcons = map[verdict.Verdict]string{
	verdict.Pass: "✅", verdict.Concerns: "🟡", verdict.Waived: "☑️", verdict.Incomplete: "⚠️", verdict.Fail: "❌",
}

// page is a summary to render.
type page struct {
	*state
	key     string
	pullURL string // empty outside a pull request
	advice  string
}

func (p page) render(budget int) string {
	judged := p.judge(nil)
	title := "Gatepost"
	if p.key != "" {
		title += " (" + markdown.Text(p.key) + ")"
	}
	top := fmt.Sprintf("### %s %s: %s\n\n", verdictIcons[judged.Verdict], title, judged.Verdict)
	if p.Head != "" {
		top += "At " + short(p.Head) + ": "
	}
	top += markdown.Text(headline(judged)) + "."
	if awaited := p.awaited(); len(awaited) > 0 {
		top += fmt.Sprintf(" The status waits for %s, which ran on an earlier commit. If that job is gone, name the rest in `expect`.",
			markdown.Text(text.List(awaited, 3)))
	}
	sections := append(p.findings(), p.suppressed(), p.unchecked(), p.decisions(), p.learnings(), p.notes())
	bottom := p.rounds() + p.help()
	return top + layOut(sections, budget-len(top)-len(bottom)) + bottom
}

func (p page) findings() []*section {
	fresh, old := &section{title: "New"}, &section{title: "Still open"}
	fixed, dismissed := &section{title: "Fixed"}, &section{title: "Dismissed"}
	for _, e := range byUrgency(p.Entries) {
		switch {
		case e.Status == finding.Dismissed:
			dismissed.add(p.line(e))
		case e.closed():
			fixed.add(p.line(e))
		case e.OpenedIn == p.Head:
			fresh.add(p.line(e))
		default:
			old.add(p.line(e))
		}
	}
	for _, s := range p.Sources {
		fresh.unlisted += s.Unlisted
	}
	return []*section{fresh, old, fixed, dismissed}
}

// line lists a finding. One without a thread shows its fingerprint, which commands need.
func (p page) line(e *entry) string {
	link := p.blobURL(e.Head, e.File, e.Line)
	if e.Comment != 0 {
		link = fmt.Sprintf("%s#discussion_r%d", p.pullURL, e.Comment)
	}
	parts := []string{"- " + grade(&e.Finding) + " " + place(&e.Finding, link) + markdown.Prose(e.Title), ruleName(&e.Finding)}
	if e.Reported {
		parts = append(parts, forkLabel)
	}
	if e.Comment == 0 && e.Status != finding.Resolved {
		parts = append(parts, markdown.Code(e.Fingerprint))
	}
	switch {
	case e.Decision != nil:
		parts = append(parts, fmt.Sprintf("%s by %s: %s", markdown.Text(string(e.Status)), person(e.Decision.By), markdown.Prose(e.Decision.Reason)))
	case e.Closure != nil && e.Closure.Reason != "":
		parts = append(parts, markdown.Text(e.Closure.Reason))
	case e.Closure != nil:
		parts = append(parts, "in "+short(e.Closure.Head))
	}
	line := strings.Join(parts, " · ")
	if e.Comment == 0 && e.Counts() && e.Body != "" {
		line += "<br>" + markdown.Prose(text.Clip(e.Body, 300))
	}
	return line
}

func place(f *finding.Finding, link string) string {
	if f.File == "" {
		return ""
	}
	where := f.File
	if f.Line > 0 {
		where += fmt.Sprint(":", f.Line)
	}
	return markdown.Link(markdown.Code(where), link) + " "
}

func (p page) blobURL(commit, file string, line int) string {
	i := strings.LastIndex(p.pullURL, "/pull/")
	if i < 0 || !IsCommit(commit) || slices.Contains(strings.Split(file, "/"), "..") {
		return ""
	}
	link := p.pullURL[:i] + "/blob/" + commit + "/" + (&url.URL{Path: "/" + file}).EscapedPath()[1:]
	if line > 0 {
		link += fmt.Sprint("#L", line)
	}
	return link
}

func (p page) suppressed() *section {
	s := &section{title: "Suppressed"}
	why := map[finding.Status]string{
		finding.Allowed: "`gatepost:allow`", finding.OutsideDiff: "outside the diff, not compared", finding.Suppressed: "set aside by its source",
	}
	// What the change itself allows comes first: that is what a reviewer has to see.
	for _, status := range []finding.Status{finding.Allowed, finding.OutsideDiff, finding.Suppressed} {
		for _, source := range p.current() {
			s.unlisted += source.Tally[status]
			for i := range source.Aside {
				f := &source.Aside[i]
				if f.Status != status {
					continue
				}
				line := fmt.Sprintf("- %s%s · %s · %s", place(f, p.blobURL(p.Head, f.File, f.Line)), markdown.Prose(f.Title), ruleName(f), why[status])
				if f.Reason != "" && status != finding.OutsideDiff {
					line += ": " + markdown.Prose(f.Reason)
				}
				s.add(line)
				s.unlisted--
			}
		}
	}
	return s
}

// current returns the sources that reported on the head.
func (p page) current() []source {
	return slices.DeleteFunc(slices.Clone(p.Sources), func(s source) bool { return s.Head != p.Head })
}

func (p page) unchecked() *section {
	s := &section{title: "Could not be checked"}
	for _, source := range p.current() {
		if source.Status != verdict.Failed {
			continue
		}
		line := "- " + markdown.Code(source.Name) + ": " + markdown.Prose(source.Reason)
		if source.Waived {
			line += " · waived for this commit"
		}
		s.add(line)
	}
	return s
}

func (p page) decisions() *section {
	s := &section{title: "Decisions"}
	for _, r := range slices.Backward(p.Rulings) {
		if r.Refused {
			continue
		}
		anchor, done := "#issuecomment-", map[verb]string{dismiss: "dismissed", reopen: "reopened", waive: "waived"}[r.Verb]
		if r.Inline {
			anchor = "#discussion_r"
		}
		line := "- " + person(r.By) + " " + markdown.Link(done, fmt.Sprint(p.pullURL, anchor, r.ID)) + " "
		if e := p.entry(r.Target); r.Verb == waive {
			line += "what was blocking then"
		} else if e != nil && e.File != "" {
			line += strings.TrimSpace(place(&e.Finding, ""))
		} else {
			line += markdown.Code(r.Target)
		}
		if r.Reason != "" {
			line += ": " + markdown.Prose(r.Reason)
		}
		s.add(line)
	}
	return s
}

// learnings turns each dismissal of a reviewer's finding into an entry for the learnings file.
func (p page) learnings() *section {
	s := &section{title: "Learnings", intro: "To keep reviewers from raising these again, add them to `.gatepost/learnings.md`."}
	for _, e := range byUrgency(p.Entries) {
		if e.Status != finding.Dismissed || e.Format == "" || e.Decision == nil {
			continue
		}
		scope, rule := "**", "Do not report: "+text.Printable(e.Title)
		if e.File != "" {
			scope = globEscaper.Replace(text.Printable(e.File))
		}
		s.add(markdown.Fence("markdown", fmt.Sprintf("## L-%.8s — %s\n- Scope: %s\n- Rule: %s\n- Why: %s\n- Origin: %s, dismissed by %s",
			e.Fingerprint, rule, scope, rule, e.Decision.Reason, p.pullURL, e.Decision.By)))
	}
	return s
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func (p page) notes() *section {
	s := &section{title: "Notes"}
	if p.advice != "" {
		s.add("- " + p.advice)
	}
	for _, source := range p.current() {
		if source.Reported {
			s.add("- " + markdown.Code(source.Name) + " is " + forkLabel + ", and was not run again.")
		}
		if n := source.Tally[finding.Preexisting]; n > 0 {
			s.add(fmt.Sprintf("- %s: %s already on the base, not counted.", markdown.Code(source.Name), text.Count(n, "finding")))
		}
	}
	for _, note := range p.Notes {
		s.add("- " + markdown.Prose(note))
	}
	return s
}

func (p page) rounds() string {
	if len(p.Rounds) == 0 {
		return ""
	}
	table := "\n\n| Round | Commit | Verdict | New | Fixed | Open |\n|--:|---|---|--:|--:|--:|"
	for _, r := range p.Rounds {
		table += fmt.Sprintf("\n| %d | %s | %s | %d | %d | %d |", r.N, short(r.Head), markdown.Text(string(r.Verdict)), r.New, r.Fixed, r.Open)
	}
	return table
}

func (p page) help() string {
	if p.pullURL == "" || p.judge(nil).Verdict == verdict.Pass {
		return ""
	}
	return "\n\n<sub>With write access: reply `/gatepost dismiss REASON` or `/gatepost reopen` in a thread, " +
		"or comment `/gatepost dismiss FINGERPRINT REASON` or `/gatepost waive REASON`.</sub>"
}
