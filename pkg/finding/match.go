package finding

import (
	"cmp"
	"slices"
	"sort"
)

// Place is where a diff carries an earlier finding.
type Place struct {
	// File is the file's present name.
	File string
	// From and To are the line it stands on now, or the lines that replaced its own.
	// Both are 0 when that is unknown or the line is simply gone.
	From, To int
}

// Carry tells where the earlier finding with this index stands now.
type Carry func(index int) Place

// Match pairs earlier findings with present ones, one to one, by their Hashes. For each present
// finding it returns the index of its earlier self, or -1 if it is new. A pair has the same
// source and rule, and an equal subject or a like one at the same place; reviewers' findings
// need only be on the same code or, if their titles agree enough, near it. A finding changes its
// function or file only along with the code around it, and a dismissed one needs more of that. A nil carry means that
// no file was renamed and no diff is known.
func Match(earlier, present []Finding, carry Carry) []int {
	m := newMatcher(earlier, present, carry)
	m.pairInPlace()
	m.pairReworded()
	m.pairMoved()
	return m.pairs
}

// Subtract is Match with an equal subject required: it tells which of the head's findings the
// base already had.
func Subtract(base, head []Finding, carry Carry) []int {
	m := newMatcher(base, head, carry)
	m.pairInPlace()
	m.pairMoved()
	m.pairBy(extractedTies(), m.pairInOrder)
	return m.pairs
}

// spot is a finding seen at its present place.
type spot struct {
	*Finding
	Place
	index  int
	paired bool
	// hunk is the first of the present lines that replaced several of the earlier, if it is on those.
	hunk int
}

// matcher pairs in passes, strongest evidence first. Each pass groups the unpaired findings by
// a key, so the work stays linear however many equal findings a file has.
type matcher struct {
	earlier, present []*spot
	pairs            []int
}

func newMatcher(earlier, present []Finding, carry Carry) *matcher {
	m := &matcher{pairs: slices.Repeat([]int{-1}, len(present))}
	for i := range earlier {
		s := &spot{Finding: &earlier[i], Place: Place{File: earlier[i].File}, index: i}
		if carry != nil {
			s.Place = carry(i)
		}
		m.earlier = append(m.earlier, s)
	}
	for i := range present {
		f := &present[i]
		m.present = append(m.present, &spot{Finding: f, Place: Place{f.File, f.Line, f.Line}, index: i})
	}
	slices.SortFunc(m.earlier, inFileOrder)
	slices.SortFunc(m.present, inFileOrder)
	return m
}

// inFileOrder is how findings pair where the evidence ties. A live one goes before a resolved one.
func inFileOrder(a, b *spot) int {
	return cmp.Or(a.staleness()-b.staleness(), a.Line-b.Line, a.Column-b.Column, a.index-b.index)
}

func (s *spot) staleness() int {
	if s.Status == Resolved {
		return 1
	}
	return 0
}

// decided reports whether pairing s would carry a person's decision about a check's finding.
func (s *spot) decided() bool {
	return s.Status == Dismissed && s.Format == "" && s.Hashes.Subject != ""
}

// dismissedElsewhere reports whether s was dismissed in other code than that around now. Within a
// function one shared line, or edge of the file, makes it the same code. A function of another name
// has to share more than boilerplate would.
func (s *spot) dismissedElsewhere(now *spot) bool {
	if !s.decided() {
		return false
	}
	a, b := s.Hashes, now.Hashes
	if a.inOtherScope(b) {
		sameBelow := a.Trail == b.Trail && a.After == b.After
		return !sameBelow && !sameLine(a.Lead, b.Lead)
	}
	shares := func(x, y string) bool {
		return nearest(x) == nearest(y) || farther(x) != "" && farther(x) == farther(y)
	}
	return !shares(a.Before, b.Before) && !shares(a.After, b.After) && !sameLine(a.Lead, b.Lead)
}

// key groups findings that may be paired.
type key struct{ source, rule, file, subject, scope, clue string }

// identity is the key of findings that are equal but for their line. A result written by
// another program may lack hashes; its fingerprint or title then stands for the subject.
func (s *spot) identity() key {
	return key{source: s.Source, rule: s.Rule, file: s.Place.File, subject: cmp.Or(s.Hashes.Subject, s.Fingerprint, s.Title)}
}

// key returns what a finding must share with another for the tie to hold, apart from its scope.
func (t tie) key(s *spot) (k key, ok bool) {
	if t.has(weak) && s.decided() || t.has(anyFile) && s.Line == 0 {
		return k, false
	}
	k = s.identity()
	if t.has(anyFile) {
		k.file = ""
	}
	for _, c := range t.clues {
		value := c(s)
		if value == "" {
			return k, false
		}
		k.clue += value + " "
	}
	return k, true
}

// pairing chooses pairs among findings that share a key.
type pairing func(earlier, present []*spot)

// pairBy makes a pass for each tie.
func (m *matcher) pairBy(ties []tie, pair pairing) {
	for _, t := range ties {
		choose := pair
		if t.has(confirmed) {
			choose = withoutStrayDecisions(pair)
		}
		if !t.has(sameScope) {
			m.pass(t.key, choose)
			continue
		}
		m.pass(func(s *spot) (key, bool) {
			k, ok := t.key(s)
			k.scope = s.Hashes.Scope
			return k, ok
		}, choose)
		m.pairUnscoped(t, choose)
	}
}

// pairUnscoped pairs the findings that have no Scope, as stored ones may not, with those of any scope.
func (m *matcher) pairUnscoped(t tie, pair pairing) {
	scoped := func(s *spot) bool { return s.Hashes.Scope != "" }
	unscoped := func(s *spot) bool { return !s.paired && !scoped(s) }
	if slices.ContainsFunc(m.earlier, unscoped) {
		m.pass(t.key, func(earlier, present []*spot) { pair(slices.DeleteFunc(earlier, scoped), present) })
	}
	if slices.ContainsFunc(m.present, unscoped) {
		m.pass(t.key, func(earlier, present []*spot) { pair(earlier, slices.DeleteFunc(present, scoped)) })
	}
}

// withoutStrayDecisions is for a group whose present findings are all on one line.
func withoutStrayDecisions(pair pairing) pairing {
	return func(earlier, present []*spot) {
		if len(present) > 0 {
			pair(slices.DeleteFunc(earlier, func(was *spot) bool { return was.dismissedElsewhere(present[0]) }), present)
		}
	}
}

// pairInPlace pairs equal findings that the code around them, or the diff, ties together.
func (m *matcher) pairInPlace() {
	m.pairBy(unchangedTies(), m.pairIfAlone)
	m.pairRenamed()
	m.pairBy(editedTies(), m.pairIfAlone)
	m.pairBy(unchangedTies(), m.pairInOrder)
	m.pairBy(editedTies(), m.pairInOrder)
	m.pairBy(travelledTies(), m.pairInOrder)
}

// pairRenamed follows code to another file before it trusts the diff, which shows two files that
// swapped names as edits of each other. A copy does not take the place of a line that is still there.
func (m *matcher) pairRenamed() {
	type pair struct{ was, now *spot }
	var moves []pair
	m.pairBy(renamedTies(), func(earlier, present []*spot) {
		if len(earlier) == 1 && len(present) == 1 {
			m.join(earlier[0], present[0])
			moves = append(moves, pair{earlier[0], present[0]})
		}
	})
	if len(moves) == 0 {
		return
	}
	inPlace := by(0, carriedLine)
	left := map[key]*spot{}
	for _, s := range m.present {
		k, ok := inPlace.key(s)
		if ok && !s.paired {
			left[k] = s
		}
	}
	m.dropPaired()
	for _, move := range moves {
		k, ok := inPlace.key(move.was)
		original := left[k]
		if !ok || original == nil || original.paired || original.Hashes.inOtherScope(move.was.Hashes) {
			continue
		}
		move.now.paired = false
		m.pairs[move.now.index] = -1
		m.present = append(m.present, move.now)
		m.join(move.was, original)
	}
	slices.SortFunc(m.present, inFileOrder)
}

// pairMoved pairs equal findings that are no longer where they were.
func (m *matcher) pairMoved() {
	m.dropPaired()
	m.markRewritten()
	m.pairBy(movedTies(), m.pairInOrder)
}

// markRewritten gives a hunk to the findings on lines that the diff shows as replacing each other.
func (m *matcher) markRewritten() {
	byFile := map[string][]Place{}
	for _, s := range m.earlier {
		if s.From < s.To {
			s.hunk = s.From
			byFile[s.Place.File] = append(byFile[s.Place.File], s.Place)
		}
	}
	for _, places := range byFile {
		slices.SortFunc(places, func(a, b Place) int { return a.From - b.From })
	}
	for _, s := range m.present {
		places := byFile[s.Place.File]
		i := sort.Search(len(places), func(i int) bool { return places[i].From > s.Line }) - 1
		if i >= 0 && s.Line <= places[i].To {
			s.hunk = places[i].From
		}
	}
}

func isPaired(s *spot) bool { return s.paired }

func (m *matcher) dropPaired() {
	m.earlier = slices.DeleteFunc(m.earlier, isPaired)
	m.present = slices.DeleteFunc(m.present, isPaired)
}

// pass hands pair each group of unpaired findings that share a key.
func (m *matcher) pass(keyOf func(*spot) (key, bool), pair pairing) {
	m.dropPaired()
	if len(m.earlier) == 0 || len(m.present) == 0 {
		return
	}
	type group struct{ earlier, present []*spot }
	groups := make(map[key]group, len(m.earlier))
	for _, s := range m.earlier {
		if k, ok := keyOf(s); ok {
			groups[k] = group{earlier: append(groups[k].earlier, s)}
		}
	}
	for _, s := range m.present {
		k, ok := keyOf(s)
		if !ok {
			continue
		}
		if g, ok := groups[k]; ok {
			groups[k] = group{g.earlier, append(g.present, s)}
		}
	}
	for _, g := range groups {
		pair(g.earlier, g.present)
	}
}

func (m *matcher) join(earlier, present *spot) {
	earlier.paired = true
	present.paired = true
	m.pairs[present.index] = earlier.index
}

func (m *matcher) pairIfAlone(earlier, present []*spot) {
	if len(earlier) == 1 && len(present) == 1 {
		m.join(earlier[0], present[0])
	}
}

func (m *matcher) pairInOrder(earlier, present []*spot) {
	for i := range min(len(earlier), len(present)) {
		m.join(earlier[i], present[i])
	}
}
