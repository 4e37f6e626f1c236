package finding

import (
	"cmp"
	"slices"
	"strconv"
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
// need only be on the same code or, if their titles agree enough, near it. A nil carry means that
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
	return m.pairs
}

// spot is a finding seen at its present place.
type spot struct {
	*Finding
	Place
	index  int
	paired bool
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
	// Where the evidence ties, findings pair in file order, and a live one before a resolved one.
	order := func(a, b *spot) int {
		return cmp.Or(a.staleness()-b.staleness(), a.Line-b.Line, a.Column-b.Column)
	}
	slices.SortStableFunc(m.earlier, order)
	slices.SortStableFunc(m.present, order)
	return m
}

func (s *spot) staleness() int {
	if s.Status == Resolved {
		return 1
	}
	return 0
}

// dismissedElsewhere reports whether s is a check's finding that was dismissed in code which shares
// no line, and no edge of the file, with that around now. The same line number is not enough to carry
// the dismissal there.
func (s *spot) dismissedElsewhere(now *spot) bool {
	a, b := s.Hashes, now.Hashes
	shares := func(x, y string) bool {
		return nearest(x) == nearest(y) || farther(x) != "" && farther(x) == farther(y)
	}
	return s.Status == Dismissed && s.Format == "" && !shares(a.Before, b.Before) && !shares(a.After, b.After)
}

// clue is one kind of evidence that two findings are at the same place. It is empty for a
// finding that offers none.
type clue func(*spot) string

func carriedLine(s *spot) string {
	if s.From == 0 || s.From != s.To {
		return ""
	}
	return strconv.Itoa(s.From)
}

func surroundings(s *spot) string { return s.Hashes.Before + "|" + s.Hashes.After }
func neighbours(s *spot) string   { return nearest(s.Hashes.Before) + "|" + nearest(s.Hashes.After) }
func linesAbove(s *spot) string   { return s.Hashes.Before }
func linesBelow(s *spot) string   { return s.Hashes.After }
func lineAbove(s *spot) string    { return nearest(s.Hashes.Before) }
func lineBelow(s *spot) string    { return nearest(s.Hashes.After) }
func secondAbove(s *spot) string  { return farther(s.Hashes.Before) }
func secondBelow(s *spot) string  { return farther(s.Hashes.After) }

// key groups findings that may be paired.
type key struct{ source, rule, file, subject, clue string }

// identity is the key of findings that are equal but for their line. A result written by
// another program may lack hashes; its fingerprint or title then stands for the subject.
func (s *spot) identity() key {
	return key{source: s.Source, rule: s.Rule, file: s.Place.File, subject: cmp.Or(s.Hashes.Subject, s.Fingerprint, s.Title)}
}

func equalAnd(c clue) func(*spot) (key, bool) {
	return func(s *spot) (key, bool) {
		k := s.identity()
		k.clue = c(s)
		return k, k.clue != ""
	}
}

// pairInPlace pairs equal findings that the surrounding code or the diff ties together.
func (m *matcher) pairInPlace() {
	clues := []clue{
		surroundings, carriedLine, neighbours, linesAbove, linesBelow, lineAbove, lineBelow, secondAbove, secondBelow,
	}
	for _, pair := range []func(earlier, present []*spot){m.pairIfAlone, m.pairInOrder} {
		for _, c := range clues {
			m.pass(equalAnd(c), pair)
		}
	}
}

// pairMoved pairs equal findings that moved: anywhere within a file, or to another file along
// with the code around them.
func (m *matcher) pairMoved() {
	m.pass(equalAnd(func(s *spot) string { return strconv.Itoa(s.Line) }), func(earlier, present []*spot) {
		if len(present) > 0 {
			m.pairInOrder(slices.DeleteFunc(earlier, func(was *spot) bool { return was.dismissedElsewhere(present[0]) }), present)
		}
	})
	// With nothing left to tie it to its place, a dismissal could hide a different fault.
	m.pass(func(s *spot) (key, bool) {
		return s.identity(), s.Status != Dismissed || s.Format != "" || s.Hashes.Subject == ""
	}, m.pairInOrder)
	for _, c := range []clue{surroundings, linesAbove, linesBelow, lineAbove} {
		m.pass(func(s *spot) (key, bool) {
			k, ok := equalAnd(c)(s)
			k.file = ""
			return k, ok && s.Line > 0
		}, m.pairInOrder)
	}
}

// pass hands pair each group of unpaired findings that share a key.
func (m *matcher) pass(keyOf func(*spot) (key, bool), pair func(earlier, present []*spot)) {
	isPaired := func(s *spot) bool { return s.paired }
	m.earlier = slices.DeleteFunc(m.earlier, isPaired)
	m.present = slices.DeleteFunc(m.present, isPaired)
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
