package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/markdown"
)

// Epic is the outcome of Cut: one piece of planned work. Milestone and Spec are Markdown.
type Epic struct {
	ID        string     `json:"epic"`
	Title     string     `json:"title"`
	Findings  []*Finding `json:"findings"`
	Milestone string     `json:"milestone"`
	Spec      string     `json:"spec"`
}

// Cut gives an epic every accepted finding that no other epic has. Repeating it prints the epic again.
func (p *Project) Cut(ctx context.Context, id, title string) (*Epic, error) {
	epic := &Epic{ID: strings.TrimSpace(id), Title: strings.TrimSpace(title)}
	if epic.ID == "" || epic.Title == "" {
		return nil, errors.New("--epic and --title cannot be blank")
	}
	err := p.update(ctx, func(h *history) (lines []line, err error) {
		epic.Findings = h.where(func(f *Finding) bool { return f.Status == Accepted && (f.Epic == "" || f.Epic == epic.ID) })
		if len(epic.Findings) == 0 {
			return nil, nothingAccepted.Refuse("no accepted finding is without an epic: accept some with `gatepost audit decide`")
		}
		sortBySeverity(epic.Findings)
		for _, f := range epic.Findings {
			if f.Epic == "" {
				l := f.statusLine(Accepted, p.now())
				l.Epic = epic.ID
				f.Epic = epic.ID
				lines = append(lines, l)
			}
		}
		epic.Milestone = epic.milestone()
		epic.Spec = epic.spec(h)
		return lines, nil
	})
	if err != nil {
		return nil, err
	}
	return epic, nil
}

func (e *Epic) milestone() string {
	var grades []string
	for _, severity := range evidence.Severities() {
		count := 0
		for _, f := range e.Findings {
			if f.Severity == severity {
				count++
			}
		}
		if count > 0 {
			grades = append(grades, fmt.Sprintf("%d %s", count, severity))
		}
	}
	return fmt.Sprintf("## %s\n\n- id: %s\n- status: planned\n- goal: fix %s from the audit (%s)\n",
		markdown.Text(e.Title), markdown.Code(e.ID), text.Count(len(e.Findings), "accepted finding"), strings.Join(grades, ", "))
}

// spec lists the scenarios of merged findings too: they show the same fault from another side.
func (e *Epic) spec(h *history) string {
	merged := map[*Finding][]*Finding{}
	for _, f := range h.findings {
		if f.Status == Merged {
			survivor := h.survivor(f, nil)
			merged[survivor] = append(merged[survivor], f)
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# Spec of %s: %s\n\n## Acceptance criteria\n", markdown.Code(e.ID), markdown.Text(e.Title))
	for i, f := range e.Findings {
		fmt.Fprintf(&b, "\n### %d. %s\n\n%s, %s, %s, finding %s\n\n",
			i+1, markdown.Prose(f.Summary), markdown.Code(f.File), f.Severity, f.Axis, markdown.Code(f.Fingerprint))
		for _, same := range append([]*Finding{f}, merged[f]...) {
			fmt.Fprintf(&b, "- [ ] **Given:** %s\n  - **Must happen:** %s\n  - **Happens today:** %s\n",
				markdown.Prose(same.Scenario.Inputs), markdown.Prose(same.Scenario.Expected), markdown.Prose(same.Scenario.Actual))
		}
		if f.Note != "" {
			fmt.Fprintf(&b, "\nNote: %s\n", markdown.Prose(f.Note))
		}
	}
	return b.String()
}

// Resolved is the outcome of Resolve. Its lists hold fingerprints.
type Resolved struct {
	Epic    string   `json:"epic"`
	Fixed   []string `json:"fixed"`
	Already []string `json:"already"`
}

// Resolve marks an epic's findings fixed. One that has come back since is no longer the epic's.
func (p *Project) Resolve(ctx context.Context, id string) (*Resolved, error) {
	resolved := &Resolved{Epic: strings.TrimSpace(id)}
	err := p.update(ctx, func(h *history) (lines []line, err error) {
		if !h.epics[resolved.Epic] {
			known := slices.Sorted(maps.Keys(h.epics))
			return nil, unknownEpic.Refuse("no epic %q was cut; those that were: [%s]", id, text.List(known, 10))
		}
		withStatus := func(status Status) []*Finding {
			return h.where(func(f *Finding) bool { return f.Epic == resolved.Epic && f.Status == status })
		}
		accepted := withStatus(Accepted)
		resolved.Fixed = fingerprints(accepted)
		resolved.Already = fingerprints(withStatus(Fixed))
		for _, f := range accepted {
			l := f.statusLine(Fixed, p.now())
			l.Epic = resolved.Epic
			lines = append(lines, l)
		}
		return lines, nil
	})
	if err != nil {
		return nil, err
	}
	return resolved, nil
}
