package pullrequest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/markdown"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
)

// findingLists are the sections of a summary that share its findings between them.
type findingLists struct{ blocking, waived, weakened, notBlocking, fixed, dismissed *section }

func (p page) findings(rulings sortedRulings) findingLists {
	lists := findingLists{
		blocking:    &section{title: "Blocking"},
		waived:      &section{title: "Waived"},
		weakened:    &section{title: "Weakens the checks", intro: "These do not block. A reviewer should agree with each."},
		notBlocking: &section{title: "Not blocking"},
		fixed:       &section{title: "Fixed", folded: true},
		dismissed:   &section{title: "Dismissed", folded: true},
	}
	for _, e := range byUrgency(p.Entries) {
		switch {
		case e.Status == finding.Dismissed:
			lists.dismissed.add(p.line(e, rulings))
		case e.Merged(): // the entry that took it in is listed
		case e.closed():
			lists.fixed.add(p.line(e, rulings))
		case e.Status == finding.Waived:
			lists.waived.add(p.line(e, rulings))
		case e.Blocks(p.FailOn):
			lists.blocking.add(p.line(e, rulings))
		case p.onlyReports(e):
			lists.weakened.add(p.line(e, rulings))
		default:
			lists.notBlocking.add(p.line(e, rulings))
		}
	}
	for _, s := range p.Sources {
		lists.blocking.unlisted += s.Blocking
		lists.notBlocking.unlisted += s.Unlisted - s.Blocking
	}
	return lists
}

// line lists a finding. One without a thread shows its fingerprint, which commands need, and its body.
func (p page) line(e *entry, rulings sortedRulings) string {
	link := p.blobURL(e.Head, e.File, e.Line)
	if e.Comment != 0 {
		link = p.commentURL(ref{ID: e.Comment, Inline: true})
	}
	lead := place(&e.Finding, link) + markdown.Prose(e.Title)
	if e.Status == finding.Open {
		lead = grade(&e.Finding) + " " + lead
	}
	parts := []string{"- " + lead, ruleName(&e.Finding)}
	if e.Reported {
		parts = append(parts, forkLabel)
	}
	if e.Comment == 0 && e.Status != finding.Resolved {
		parts = append(parts, markdown.Code(e.Fingerprint))
	}
	remark := p.remark(e, rulings)
	if remark != "" {
		parts = append(parts, remark)
	}
	line := strings.Join(parts, " · ")
	if e.Comment == 0 && e.Counts() && e.Body != "" {
		line += shortBody(e.Finding)
	}
	return line
}

// remark says what happened to a finding, unless the list of decisions does.
func (p page) remark(e *entry, rulings sortedRulings) string {
	switch {
	case e.Status == finding.Waived && e.Decision != nil && rulings.waivers[[2]string{e.Decision.By, e.Decision.Reason}]:
		return ""
	case e.Decision != nil:
		remark := fmt.Sprintf("%s by %s: %s", markdown.Text(string(e.Status)), person(e.Decision.By), markdown.Prose(e.Decision.Reason))
		if command, ok := rulings.inForce[e.Fingerprint]; ok {
			remark += " (" + markdown.Link("comment", p.commentURL(command)) + ")"
		}
		return remark
	case e.Closure != nil && e.Closure.Reason != "":
		return markdown.Text(e.Closure.Reason)
	case e.Closure != nil:
		return "in " + short(e.Closure.Head)
	case e.OpenedIn == p.Head && p.hasEarlierRound():
		return "**new**"
	default:
		return ""
	}
}

func (p page) hasEarlierRound() bool { return len(p.Rounds) > 0 && p.Rounds[0].Head != p.Head }

// shortBody is the start of a finding's body, as the rest of its list item.
func shortBody(f finding.Finding) string {
	f.Body = text.Clip(f.Body, 300)
	body := report.MarkdownBody(&f)
	if body == "" {
		return ""
	}
	if !strings.HasPrefix(body, "```") {
		return "<br>" + markdown.Prose(f.Body)
	}
	return strings.ReplaceAll("\n"+body, "\n", "\n  ")
}

// sortedRulings tells where each decision is shown, so that it is shown once.
type sortedRulings struct {
	// inForce holds, by fingerprint, the dismissal that a finding's own line shows.
	inForce map[string]ref
	// waivers holds the author and the reason of each waiver.
	waivers map[[2]string]bool
	// listed is the rest, latest first. They go under "Decisions".
	listed  []ruling
	entries map[string]*entry
}

func (p page) sortRulings() sortedRulings {
	sorted := sortedRulings{inForce: map[string]ref{}, waivers: map[[2]string]bool{}, entries: map[string]*entry{}}
	for i := range p.Entries {
		sorted.entries[p.Entries[i].Fingerprint] = &p.Entries[i]
	}
	for _, r := range slices.Backward(p.Rulings) {
		target := sorted.entries[r.Target]
		_, superseded := sorted.inForce[r.Target]
		switch {
		case r.Refused:
		case r.Verb == dismiss && target != nil && target.Status == finding.Dismissed && !superseded:
			sorted.inForce[r.Target] = r.ref
		case r.Verb == waive:
			sorted.waivers[[2]string{r.By, r.Reason}] = true
			sorted.listed = append(sorted.listed, r)
		default:
			sorted.listed = append(sorted.listed, r)
		}
	}
	return sorted
}

var pastTense = map[verb]string{dismiss: "dismissed", reopen: "reopened", waive: "waived"}

func (p page) decisions(rulings sortedRulings) *section {
	s := &section{title: "Decisions"}
	for _, r := range rulings.listed {
		line := "- " + person(r.By) + " " + markdown.Link(pastTense[r.Verb], p.commentURL(r.ref)) + " "
		target := rulings.entries[r.Target]
		switch {
		case r.Verb == waive:
			line += "what was blocking then"
		case target != nil && target.File != "":
			line += markdown.Code(location(&target.Finding))
		default:
			line += markdown.Code(r.Target)
		}
		if r.Reason != "" {
			line += ": " + markdown.Prose(r.Reason)
		}
		s.add(line)
	}
	return s
}

func location(f *finding.Finding) string {
	if f.Line > 0 {
		return fmt.Sprint(f.File, ":", f.Line)
	}
	return f.File
}

// place is a finding's location as a link, and a space after it.
func place(f *finding.Finding, link string) string {
	if f.File == "" {
		return ""
	}
	return markdown.Link(markdown.Code(location(f)), link) + " "
}

func (p page) commentURL(comment ref) string {
	if comment.Inline {
		return fmt.Sprint(p.pullURL, "#discussion_r", comment.ID)
	}
	return fmt.Sprint(p.pullURL, "#issuecomment-", comment.ID)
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
