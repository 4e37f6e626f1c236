package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	failuresToEscalate = 2
	failuresToStop     = 3
	graderRounds       = 2
)

// ladder follows one task through its rounds. A round starts with a dispatch, and each gate (that of
// `dispatch gate`, a review, an auditor) may score it once.
type ladder struct {
	*inquiry
	failures int
	// unanswered counts the failures since a person let the task go on.
	unanswered int
	// stop is the failure after which nothing may run, or nil.
	stop *Event

	// seen holds the kinds of role that have ever been dispatched, and fresh those since the last outcome.
	seen, fresh map[kind]bool
	// scoredBy holds the gates that have scored this round.
	scoredBy    map[string]bool
	roundFailed bool

	roles map[string]*climb
}

// climb is one role's dispatches on a task.
type climb struct {
	first *Event
	count int
	// previous is the tier of the last one.
	previous Tier
}

func checkEscalation(q *inquiry) {
	ladders := map[string]*ladder{}
	stopped := map[string]*ladder{}
	for _, e := range q.events {
		if slices.Contains(answerTypes, e.Type) && !q.dispatcher.isRole(fold(e.Actor)) {
			resume(stopped, e.Task)
		}
		if !e.is(typeDispatch) && !e.is(typeOutcome) && !e.is(typeTestRun) {
			continue
		}
		l := ladders[e.Task]
		if l == nil {
			l = &ladder{inquiry: q, seen: map[kind]bool{}, fresh: map[kind]bool{}, roles: map[string]*climb{}}
			ladders[e.Task] = l
		}
		l.step(e)
		if l.stop != nil {
			stopped[e.Task] = l
		}
	}
}

// resume takes a person's answer. One that names no task answers for all.
func resume(stopped map[string]*ladder, task string) {
	tasks := []string{task}
	if task == "" {
		tasks = slices.Collect(maps.Keys(stopped))
	}
	for _, name := range tasks {
		if l := stopped[name]; l != nil {
			l.stop = nil
			l.unanswered = 0
			delete(stopped, name)
		}
	}
}

func (l *ladder) step(e *Event) {
	if l.stop != nil {
		l.flag(Violation, "the task went on after its third failed round, before a person answered", e, l.stop)
	}
	switch e.Type {
	case typeDispatch:
		l.examine(e)
		l.dispatched(e)
	case typeOutcome:
		l.examine(e)
		l.scored(e)
	}
}

func (l *ladder) dispatched(e *Event) {
	k := l.policy.kindOf(e)
	l.seen[k] = true
	l.fresh[k] = true
	c := l.roles[e.role()]
	if c == nil {
		c = &climb{first: e}
		l.roles[e.role()] = c
	}
	c.count++
	if k == grader && max(c.count, e.facts.Round) > graderRounds {
		l.flag(Violation, fmt.Sprintf("%s ran a third round, and a grader has two", e.role()), e)
	}
	l.checkTier(e, k, c)
	c.previous = e.facts.Tier
}

func (l *ladder) checkTier(e *Event, k kind, c *climb) {
	role := e.role()
	tier := e.facts.Tier
	configured := l.policy.tiers[role]
	declared := cmp.Or(configured, c.first.facts.Tier)
	var against []*Event
	if configured == "" && c.first != e {
		against = append(against, c.first)
	}
	// A judge that keeps its model was not escalated, whether or not its tier is on record.
	keptModel := k.judges() && configured == "" && fold(e.facts.Model) == fold(c.first.facts.Model)
	raised := tier.rank() > declared.rank()
	isEarly := l.failures < failuresToEscalate
	switch {
	case tier.rank() == 0 || declared.rank() == 0:
		if !keptModel {
			l.flag(Unverifiable, fmt.Sprintf("the tier of %s is not on record", role), e, against...)
		}
	case raised && k.judges():
		l.flag(Violation, fmt.Sprintf("%s was escalated from %s to %s, and a judge never is", role, declared, tier), e, against...)
	case tier != declared && isEarly:
		l.flag(Violation, fmt.Sprintf("%s ran at %s, not at its declared %s, before two rounds had failed", role, tier, declared), e, against...)
	case raised && tier.rank() > c.previous.rank() && strings.TrimSpace(e.facts.Reason) == "":
		l.flag(Violation, fmt.Sprintf("%s was escalated to %s without a reason", role, tier), e)
	}
}

// driver is the kind of role whose dispatch starts a round. Only a command that dispatches its own
// judges may score work that no agent did.
func (l *ladder) driver(outcome *Event) kind {
	switch {
	case l.seen[builder]:
		return builder
	case l.seen[helper] || outcome.facts.Source == "":
		return helper
	}
	return judge
}

func (l *ladder) scored(e *Event) {
	outcome := e.facts.Outcome
	gate := e.facts.Source
	if outcome == outcomeIncomplete {
		return
	}
	if outcome != outcomeBlocked && !strings.HasPrefix(outcome, outcomePass) {
		l.flag(Unverifiable, fmt.Sprintf("the outcome %q is neither pass nor blocked", outcome), e)
	}
	if len(e.facts.Undispatched) > 0 {
		l.flag(Unverifiable, "the gate took evidence with no dispatch behind it, from "+strings.Join(e.facts.Undispatched, ", "), e)
	}
	wasDispatched := l.fresh[l.driver(e)]
	isSameRound := !wasDispatched && len(l.scoredBy) > 0 && !l.scoredBy[gate]
	if !isSameRound {
		l.scoredBy = map[string]bool{}
		l.roundFailed = false
	}
	if !isSameRound && !wasDispatched {
		l.flag(Unverifiable, "a round was scored with no dispatch of whoever did the work", e)
	}
	l.scoredBy[gate] = true
	clear(l.fresh)
	if outcome != outcomeBlocked || l.roundFailed {
		return
	}
	l.roundFailed = true
	l.failures++
	l.unanswered++
	if l.unanswered == failuresToStop {
		l.stop = e
	}
}
