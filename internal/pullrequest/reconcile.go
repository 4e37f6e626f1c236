package pullrequest

import (
	"slices"

	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// reconcile works out the state after the commands and the result, which may be nil, and the
// commands that have to be refused. toggled holds the threads that this run has resolved or reopened.
func reconcile(snap *snapshot, result *verdict.Result, o Options, carry ledger.Carry, toggled map[string]bool) (*state, []refusal) {
	st := snap.earlier()
	before := slices.Clone(st.Entries)
	if result != nil {
		st.adopt(result)
	}
	// Commands come first: they were written about the findings that people could see.
	refusals := st.obey(snap)
	if result != nil {
		obeyed := slices.Clone(st.Entries)
		st.record(result, o, snap.now(), carry)
		st.limitReopening(obeyed, o.MaxComments)
	}
	for i := range before {
		e := &st.Entries[i]
		e.OverLimit = e.OverLimit && e.Counts()
		t := snap.threads[e.Fingerprint]
		if t == nil {
			e.NeedsToggle = false
			continue
		}
		changed := e.wantsResolved() != before[i].wantsResolved()
		// Only a later read confirms a toggle, since another run may be making the opposite one.
		unconfirmed := e.NeedsToggle || toggled[t.node.ID]
		e.NeedsToggle = changed || unconfirmed && !t.matches(e)
	}
	return st, refusals
}

// limitReopening keeps the threads of findings that came back within maxComments, the most urgent
// first. before is the entries ahead of the result.
func (st *state) limitReopening(before []entry, maxComments int) {
	for i := range before {
		e := &st.Entries[i]
		cameBack := before[i].closed() && e.Counts()
		if cameBack && e.Comment != 0 {
			e.OverLimit = true
		}
	}
	room := maxComments - st.openThreads()
	for _, e := range byUrgency(st.Entries) {
		if room > 0 && e.OverLimit && e.Counts() {
			e.OverLimit = false
			room--
		}
	}
}

func (st *state) openThreads() int {
	count := 0
	for i := range st.Entries {
		if st.Entries[i].Comment != 0 && !st.Entries[i].wantsResolved() {
			count++
		}
	}
	return count
}
