package dispatch

import "slices"

// turn is one dispatch, and what came of it.
type turn struct {
	*Event
	// round counts the role's dispatches on the task, from 1.
	round int
	// ending is its result or its error, and report a judge's report. Each is nil until it comes.
	ending, report *Event
	// superseded is true once the role has been dispatched again on the task.
	superseded bool
	// scored is true once a gate has taken its report.
	scored bool
}

// seat is a role on a task.
type seat struct{ task, role string }

func (e *Event) seat() seat { return seat{e.Task, e.role()} }

// owesReport is true even after an error: a judge that crashed has not said that all is well.
func (t *turn) owesReport() bool { return t.facts.Declared != "" && t.report == nil && !t.superseded }

func (t *turn) hasEnded() bool { return t.ending != nil || t.report != nil }

// answeredModel is the model that answered, if the turn's result names it.
func (t *turn) answeredModel() string {
	if t.ending == nil {
		return ""
	}
	return fold(t.ending.facts.Model)
}

// turns is the dispatches of a history.
type turns struct {
	all  []*turn
	byID map[string]*turn
	// latest is each seat's last dispatch, and declaring its last one that declared a file.
	latest, declaring map[seat]*turn
}

func (h *History) turns() *turns {
	ts := &turns{byID: map[string]*turn{}, latest: map[seat]*turn{}, declaring: map[seat]*turn{}}
	unscored := map[string][]*turn{}
	for _, e := range h.events {
		switch e.Type {
		case typeDispatch:
			t := ts.open(e)
			unscored[e.Task] = append(unscored[e.Task], t)
		case typeResult, typeError:
			ts.end(e)
		case typeReport:
			t := ts.declaring[e.seat()]
			// A late report on an earlier round does not close this one.
			if t != nil && (e.facts.Round == 0 || e.facts.Round == t.round) {
				t.report = e
			}
		case typeOutcome:
			if e.facts.Outcome == outcomeIncomplete || e.facts.Source != "" {
				continue
			}
			for _, t := range unscored[e.Task] {
				t.scored = !t.owesReport()
			}
			unscored[e.Task] = slices.DeleteFunc(unscored[e.Task], func(t *turn) bool { return t.scored })
		}
	}
	return ts
}

func (ts *turns) open(e *Event) *turn {
	t := &turn{Event: e, round: max(e.facts.Round, 1)}
	if previous := ts.latest[e.seat()]; previous != nil {
		t.round = max(t.round, previous.round+1)
	}
	if e.facts.Declared != "" {
		if previous := ts.declaring[e.seat()]; previous != nil {
			previous.superseded = true
		}
		ts.declaring[e.seat()] = t
		// A report names the round that its dispatch did.
		if e.facts.Round > 0 {
			t.round = e.facts.Round
		}
	}
	ts.all = append(ts.all, t)
	ts.byID[e.ID] = t
	ts.latest[e.seat()] = t
	return t
}

// end closes the dispatch that is the event's parent, or else the seat's latest.
func (ts *turns) end(e *Event) {
	t := ts.byID[e.parent()]
	if t == nil || t.seat() != e.seat() {
		t = ts.latest[e.seat()]
	}
	if t != nil && t.ending == nil {
		t.ending = e
	}
}

// Turn is a dispatch, as `outstanding` lists it.
type Turn struct {
	EventID  string `json:"event_id"`
	Task     string `json:"task_id"`
	Role     string `json:"agent_role"`
	Round    int    `json:"round"`
	Artifact string `json:"declared_artifact,omitempty"`
}

// Outstanding is what a session waits for.
type Outstanding struct {
	// OK is true if nothing is owed, and no damaged line could hide something that is.
	OK bool `json:"ok"`
	// Owed lists the judges that have yet to report.
	Owed []Turn `json:"outstanding"`
	// Running lists the other dispatches that have not ended. They owe no file.
	Running []Turn   `json:"running"`
	Damaged []Damage `json:"damaged,omitempty"`
}

// Outstanding lists what is owed on a task, or on all if it is empty.
func (h *History) Outstanding(task string) (*Outstanding, error) {
	task, err := h.task(task)
	if err != nil {
		return nil, err
	}
	o := &Outstanding{Owed: []Turn{}, Running: []Turn{}, Damaged: h.Damaged}
	ts := h.turns()
	for _, t := range ts.all {
		entry := Turn{EventID: t.ID, Task: t.Task, Role: t.role(), Round: t.round, Artifact: t.facts.Declared}
		switch {
		case !h.concerns(t.Event, task):
		case t.owesReport():
			o.Owed = append(o.Owed, entry)
		case !t.hasEnded() && ts.latest[t.seat()] == t:
			o.Running = append(o.Running, entry)
		}
	}
	o.OK = len(o.Owed) == 0 && len(o.Damaged) == 0
	return o, nil
}
