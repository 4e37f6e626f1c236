package html

import (
	"slices"
	"time"
)

// Timeline is a session of the dispatch log: who worked, who judged, and what the rules say of it.
type Timeline struct {
	Session string
	// Rules has the status of each rule.
	Rules []Flag
	// Damaged names the lines of the log that cannot be read.
	Damaged []string
	// Steps are oldest first.
	Steps []Step
}

// Step is one event.
type Step struct {
	ID   string
	At   time.Time
	Task string
	Tone Tone
	// Title says what happened in a few words.
	Title, Detail string
	// Flags are the rules that the event breaks, or leaves in doubt.
	Flags []Flag
}

// Flag is what one rule says.
type Flag struct {
	// Status is ok, not-applicable, violation or unverifiable.
	Rule, Status, Detail string
}

// Tone colours a step. The zero value is quiet.
type Tone string

// The tones.
const (
	Active   Tone = "active"
	Good     Tone = "good"
	Doubtful Tone = "doubtful"
	Bad      Tone = "bad"
)

// maxSteps keeps the page of a long session quick to open.
const maxSteps = 2000

// timelineView is a timeline as the layout needs it: a lane of steps for each task.
type timelineView struct {
	*Timeline
	Lanes []*lane
	// Omitted counts the early steps that are left out. A flagged one never is.
	Omitted int
}

type lane struct {
	Task  string
	Steps []Step
}

func newTimelineView(t *Timeline) *timelineView {
	if t == nil {
		return nil
	}
	v := &timelineView{Timeline: t}
	lanes := map[string]*lane{}
	for i, step := range t.Steps {
		if len(t.Steps)-i > maxSteps && len(step.Flags) == 0 {
			v.Omitted++
			continue
		}
		if lanes[step.Task] == nil {
			lanes[step.Task] = &lane{Task: step.Task}
			v.Lanes = append(v.Lanes, lanes[step.Task])
		}
		lanes[step.Task].Steps = append(lanes[step.Task].Steps, step)
	}
	return v
}

// Unfold reports whether a lane starts open: in a short session, or where something is wrong.
func (v *timelineView) Unfold(l *lane) bool {
	return len(v.Lanes) <= openAtFirst || slices.ContainsFunc(l.Steps, func(s Step) bool { return len(s.Flags) > 0 })
}
