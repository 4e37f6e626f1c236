package diagnostic

import "sort"

// milestoneGap is about how many bytes lie between milestones. It bounds what one conversion of a
// column reads, so that a minified line with thousands of findings is not read for each.
const milestoneGap = 256

// milestone is an index into a source's text, and how many of some unit come before it.
type milestone struct{ index, count int }

func (s *source) milestonesIn(u unit) []milestone {
	if s.milestones[u] == nil {
		stones := []milestone{{}}
		count := 0
		for index, r := range s.text {
			if index >= stones[len(stones)-1].index+milestoneGap {
				stones = append(stones, milestone{index, count})
			}
			count += u.width(r, 0)
		}
		s.milestones[u] = stones
	}
	return s.milestones[u]
}

// countBefore returns how many characters or UTF-16 units come before an index.
func (s *source) countBefore(index int, u unit) int {
	stones := s.milestonesIn(u)
	last := stones[sort.Search(len(stones), func(i int) bool { return stones[i].index > index })-1]
	count := last.count
	for _, r := range s.text[last.index:index] {
		count += u.width(r, 0)
	}
	return count
}

// leap goes most of the way to n units past from, and no further than limit. It returns where it got
// to and how many units are left.
func (s *source) leap(from, n, limit int, u unit) (index, left int) {
	if n < milestoneGap {
		return from, n
	}
	stones := s.milestonesIn(u)
	goal := s.countBefore(from, u) + n
	last := stones[sort.Search(len(stones), func(i int) bool { return stones[i].count > goal || stones[i].index > limit })-1]
	if last.index <= from {
		return from, n
	}
	return last.index, goal - last.count
}
