package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Status is how a rule fared.
type Status string

// The statuses, best first. Only the first two pass.
const (
	NotApplicable Status = "not-applicable"
	OK            Status = "ok"
	Unverifiable  Status = "unverifiable"
	Violation     Status = "violation"
)

func worse(a, b Status) Status {
	order := []Status{NotApplicable, OK, Unverifiable, Violation}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Report is the outcome of Check.
type Report struct {
	Session string       `json:"session_id"`
	Task    string       `json:"task_id,omitempty"`
	OK      bool         `json:"ok"`
	Status  Status       `json:"status"`
	Rules   []RuleReport `json:"rules"`
	Damaged []Damage     `json:"damaged,omitempty"`
}

// RuleReport is how one rule fared: as its worst problem, if it has any.
type RuleReport struct {
	Rule     string    `json:"rule"`
	Status   Status    `json:"status"`
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is one place where a rule is broken, or cannot be shown to hold.
type Problem struct {
	Status Status `json:"status"`
	Task   string `json:"task_id,omitempty"`
	// Events starts with the one at fault. Any others are those that it is measured against.
	Events []string `json:"events"`
	Detail string   `json:"detail"`
}

// rules lists each rule's name and its check, which makes one pass over the events.
var rules = []struct {
	name  string
	check func(*inquiry)
}{
	{"escalation", checkEscalation},
	{"critic", checkCritics},
	{"tester", checkTesters},
	{"delegation", checkDelegation},
}

// inquiry is one rule being checked.
type inquiry struct {
	*History
	policy     *Policy
	turns      *turns
	dispatcher *dispatchers
	// onlyTask is empty for all tasks.
	onlyTask string
	report   RuleReport
}

// examine notes that the rule applies to an event.
func (q *inquiry) examine(e *Event) {
	if q.concerns(e, q.onlyTask) {
		q.report.Status = worse(q.report.Status, OK)
	}
}

// flag notes a problem with an event.
func (q *inquiry) flag(status Status, detail string, e *Event, against ...*Event) {
	if !q.concerns(e, q.onlyTask) {
		return
	}
	ids := []string{e.ID}
	for _, other := range against {
		ids = append(ids, other.ID)
	}
	q.add(Problem{Status: status, Task: e.Task, Events: ids, Detail: detail})
}

func (q *inquiry) add(p Problem) {
	if p.Events == nil {
		p.Events = []string{}
	}
	q.report.Status = worse(q.report.Status, p.Status)
	q.report.Problems = append(q.report.Problems, p)
}

// Check holds the history to a policy. An empty task is all tasks, and an empty rule all rules.
func (h *History) Check(policy *Policy, task, rule string) (*Report, error) {
	task, err := h.task(task)
	if err != nil {
		return nil, err
	}
	r := &Report{Session: h.Session, Task: task, Status: NotApplicable, Damaged: h.Damaged}
	ts := h.turns()
	dispatcher := newDispatchers(h, policy, ts)
	hasTask := task == "" || slices.ContainsFunc(h.events, func(e *Event) bool { return h.concerns(e, task) })
	for _, candidate := range rules {
		if rule != "" && rule != candidate.name {
			continue
		}
		q := &inquiry{History: h, policy: policy, turns: ts, dispatcher: dispatcher, onlyTask: task}
		q.report = RuleReport{Rule: candidate.name, Status: NotApplicable}
		candidate.check(q)
		if len(h.Damaged) > 0 {
			q.add(Problem{Status: Unverifiable, Detail: "the log is damaged: " + listDamage(h.Damaged)})
		}
		if !hasTask {
			q.add(Problem{Status: Unverifiable, Task: task, Detail: fmt.Sprintf("no event is about the task %q", task)})
		}
		r.Rules = append(r.Rules, q.report)
		r.Status = worse(r.Status, q.report.Status)
	}
	if r.Rules == nil {
		return nil, fmt.Errorf("unknown rule %q: choose escalation, critic, tester or delegation", rule)
	}
	r.OK = r.Status == OK || r.Status == NotApplicable
	return r, nil
}

func listDamage(damaged []Damage) string {
	places := make([]string, len(damaged))
	for i, d := range damaged {
		places[i] = d.String()
	}
	return text.List(places, 5)
}

// Result gives the report as a check's result on the current commit. A violation is a finding, and
// what is unverifiable makes the result INCOMPLETE.
func (r *Report) Result(ctx context.Context, pass check.Pass) *verdict.Result {
	result := check.Run(ctx, pass, []check.Check{{Name: "dispatch", Untuned: true, Run: r.outcome}})
	result.Base = "" // a log is compared with nothing
	result.Head = git.From(pass.Change.Git).Head
	return result
}

func (r *Report) outcome(context.Context, *check.Pass) (check.Outcome, error) {
	outcome := check.Outcome{Partial: r.Task != "" || len(r.Rules) < len(rules)}
	if r.Status == NotApplicable {
		outcome.Skipped = "no rule applies to the session " + r.Session
	}
	var doubts []string
	for _, rule := range r.Rules {
		for _, p := range rule.Problems {
			title := p.Detail
			if len(p.Events) > 0 {
				title = p.Events[0] + ": " + p.Detail
			}
			if p.Status == Unverifiable {
				doubts = append(doubts, rule.Rule+": "+title)
				continue
			}
			f := finding.Finding{Rule: rule.Rule, Severity: finding.Critical, Title: title}
			if len(p.Events) > 0 {
				f.Body = fmt.Sprintf("Task: %s\nEvents: %s", p.Task, strings.Join(p.Events, ", "))
			}
			outcome.Head = append(outcome.Head, f)
		}
	}
	const shown = 20
	if len(doubts) > shown {
		doubts = append(doubts[:shown], fmt.Sprintf("and %d more", len(doubts)-shown))
	}
	if doubts != nil {
		return outcome, errors.New(strings.Join(doubts, "\n"))
	}
	return outcome, nil
}
