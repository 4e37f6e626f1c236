package finding

import (
	"slices"
	"strings"
	"unicode"
)

// reviewerSlack is how many lines a reviewer's anchor may wander between rounds.
const reviewerSlack = 2

// pairReworded pairs findings whose subject changed while their place did not.
func (m *matcher) pairReworded() {
	// A reviewer who repeats a title means the same finding, wherever the anchor went.
	m.pass(func(s *spot) (key, bool) { return s.identity(), s.Format != "" }, m.pairInOrder)
	m.pass(func(s *spot) (key, bool) {
		k := key{source: s.Source, rule: s.Rule, clue: flow(s)}
		return k, k.clue != "" && s.Format == ""
	}, m.pairReformatted)
	m.dropPaired()
	m.markRewritten()
	m.pass(func(s *spot) (key, bool) {
		k := key{source: s.Source, rule: s.Rule, file: s.Place.File}
		if s.Format != "" {
			k.rule = string(s.Kind) // reviewers cite rules as loosely as they word titles
		}
		return k, s.Line > 0
	}, m.pairClosest)
}

// pairReformatted pairs findings on the same code, whose subjects a formatter may have changed.
func (m *matcher) pairReformatted(earlier, present []*spot) {
	for _, now := range present {
		earlier = skipPaired(earlier)
		for _, was := range earlier[:min(len(earlier), maxCandidates)] {
			mayHaveMoved := was.Place.File == now.Place.File || len(present) == 1
			if !was.paired && mayHaveMoved && was.Hashes.overlaps(now.Hashes) {
				m.join(was, now)
				break
			}
		}
	}
}

// pairClosest pairs in rounds of falling closeness, so that a loose match never takes the
// partner of a tight one.
func (m *matcher) pairClosest(earlier, present []*spot) {
	const rounds = reviewerSlack + 2
	// due is, for each present finding, the first round in which it may still find a partner.
	due := make([]int, len(present))
	nearby := indexNearby(earlier)
	for distance := range rounds {
		for i, now := range present {
			if due[i] > distance {
				continue
			}
			due[i] = rounds
			for _, was := range nearby.candidates(now) {
				if was.paired {
					continue
				}
				d, ok := apart(was, now)
				if ok && !doubtful(was, now, d) {
					if d <= distance {
						m.join(was, now)
						due[i] = rounds
						break
					}
					due[i] = min(due[i], d)
				}
			}
		}
	}
}

// apart reports whether now can be a rewording of was, and how far apart the two are.
func apart(was, now *spot) (distance int, ok bool) {
	if was.Format == "" {
		return checksApart(was, now)
	}
	return reviewersApart(was, now)
}

func sameLine(x, y string) bool { return x != "" && x == y }

// sameNeighbours reports whether two findings have the same line above them, and below them.
func sameNeighbours(a, b Hashes) (above, below bool) {
	return sameLine(nearest(a.Before), nearest(b.Before)), sameLine(nearest(a.After), nearest(b.After))
}

// sharesSide reports whether more code is the same on one side than a line of boilerplate.
func sharesSide(a, b Hashes) bool {
	return sameLine(a.Before, b.Before) || sameLine(a.After, b.After) || sameLine(a.Lead, b.Lead)
}

// slidOneLine reports whether the line that was nearest on one side is now second, or the reverse.
func slidOneLine(a, b Hashes) bool {
	slid := func(x, y string) bool { return sameLine(nearest(x), farther(y)) || sameLine(farther(x), nearest(y)) }
	return slid(a.Before, b.Before) || slid(a.After, b.After)
}

// checksApart is apart for a check's findings, whose subjects must be alike.
func checksApart(was, now *spot) (distance int, ok bool) {
	above, below := sameNeighbours(was.Hashes, now.Hashes)
	carriedOnto := was.From == now.Line && was.To == now.Line
	carriedAround := was.From <= now.Line && now.Line <= was.To
	otherScope := was.Hashes.inOtherScope(now.Hashes)
	switch {
	case (!carriedOnto || otherScope) && was.dismissedElsewhere(now):
		return 0, false
	case carriedAround:
		return 0, was.Hashes.alike(now.Hashes)
	case otherScope:
		return 0, false
	case was.decided() && !sharesSide(was.Hashes, now.Hashes):
		return 1, was.Line == now.Line && was.Hashes.alike(now.Hashes)
	case above && below:
		return 0, was.Hashes.alike(now.Hashes)
	case above, below:
		return 1, was.Hashes.alike(now.Hashes)
	}
	sameNumber := was.From == 0 && was.Line == now.Line
	return reviewerSlack, sameNumber && was.Hashes.alike(now.Hashes)
}

// reviewersApart is apart for a reviewer's findings, which need only be on the same code.
func reviewersApart(was, now *spot) (distance int, ok bool) {
	dismissed := was.Status == Dismissed
	carried := was.From != 0
	if !carried && was.Hashes.Before+was.Hashes.After != "" {
		above, below := sameNeighbours(was.Hashes, now.Hashes)
		switch {
		case above && below, (above || below) && !dismissed:
			return 0, true
		case above, below, slidOneLine(was.Hashes, now.Hashes):
			return 1, true
		case now.Hashes.Before+now.Hashes.After != "":
			return 0, false
		}
	}
	from, to := was.From, was.To
	if !carried {
		from, to = was.Line, was.Line
	}
	to += max(0, was.EndLine-was.Line)
	gap := max(0, from-max(now.Line, now.EndLine), now.Line-to)
	// Lines that replaced a dismissed finding's own may hold anything.
	mayHideAnother := dismissed && was.From != was.To
	if gap == 0 && now.Line == from && !mayHideAnother {
		return 0, true
	}
	return gap + 1, gap <= reviewerSlack
}

// doubtful reports whether a reviewer's two findings lie too far apart for the little that their
// titles share. A dismissed one needs more, since whatever is taken for it is hidden.
func doubtful(was, now *spot, distance int) bool {
	if was.Format == "" || distance == 0 {
		return false
	}
	need := max(1, distance-1) - 1 // for each line past the first
	if was.Status == Dismissed {
		need++
	}
	if need == 0 {
		return false
	}
	others := stems(now.Title)
	shared := slices.DeleteFunc(stems(was.Title), func(stem string) bool { return !slices.Contains(others, stem) })
	return len(shared) < need
}

// stemLength is how many letters of a word count, so that "rounds" is "rounding".
const stemLength = 5

// emptyWords turn up in titles about anything.
const emptyWords = " the and for not are was its has can may but all any with without when this that from into than then" +
	" does doesn isn never always only still instead before after because missing wrong incorrect possible potential" +
	" error errors value should could "

// stems returns the distinct starts of the words of a title that say what it is about. In a script
// that is written without spaces, each two characters are a word.
func stems(title string) []string {
	var all []string
	for _, word := range words(strings.ToLower(title)) {
		runes := []rune(word)
		switch {
		case slices.ContainsFunc(runes, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Katakana, unicode.Thai) }):
			for i := range len(runes) - 1 {
				all = append(all, string(runes[i:i+2]))
			}
		case len(word) > 2 && !strings.Contains(emptyWords, " "+word+" "):
			all = append(all, strings.TrimSuffix(string(runes[:min(len(runes), stemLength)]), "s"))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
