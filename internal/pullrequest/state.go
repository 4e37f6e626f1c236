package pullrequest

import (
	"cmp"
	"slices"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const (
	// maxRemembered bounds the open findings of checks that have neither a thread nor a decision.
	// The rest are only counted.
	maxRemembered = 5000
	maxRounds     = 10
)

// state is all that Gatepost knows of a pull request. The summary's marker holds the whole of
// it, so that a command can be judged without a checkout and a deleted thread loses nothing.
type state struct {
	Base      string            `json:"base"`
	Head      string            `json:"head"`
	FailOn    finding.Severity  `json:"fail_on"`
	CommentOn finding.Severity  `json:"comment_on"`
	Approvals verdict.Approvals `json:"approvals,omitzero"`
	Notes     []string          `json:"notes,omitempty"`

	Entries []entry  `json:"entries,omitempty"`
	Sources []source `json:"sources,omitempty"`
	Rulings []ruling `json:"rulings,omitempty"`
	Rounds  []round  `json:"rounds,omitempty"`
}

// entry is a ledger row and its place in the conversation. A thread's marker holds a copy.
type entry struct {
	ledger.Row
	// Comment is the first comment of its thread.
	Comment int64 `json:"comment,omitempty"`
	// Edits counts the writes to that comment. It tells which of the two copies is newer.
	Edits int `json:"edits,omitempty"`
	// Since is the last command that cannot affect it: one already applied, or one written
	// before the finding opened or grew worse.
	Since position `json:"since,omitzero"`
	// NeedsToggle means that its thread is yet to be resolved or reopened to match. Otherwise we
	// leave the thread as people set it.
	NeedsToggle bool `json:"owed,omitempty"`
	// OverLimit means that it came back while the pull request had all the open threads that it may.
	OverLimit bool `json:"over_limit,omitempty"`
	// Anchored means that its thread does not stand on its own lines, and so has to name them.
	Anchored bool `json:"anchored,omitempty"`
	// NotInDiff is a head whose diff has no place for a thread about it.
	NotInDiff string `json:"unanchored,omitempty"`
	// MergedAt is the last command before it was merged into another entry. Later ones reach that entry.
	MergedAt position `json:"merged_at,omitzero"`
	// Reported means that a fork reported it, and we did not find it ourselves.
	Reported bool `json:"reported,omitempty"`
}

func (e *entry) closed() bool { return !e.Counts() }

func (e *entry) fixedIn(head string) bool {
	return e.Status == finding.Resolved && e.Closure != nil && e.Closure.Head == head && !e.Merged()
}

func (e *entry) wantsResolved() bool { return e.closed() || e.OverLimit }

// source is a ledger source and the part of its report that is not rows.
type source struct {
	ledger.Source
	Job      Job      `json:"job,omitzero"`
	Since    position `json:"since,omitzero"`
	Reported bool     `json:"reported,omitempty"`
	// Aside is the suppressed findings that are worth a line, and Tally counts them all.
	Aside []finding.Finding      `json:"aside,omitempty"`
	Tally map[finding.Status]int `json:"tally,omitempty"`
	// Unlisted counts the open findings beyond maxRemembered, and Blocking those of them that block.
	Unlisted int `json:"unlisted,omitempty"`
	Blocking int `json:"blocking,omitempty"`
}

// stops reports whether the source itself, apart from its findings, holds the change back.
func (s *source) stops() bool { return s.Status == verdict.Failed || s.Floor == verdict.Fail }

// round is a line of the summary's table.
type round struct {
	N       int             `json:"n"`
	Head    string          `json:"head"`
	Verdict verdict.Verdict `json:"verdict"`
	Counts
}

// Counts is how many findings the head opened and fixed, and how many are open or waived in all.
type Counts struct {
	New   int `json:"new"`
	Fixed int `json:"fixed"`
	Open  int `json:"open"`
}

func (st *state) ledger() ledger.Ledger {
	var l ledger.Ledger
	for i := range st.Entries {
		row := st.Entries[i].Row
		row.HasThread = st.Entries[i].Comment != 0
		l.Rows = append(l.Rows, row)
	}
	for _, s := range st.Sources {
		l.Sources = append(l.Sources, s.Source)
	}
	return l
}

func (st *state) entry(fingerprint string) *entry {
	for i := range st.Entries {
		if st.Entries[i].Fingerprint == fingerprint {
			return &st.Entries[i]
		}
	}
	return nil
}

// judge gives the verdict on the state's head. result, which may be nil, is what was just recorded.
func (st *state) judge(result *verdict.Result) *verdict.Result {
	r := verdict.Result{Base: st.Base, Head: st.Head, FailOn: st.FailOn, CommentOn: st.CommentOn, Approvals: st.Approvals}
	if result != nil {
		r = *result
	}
	r.FailOn = st.FailOn
	r.Notes = st.Notes
	r.Suppressed = slices.Clone(r.Suppressed)
	l := st.ledger()
	for _, s := range st.Sources {
		if s.Head == st.Head && !hasCheck(&r, s.Name) {
			r.Suppressed = append(r.Suppressed, s.Aside...)
		}
		if s.Blocking > 0 {
			unlisted := verdict.Check{Name: s.Name + " (unlisted findings)", Status: verdict.OK, Floor: verdict.Fail}
			l.Sources = append(l.Sources, ledger.Source{Check: unlisted, Head: st.Head})
		}
	}
	return l.Judge(&r)
}

func hasCheck(r *verdict.Result, name string) bool {
	return slices.ContainsFunc(r.Checks, func(c verdict.Check) bool { return c.Name == name })
}

// awaited names the sources of jobs that published on an earlier head and not yet on this one.
func (st *state) awaited() []string {
	var names []string
	for _, s := range st.Sources {
		jobReported := slices.ContainsFunc(st.Sources, func(other source) bool { return other.Head == st.Head && other.Job.Name == s.Job.Name })
		if !jobReported {
			names = append(names, s.Name)
		}
	}
	return names
}

func (st *state) counts() Counts {
	var now Counts
	for i := range st.Entries {
		e := &st.Entries[i]
		switch {
		case e.fixedIn(st.Head):
			now.Fixed++
		case e.Counts():
			now.Open++
			if e.OpenedIn == st.Head {
				now.New++
			}
		}
	}
	for _, s := range st.Sources {
		now.Open += s.Unlisted
	}
	return now
}

// updateRounds brings the head's line in the table of rounds up to date.
func (st *state) updateRounds() {
	now := round{N: 1, Head: st.Head, Verdict: st.judge(nil).Verdict, Counts: st.counts()}
	rounds := slices.Clone(st.Rounds)
	last := len(rounds) - 1
	if last >= 0 {
		now.N = rounds[last].N + 1
		if rounds[last].Head == st.Head {
			now.N = rounds[last].N
			rounds = rounds[:last]
		}
	}
	rounds = append(rounds, now)
	st.Rounds = rounds[max(0, len(rounds)-maxRounds):]
}

// storable returns the state without what the next run can do without.
func (st *state) storable() *state {
	stored := *st
	stored.Entries = nil
	stored.Sources = slices.Clone(st.Sources)
	remembered := 0
	for _, e := range byUrgency(st.Entries) {
		if e.Comment == 0 && e.Status == finding.Resolved && !e.fixedIn(st.Head) {
			continue
		}
		if e.Comment == 0 && e.Status == finding.Open && e.Format == "" {
			i := slices.IndexFunc(stored.Sources, func(s source) bool { return s.Name == e.Source })
			remembered++
			if remembered > maxRemembered && i >= 0 {
				stored.Sources[i].Unlisted++
				if e.Blocks(st.FailOn) {
					stored.Sources[i].Blocking++
				}
				continue
			}
		}
		stored.Entries = append(stored.Entries, e.storable())
	}
	stored.updateRounds()
	return &stored
}

// storable keeps a reviewer's reasons, since only a check repeats its own on the next run.
func (e *entry) storable() entry {
	stored := *e
	stored.Finding = brief(e.Finding)
	stored.Found = false
	if e.Format != "" {
		stored.Body = text.Clip(e.Body, 2000)
		stored.Evidence = clipAll(e.Evidence, 3, 500)
		stored.AlsoApplies = clipAll(e.AlsoApplies, 5, 200)
	}
	// With no thread, only the summary can show a weakening's before and after.
	if e.Source == weakeningSource && e.Comment == 0 {
		stored.Body = text.Clip(e.Body, 300)
	}
	return stored
}

// brief returns a finding without its long parts.
func brief(f finding.Finding) finding.Finding {
	f.Body = ""
	f.Suggestion = nil
	f.Evidence = nil
	f.AlsoApplies = nil
	f.URL = ""
	f.Diagram = ""
	return f
}

func clipAll(items []string, count, length int) []string {
	var clipped []string
	for _, item := range items[:min(count, len(items))] {
		clipped = append(clipped, text.Clip(item, length))
	}
	return clipped
}

// byUrgency orders entries for posting and for listing: defects first, then the most severe.
func byUrgency(entries []entry) []*entry {
	weight := func(e *entry) int {
		w := 2 * e.Severity.Rank()
		if e.Kind == finding.Defect {
			w += 100
		}
		if e.Unwaivable {
			w++
		}
		return w
	}
	sorted := make([]*entry, len(entries))
	for i := range entries {
		sorted[i] = &entries[i]
	}
	slices.SortFunc(sorted, func(a, b *entry) int {
		return cmp.Or(weight(b)-weight(a), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	return sorted
}
