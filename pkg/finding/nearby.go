package finding

import (
	"cmp"
	"slices"
)

// maxCandidates bounds the earlier findings that a present one is compared with on one clue, so that
// the work stays linear however many a file or a line has.
const maxCandidates = 32

// nearby finds the earlier findings that may be at the place of a present one.
type nearby struct {
	all     []*spot
	byPlace map[placeKey][]*spot
}

// placeKey has one field set.
type placeKey struct {
	above, below string
	line, hunk   int
}

func indexNearby(earlier []*spot) nearby {
	n := nearby{all: earlier}
	if len(earlier) <= maxCandidates {
		return n
	}
	n.byPlace = map[placeKey][]*spot{}
	for _, s := range earlier {
		for _, k := range placeKeys(s) {
			n.byPlace[k] = append(n.byPlace[k], s)
		}
	}
	return n
}

func placeKeys(s *spot) []placeKey {
	keys := []placeKey{{line: cmp.Or(s.From, s.Line)}, {above: lineAbove(s)}, {below: lineBelow(s)}, {hunk: s.hunk}}
	return slices.DeleteFunc(keys, func(k placeKey) bool { return k == placeKey{} })
}

// candidates returns those on the same line first. Some may be paired.
func (n nearby) candidates(now *spot) []*spot {
	if n.byPlace == nil {
		return n.all
	}
	keys := placeKeys(now)
	for gap := 1; gap <= reviewerSlack && now.Format != ""; gap++ {
		keys = append(keys, placeKey{line: now.Line - gap}, placeKey{line: now.Line + gap})
	}
	var found []*spot
	for _, k := range keys {
		spots := skipPaired(n.byPlace[k])
		n.byPlace[k] = spots
		found = append(found, spots[:min(len(spots), maxCandidates)]...)
	}
	return found
}

// skipPaired drops the paired findings at the start of a list.
func skipPaired(spots []*spot) []*spot {
	for len(spots) > 0 && spots[0].paired {
		spots = spots[1:]
	}
	return spots
}
