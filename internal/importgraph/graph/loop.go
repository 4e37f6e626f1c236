package graph

import "slices"

// search is a breadth-first search that can be taken up again, so that the loops of all the arcs into one
// node cost one search. A state is a node's number doubled, plus 1 once a Solo arc has been used.
type search struct {
	round int
	start int
	seen  []int // the round in which each state was reached
	via   []int // the arc that reached it
	from  []int // the state that this arc left
	depth []int
	queue []int
	done  int // how much of the queue has been expanded
}

// Loop returns a shortest cycle that starts with the arc, as a list of arcs, or nil if it lies on none.
// Asking in a row for arcs that lead to the same node is cheapest.
func (g *Graph) Loop(arc int) []int {
	if !g.inTangle(arc) {
		return nil
	}
	s := &g.search
	if start := stateAfter(0, g.arcs[arc]); s.round == 0 || start != s.start {
		s.restart(start, 2*len(g.component))
	}
	goal := 2 * g.arcs[arc].From
	for !s.reached(goal) && !s.reached(goal+1) {
		if s.done == len(s.queue) {
			return nil
		}
		g.expand()
	}
	if !s.reached(goal) || s.reached(goal+1) && s.depth[goal+1] < s.depth[goal] {
		goal++
	}
	var loop []int
	for state := goal; state != s.start; state = s.from[state] {
		loop = append(loop, s.via[state])
	}
	loop = append(loop, arc)
	slices.Reverse(loop)
	return loop
}

func stateAfter(state int, arc Arc) int {
	if arc.Solo {
		return 2*arc.To + 1
	}
	return 2*arc.To + state%2
}

func (s *search) restart(start, states int) {
	if s.seen == nil {
		s.seen = make([]int, states)
		s.via = make([]int, states)
		s.from = make([]int, states)
		s.depth = make([]int, states)
	}
	s.round++
	s.start = start
	s.queue = append(s.queue[:0], start)
	s.done = 0
	s.seen[start] = s.round
	s.depth[start] = 0
}

func (s *search) reached(state int) bool { return s.seen[state] == s.round }

// expand follows the arcs out of the next state in the queue.
func (g *Graph) expand() {
	s := &g.search
	state := s.queue[s.done]
	s.done++
	for _, i := range g.out[g.first[state/2]:g.first[state/2+1]] {
		next := stateAfter(state, g.arcs[i])
		if s.reached(next) || !g.inTangle(i) || g.arcs[i].Solo && state%2 == 1 {
			continue
		}
		s.seen[next] = s.round
		s.via[next] = i
		s.from[next] = state
		s.depth[next] = s.depth[state] + 1
		s.queue = append(s.queue, next)
	}
}
