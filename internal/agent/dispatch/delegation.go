package dispatch

import "fmt"

// dispatchers tells which role wrote an event.
type dispatchers struct {
	roles map[string]bool
	// owners gives the role of each session that was opened against that role's dispatch, or that
	// continues such a session.
	owners map[string]string
	// opened holds the dispatches that a session was opened against.
	opened map[string]bool
}

func newDispatchers(h *History, policy *Policy, ts *turns) *dispatchers {
	d := &dispatchers{roles: map[string]bool{}, owners: map[string]string{}, opened: map[string]bool{}}
	for role := range policy.kinds {
		d.roles[role] = true
	}
	for _, t := range ts.all {
		d.roles[t.role()] = true
	}
	for _, e := range h.events {
		if !e.is(typeStart) {
			continue
		}
		// A person may go on in a new session from any event, without becoming the role that it dispatched.
		t := ts.byID[e.parent()]
		if t != nil && (policy.hasGrant(t.role()) || !d.isPerson(e.Actor)) {
			d.owners[e.Session] = t.role()
			d.opened[t.ID] = true
			continue
		}
		parentSession, _, _ := splitID(e.parent())
		d.owners[e.Session] = d.owners[parentSession]
	}
	return d
}

func (d *dispatchers) isRole(actor string) bool { return actor != "" && d.roles[actor] }

// isPerson reports whether an actor is a person or the top dispatcher, who need no grant. Other
// tools write "system" where they name no one.
func (d *dispatchers) isPerson(actor string) bool {
	actor = fold(actor)
	return actor != "" && actor != "system" && !d.isRole(actor)
}

// of returns the role that wrote an event, or "" if no role did. Inside a role's session, only
// another role's name takes the owner's place: an agent cannot sign as a person.
func (d *dispatchers) of(e *Event) string {
	if actor := fold(e.Actor); d.isRole(actor) {
		return actor
	}
	return d.owners[e.Session]
}

func checkDelegation(q *inquiry) {
	for _, fault := range q.policy.unsoundGrants() {
		q.add(Problem{Status: Violation, Detail: fault})
	}
	for _, t := range q.turns.all {
		q.checkDispatcher(t)
		if q.policy.hasGrant(t.role()) {
			q.checkGrantee(t)
		}
	}
}

func (q *inquiry) checkDispatcher(t *turn) {
	by := q.dispatcher.of(t.Event)
	if by == "" {
		return
	}
	q.examine(t.Event)
	switch {
	case !q.policy.mayDispatch(by, t.role()):
		q.flag(Violation, fmt.Sprintf("%s dispatched %s without a grant for that", by, t.role()), t.Event)
	case q.dispatcher.owners[t.Session] != by:
		q.flag(Violation, fmt.Sprintf("%s dispatched %s from a session that is not its own", by, t.role()), t.Event)
	}
}

func (q *inquiry) checkGrantee(t *turn) {
	q.examine(t.Event)
	switch {
	case q.dispatcher.opened[t.ID]:
	case t.ending != nil:
		q.flag(Violation, t.role()+" ended without opening a session of its own", t.Event, t.ending)
	default:
		q.flag(Unverifiable, fmt.Sprintf("%s has not yet opened a session that continues %s", t.role(), t.ID), t.Event)
	}
}
