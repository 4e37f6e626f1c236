package html

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// openAtFirst is how many findings a page may have and still show them unfolded.
const openAtFirst = 20

// view is a page as the layout needs it.
type view struct {
	*Page
	Summary string
	Facets  []facet
	// Counted and Aside are the result's two lists, worst first.
	Counted, Aside []card
	CoverageTally  string
	Dispatch       *timelineView

	Policy string
	Style  template.CSS
	Script template.JS
}

// facet is a property to filter by.
type facet struct {
	Name    string
	Choices []choice
}

type choice struct {
	Value string
	Count int
}

// card is one finding.
type card struct {
	*finding.Finding
	Place            string
	Blocking, Unfold bool
	Link             string
	Code             []codeLine
	// Fix is the suggestion, if there is one that may be shown.
	Fix      *string
	Withheld bool
}

func newView(p *Page) *view {
	r := p.Result
	secret := map[string]bool{}
	var severities, sources, statuses, covered []string
	for _, list := range [][]finding.Finding{r.Findings, r.Suppressed} {
		for i := range list {
			f := &list[i]
			secret[f.File] = secret[f.File] || f.Secret
			severities = append(severities, string(f.Severity))
			sources = append(sources, f.Source)
			statuses = append(statuses, string(f.Status))
		}
	}
	secrets := finding.FindSecrets(p.Lines, r.Findings, r.Suppressed)
	v := &view{Page: p, Summary: summary(r), Counted: p.cards(r.Findings, secret, secrets), Aside: p.cards(r.Suppressed, secret, secrets)}
	v.Dispatch = newTimelineView(p.Timeline)
	for i := range v.Counted {
		v.Counted[i].Unfold = len(v.Counted) <= openAtFirst
	}
	v.Facets = []facet{
		{"severity", tally(severities, "critical", "major", "minor", "trivial")},
		{"source", tally(sources)},
		{"status", tally(statuses, "open", "waived")},
	}
	for _, c := range p.Coverage {
		covered = append(covered, c.Status)
	}
	for _, c := range tally(covered) {
		v.CoverageTally += fmt.Sprintf(", %d %s", c.Count, c.Value)
	}
	v.CoverageTally = strings.TrimPrefix(v.CoverageTally, ", ")
	return v
}

// CoverageRows is written by hand: it has a row for every file, and the template is slow at that.
func (v *view) CoverageRows() template.HTML {
	var b strings.Builder
	escape := template.HTMLEscapeString
	for _, c := range v.Coverage {
		fmt.Fprintf(&b, "<tr><td><code>%s</code></td><td>%s</td><td>%s</td></tr>\n", escape(c.Subject), escape(c.Status), escape(c.Note))
	}
	return template.HTML(b.String())
}

// tally counts each value. Those named come first, and the rest follow by name.
func tally(values []string, first ...string) []choice {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	var choices []choice
	for _, value := range slices.Concat(first, slices.Sorted(maps.Keys(counts))) {
		if counts[value] > 0 {
			choices = append(choices, choice{value, counts[value]})
			counts[value] = 0
		}
	}
	return choices
}

func summary(r *verdict.Result) string {
	blocking := 0
	for i := range r.Findings {
		if r.Findings[i].Blocks(r.FailOn) {
			blocking++
		}
	}
	parts := []string{text.Count(blocking, "blocking finding")}
	rest := len(r.Findings) - blocking
	if r.Verdict == "" {
		parts[0] = text.Count(len(r.Findings), "open finding")
	} else if rest > 0 {
		parts = append(parts, fmt.Sprintf("%d not blocking", rest))
	}
	if len(r.Suppressed) > 0 {
		parts = append(parts, fmt.Sprintf("%d set aside", len(r.Suppressed)))
	}
	for _, c := range r.Checks {
		if c.Status == verdict.Failed {
			parts = append(parts, c.Name+" could not check")
		} else if c.Floor != "" && c.Floor != verdict.Pass {
			parts = append(parts, fmt.Sprintf("%s says %s", c.Name, c.Floor))
		}
	}
	return strings.Join(parts, " · ")
}

// cards shows no code from the files in secret, and blanks copies of the secrets in the others.
func (p *Page) cards(findings []finding.Finding, secret map[string]bool, secrets *finding.Secrets) []card {
	cards := make([]card, len(findings))
	for i := range findings {
		f := &findings[i]
		c := card{Finding: f, Place: text.Printable(f.File), Blocking: f.Blocks(p.Result.FailOn), Withheld: f.Line > 0 && secret[f.File]}
		if f.Line > 0 {
			c.Place += fmt.Sprintf(":%d", f.Line)
		}
		if strings.HasPrefix(f.URL, "https://") || strings.HasPrefix(f.URL, "http://") {
			c.Link = f.URL
		}
		if !secret[f.File] {
			c.Code = excerpt(f, p.Lines[f.File])
			for n := range c.Code {
				c.Code[n].Text = secrets.Redact(c.Code[n].Text)
			}
			c.Fix = f.Suggestion
		}
		cards[i] = c
	}
	weight := func(c card) int {
		if c.Blocking {
			return 10 + c.Severity.Rank()
		}
		return c.Severity.Rank()
	}
	slices.SortStableFunc(cards, func(a, b card) int { return cmp.Compare(weight(b), weight(a)) })
	return cards
}

// Deletes reports whether the suggestion is to delete the lines.
func (c card) Deletes() bool { return c.Fix != nil && *c.Fix == "" }
