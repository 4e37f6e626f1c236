package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/report/html"
)

// Timeline gives the session's events for the HTML report, each with what the rules found in it.
func (h *History) Timeline(report *Report) *html.Timeline {
	t := &html.Timeline{Session: h.Session}
	flags := map[string][]html.Flag{}
	for _, rule := range report.Rules {
		t.Rules = append(t.Rules, html.Flag{Rule: rule.Rule, Status: string(rule.Status)})
		for _, p := range rule.Problems {
			if len(p.Events) > 0 {
				flags[p.Events[0]] = append(flags[p.Events[0]], html.Flag{Rule: rule.Rule, Status: string(p.Status), Detail: p.Detail})
			}
		}
	}
	for _, d := range h.Damaged {
		t.Damaged = append(t.Damaged, d.String())
	}
	ts := h.turns()
	for _, e := range h.events {
		if !h.concerns(e, "") {
			continue
		}
		step := describe(e, ts)
		step.ID = e.ID
		step.At = e.Time
		step.Task = e.Task
		step.Flags = flags[e.ID]
		t.Steps = append(t.Steps, step)
	}
	return t
}

func describe(e *Event, ts *turns) html.Step {
	f := e.facts
	switch {
	case e.is(typeStart) && e.parent() != "":
		return html.Step{Title: "Session " + e.Session + " opened", Detail: "continues " + e.parent()}
	case e.is(typeStart):
		return html.Step{Title: "Session " + e.Session + " opened"}
	case e.is(typeDispatch):
		t := ts.byID[e.ID]
		turn := cmp.Or(f.Job, fmt.Sprint("round ", t.round))
		return html.Step{Tone: html.Active, Title: e.role() + " dispatched", Detail: join(turn, t.model(), string(f.Tier), f.Reason)}
	case e.is(typeResult):
		return html.Step{Title: e.role() + " finished", Detail: join(f.Job, f.RunStatus, f.Tokens.String())}
	case e.is(typeError):
		return html.Step{Tone: html.Doubtful, Title: strings.TrimSpace(e.role() + " error"), Detail: join(f.Job, f.Error, f.Tokens.String())}
	case e.is(typeReport) && f.AttestedBy != "":
		return html.Step{Tone: html.Doubtful, Title: e.role() + " handed in no file", Detail: "a person says that it found nothing"}
	case e.is(typeReport):
		return html.Step{Title: e.role() + " reported", Detail: join(countFindings(f), f.Artifact)}
	case e.is(typeTestRun):
		return html.Step{Title: "Tests ran"}
	case e.is(typeFinding):
		return html.Step{Title: "Finding", Detail: join(f.FoundBy, f.Title)}
	case e.is(typeOutcome):
		return html.Step{Tone: outcomeTone(f.Outcome), Title: "Gate: " + f.Outcome, Detail: join(f.Source, f.Verdict, countFindings(f), f.Reason)}
	case slices.Contains(answerTypes, e.Type):
		return html.Step{Tone: html.Active, Title: cmp.Or(e.Actor, "A person") + " answered", Detail: join(e.Type, f.Prompt)}
	}
	return html.Step{Title: e.Type}
}

func outcomeTone(outcome string) html.Tone {
	switch {
	case outcome == outcomeBlocked:
		return html.Bad
	case strings.HasPrefix(outcome, outcomePass):
		return html.Good
	}
	return html.Doubtful
}

func countFindings(f facts) string {
	if f.Findings == nil {
		return ""
	}
	return text.Count(*f.Findings, "finding")
}

func (u *tokenUsage) String() string {
	if u == nil || u.Input == nil || u.Output == nil {
		return ""
	}
	return fmt.Sprintf("%d tokens in, %d out", *u.Input, *u.Output)
}

func join(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return text.Clip(strings.Join(parts, " · "), 300)
}
