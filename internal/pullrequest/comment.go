package pullrequest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/text/markdown"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
)

const (
	reviewText  = "Gatepost found something in this push. Its summary comment has the verdict."
	retiredText = "<sub>Gatepost has replaced this comment with another one.</sub>"
	forkLabel   = "reported by the fork"
	// sectionBudget is the bytes that each optional part of a thread's comment may take. With the
	// title and the marker, four of them stay well inside GitHub's limit.
	sectionBudget = 5000
)

var (
	severityIcons = map[finding.Severity]string{finding.Critical: "🔴", finding.Major: "🟠", finding.Minor: "🟡", finding.Trivial: "⚪"}
	bannerLine    = lazy.Regexp(`^(✅ Addressed|☑️ Closed|🚫 Dismissed|↩️ Back) [^\n]*\n*`)
	badge         = lazy.Regexp(`(?m)^[🔴🟠🟡⚪] \*\*[a-z ]+\*\* · `)
	folders       = lazy.Regexp("[^\\s\"'`(]*/")
	oldHint       = lazy.Regexp("( · cannot be dismissed| · to \\w+, reply `/gatepost [\\w ]+`)?</sub>$")
	commitID      = lazy.Regexp(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)
)

// IsCommit reports whether id is a full commit id.
func IsCommit(id string) bool { return commitID().MatchString(id) }

func short(commit string) string { return markdown.Text(commit[:min(len(commit), 7)]) }

// person names someone without notifying them.
func person(login string) string { return "**" + markdown.Text(login) + "**" }

func ruleName(f *finding.Finding) string {
	return markdown.Code(strings.Trim(f.Source+"/"+f.Rule, "/"))
}

// grade is the badge of a finding that still counts.
func grade(f *finding.Finding) string {
	label := markdown.Text(string(f.Severity))
	if f.Kind != finding.Defect {
		label += " advisory"
	}
	return severityIcons[f.Severity] + " **" + label + "**"
}

// threadText is what an existing thread's first comment should say. A finding that this run did
// not see keeps its words, which only the comment holds in full.
func threadText(e *entry, t *thread, takesSuggestion bool) string {
	words := bannerLine().ReplaceAllString(t.text, "")
	if e.Found || len(words) > 8*sectionBudget {
		words = findingText(e, takesSuggestion)
	} else {
		words = withBadge(e, badge().ReplaceAllString(words, ""))
		words = oldHint().ReplaceAllLiteralString(words, hint(e)+"</sub>")
	}
	return strings.TrimSpace(banner(e) + "\n\n" + words)
}

func withBadge(e *entry, words string) string {
	if e.closed() {
		return words
	}
	return grade(&e.Finding) + " · " + words
}

// readsAlike compares two texts of a thread, but for white space and the folders in paths.
func readsAlike(a, b string) bool {
	essence := func(text string) []string {
		// Threads that were closed with their badge on are not worth an edit each.
		if bannerLine().MatchString(text) {
			text = badge().ReplaceAllString(text, "")
		}
		return strings.Fields(folders().ReplaceAllString(text, ""))
	}
	return slices.Equal(essence(a), essence(b))
}

func banner(e *entry) string {
	switch {
	case e.Status == finding.Dismissed && e.Decision != nil:
		return fmt.Sprintf("🚫 Dismissed by %s: %s", person(e.Decision.By), markdown.Prose(e.Decision.Reason))
	case e.OverLimit:
		return fmt.Sprintf("↩️ Back in commit %s, and it counts. This thread reopens when `max-comments` leaves room.", short(e.OpenedIn))
	case e.Closure == nil:
		return ""
	case e.Closure.Reason != "":
		return fmt.Sprintf("☑️ Closed in commit %s: %s", short(e.Closure.Head), markdown.Text(e.Closure.Reason))
	default:
		return "✅ Addressed in commit " + short(e.Closure.Head)
	}
}

// findingText describes a finding. takesSuggestion means that the comment stands on exactly its lines.
func findingText(e *entry, takesSuggestion bool) string {
	parts := []string{withBadge(e, markdown.Prose(e.Title))}
	add := func(part string) {
		if part != "" && len(part) <= sectionBudget {
			parts = append(parts, part)
		}
	}
	add(realPlace(e))
	add(fit(e.Body, func(body string) string {
		part := e.Finding
		part.Body = body
		return report.MarkdownBody(&part)
	}))
	var details []string
	for _, evidence := range clipAll(e.Evidence, 3, 500) {
		details = append(details, "- "+evidence)
	}
	if len(e.AlsoApplies) > 0 {
		details = append(details, "- Also at "+text.List(e.AlsoApplies, 10))
	}
	add(fit(strings.Join(details, "\n"), markdown.Paragraphs))
	// Only our own check draws: Mermaid can hold links and HTML.
	if e.Diagram != "" && e.Source == "cycles" && !e.Reported {
		add(markdown.Fence("mermaid", e.Diagram))
	}
	add(suggestion(&e.Finding, takesSuggestion))

	footer := []string{markdown.Link(ruleName(&e.Finding), e.URL)}
	if e.Reported {
		footer = append(footer, forkLabel)
	}
	return strings.Join(append(parts, "<sub>"+strings.Join(footer, " · ")+hint(e)+"</sub>"), "\n\n")
}

// realPlace names the place of a finding whose thread stands elsewhere.
func realPlace(e *entry) string {
	where := markdown.Code(location(&e.Finding))
	switch {
	case !e.Anchored:
		return ""
	case e.Anchor.File != "":
		return "This is in " + where + ", which the pull request does not touch. The change here is the likely cause."
	default:
		return "This is in " + where + "."
	}
}

// hint ends a comment's last line with what a reader can do next.
func hint(e *entry) string {
	switch {
	case e.Status == finding.Dismissed:
		return " · to undo, reply `/gatepost reopen`"
	case e.closed():
		return ""
	case bool(e.Unwaivable):
		return " · cannot be dismissed"
	default:
		return " · to overrule, reply `/gatepost dismiss REASON`"
	}
}

// suggestion offers a one-click fix only where the click would replace exactly the finding's lines.
func suggestion(f *finding.Finding, takesSuggestion bool) string {
	if f.Suggestion == nil {
		return ""
	}
	lines := strings.ToValidUTF8(strings.ReplaceAll(*f.Suggestion, "\r\n", "\n"), "\x00")
	if takesSuggestion && markdown.Exact(lines) {
		return markdown.Fence("suggestion", lines)
	}
	if lines == "" {
		return "Suggested: delete it."
	}
	return "Suggested:\n\n" + markdown.Fence("", lines)
}

// fit renders as much of s as stays within sectionBudget, and says how much it left out.
func fit(s string, render func(string) string) string {
	characters := []rune(s)
	for keep := min(len(characters), sectionBudget); ; keep /= 2 {
		out := render(string(characters[:keep]))
		if keep < len(characters) {
			out += fmt.Sprintf("\n\n… (%s left out)", text.Count(len(characters)-keep, "character"))
		}
		if len(out) <= sectionBudget {
			return out
		}
	}
}

func answerText(r refusal) string {
	return fmt.Sprintf("Nothing changed, %s: %s.", person(r.By), r.why)
}
