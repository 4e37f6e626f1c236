package pullrequest

import (
	"fmt"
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
	awaited := p.awaited()
	if len(awaited) > 0 {
		top += fmt.Sprintf(" The status waits for %s, which ran on an earlier commit. If that job is gone, name the rest in `expect`.",
			markdown.Text(text.List(awaited, 3)))
	}
	rulings := p.sortRulings()
	lists := p.findings(rulings)
	sections := []*section{
		lists.blocking, p.unchecked(), lists.waived, lists.weakened, lists.notBlocking, p.decisions(rulings), p.suppressed(), p.notes(),
		lists.fixed, lists.dismissed, p.learnings(),
	}
	bottom := p.rounds() + p.help(judged.Verdict)
	return top + layOut(sections, budget-len(top)-len(bottom)) + bottom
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

// learnings turns each dismissal of a reviewer's finding into an entry for the learnings file.
func (p page) learnings() *section {
	s := &section{title: "Learnings", folded: true, intro: "To keep reviewers from raising these again, add them to `.gatepost/learnings.md`."}
	for _, e := range byUrgency(p.Entries) {
		if e.Status != finding.Dismissed || e.Format == "" || e.Decision == nil {
			continue
		}
		scope := "**"
		rule := "Do not report: " + text.Printable(e.Title)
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
		n := source.Tally[finding.Preexisting]
		if n > 0 {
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
	table := "\n| Round | Commit | Verdict | New | Fixed | Open |\n|--:|---|---|--:|--:|--:|"
	for _, r := range p.Rounds {
		table += fmt.Sprintf("\n| %d | %s | %s | %d | %d | %d |", r.N, short(r.Head), markdown.Text(string(r.Verdict)), r.New, r.Fixed, r.Open)
	}
	return fold("History", table)
}

func (p page) help(v verdict.Verdict) string {
	if p.pullURL == "" || v == verdict.Pass {
		return ""
	}
	return "\n\n<sub>With write access: reply `/gatepost dismiss REASON` or `/gatepost reopen` in a thread, " +
		"or comment `/gatepost dismiss FINGERPRINT REASON` or `/gatepost waive REASON`.</sub>"
}
