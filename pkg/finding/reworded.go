package finding

// reviewerSlack is how many lines a reviewer's anchor may wander between rounds.
const reviewerSlack = 2

// pairReworded pairs findings whose subject changed while their place did not.
func (m *matcher) pairReworded() {
	// A reviewer who repeats a title means the same finding, wherever the anchor went.
	m.pass(func(s *spot) (key, bool) { return s.identity(), s.Format != "" }, m.pairInOrder)
	m.pass(func(s *spot) (key, bool) {
		k := key{source: s.Source, rule: s.Rule, file: s.Place.File}
		if s.Format != "" {
			k.rule = string(s.Kind) // reviewers cite rules as loosely as they word titles
		}
		return k, s.Line > 0
	}, m.pairClosest)
}

// pairClosest pairs in rounds of falling closeness, so that a loose match never takes the
// partner of a tight one.
func (m *matcher) pairClosest(earlier, present []*spot) {
	for distance := range reviewerSlack + 2 {
		for _, now := range present {
			for _, was := range earlier {
				if now.paired {
					break
				}
				if d, ok := apart(was, now); !was.paired && ok && d <= distance {
					m.join(was, now)
				}
			}
		}
	}
}

// apart reports whether now can be a rewording of was, and how far apart the two are.
func apart(was, now *spot) (distance int, ok bool) {
	a, b := was.Hashes, now.Hashes
	same := func(x, y string) bool { return x != "" && x == y }
	above, below := same(nearest(a.Before), nearest(b.Before)), same(nearest(a.After), nearest(b.After))
	if was.Format == "" {
		switch {
		case was.strays(now) && (was.From != now.Line || was.To != now.Line):
			return 0, false
		case above && below, was.From <= now.Line && now.Line <= was.To:
			return 0, a.alike(b)
		case above, below:
			return 1, a.alike(b)
		}
		return reviewerSlack, was.From == 0 && was.Line == now.Line && a.alike(b)
	}

	from, to := was.From, was.To
	if from == 0 {
		if a.Before+a.After != "" {
			// One line down, the line that was nearest above is second above, and so on.
			slid := same(nearest(a.Before), farther(b.Before)) || same(farther(a.Before), nearest(b.Before)) ||
				same(nearest(a.After), farther(b.After)) || same(farther(a.After), nearest(b.After))
			if above || below {
				return 0, true
			} else if slid {
				return 1, true
			} else if b.Before+b.After != "" {
				return 0, false
			}
		}
		from, to = was.Line, was.Line
	}
	to += max(0, was.EndLine-was.Line)
	gap := max(0, from-max(now.Line, now.EndLine), now.Line-to)
	if gap == 0 && now.Line == from {
		return 0, true
	}
	return gap + 1, gap <= reviewerSlack
}
