package pullrequest

import (
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/markdown"
)

// refusal is a command that is refused and has no answer yet.
type refusal struct {
	*command
	why string
}

// obey judges the commands that are new, and applies every ruling to what it has not yet reached.
// A refusal is recorded only once its answer is there, so that a kill cannot lose the answer.
func (st *state) obey(snap *snapshot) []refusal {
	judged := map[ref]bool{}
	for _, r := range st.Rulings {
		judged[r.ref] = true
	}
	st.Rulings = slices.Clone(st.Rulings)
	var refusals []refusal
	for _, c := range snap.commandsInOrder(st.Rulings) {
		if !judged[c.ref] {
			postponed := !c.known && c.misuse() == "" && !snap.answered(c)
			if postponed {
				continue
			}
			why, mayBeOthers := st.objection(c, snap)
			leftToOthers := mayBeOthers && snap.otherKeys
			if why != "" && snap.answers[c.String()] == nil && !leftToOthers {
				refusals = append(refusals, refusal{c, why})
				continue
			}
			if why != "" || snap.answered(c) {
				c.ruling = ruling{ref: c.ref, At: c.At, Refused: true}
			}
			st.Rulings = append(st.Rulings, c.ruling)
		}
		switch {
		case c.Refused:
		case c.Verb == waive:
			st.applyWaiver(c.ruling, snap)
		default:
			st.applyToTarget(c.ruling)
		}
	}
	return refusals
}

// objection says why a command is refused, or is empty. mayBeOthers means that the command
// could be meant for a Gatepost with another key.
func (st *state) objection(c *command, snap *snapshot) (why string, mayBeOthers bool) {
	is := func(login string) bool { return strings.EqualFold(strings.TrimPrefix(login, "@"), c.By) }
	target := st.entry(c.Target)
	switch {
	case c.misuse() != "":
		return c.misuse(), false
	case !c.canWrite:
		return "only people with write access can do that", false
	case c.editedByOther:
		return "someone else edited that comment", false
	case c.Verb != waive && target == nil:
		return "no finding here has the fingerprint " + markdown.Code(c.Target), true
	case len(st.Approvals.By) > 0 && !slices.ContainsFunc(st.Approvals.By, is):
		return "only the people named in `approvals.by` can do that", false
	case st.Approvals.NotAuthor && is(snap.Pull.Author) && c.Verb != reopen:
		return "`approvals.self` is false, so someone other than the author has to do that", false
	case c.Verb == dismiss && bool(target.Unwaivable):
		return unwaivable(target), false
	}
	for i := range st.Entries {
		e := &st.Entries[i]
		if c.Verb == waive && bool(e.Unwaivable) && st.covers(c.ruling, e, snap) {
			return unwaivable(e), false
		}
	}
	return "", false
}

func unwaivable(e *entry) string { return ruleName(&e.Finding) + " has `waivable: false`" }

// covers reports whether a finding was blocking, for all to see, when a waiver was written.
func (st *state) covers(waiver ruling, e *entry, snap *snapshot) bool {
	// The run that posted a thread may have read the comments just before the waiver was written.
	t := snap.threads[e.Fingerprint]
	postedLater := t != nil && t.Created.After(waiver.At)
	return e.Since.isBefore(waiver.ref) && e.Blocks(st.FailOn) && !postedLater
}

func (st *state) applyWaiver(waiver ruling, snap *snapshot) {
	for i := range st.Entries {
		e := &st.Entries[i]
		if st.covers(waiver, e, snap) {
			_ = e.Waive(waiver.By, waiver.Reason) // one that has become unwaivable stays open
		}
		e.Since.advance(waiver.ref)
	}
	for i := range st.Sources {
		s := &st.Sources[i]
		if s.Head == st.Head && s.stops() && s.Since.isBefore(waiver.ref) {
			s.Waived = true
			s.Since.advance(waiver.ref)
		}
	}
}

// applyToTarget dismisses or reopens a finding, and also the one that has taken its place.
func (st *state) applyToTarget(r ruling) {
	e := st.entry(r.Target)
	if e == nil {
		return
	}
	e.apply(r)
	if !e.Merged() || !e.MergedAt.isBefore(r.ref) {
		return
	}
	heir := st.entry(e.Closure.Into)
	if heir != nil {
		heir.apply(r)
	}
}

func (e *entry) apply(r ruling) {
	if !e.Since.isBefore(r.ref) {
		return
	}
	e.Since.advance(r.ref)
	if r.Verb == dismiss {
		_ = e.Dismiss(r.By, r.Reason) // one that has become unwaivable stays open
	} else {
		e.Reopen()
	}
}
