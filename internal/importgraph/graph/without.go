package graph

import "slices"

// Without returns the graph with some arcs taken out. The others keep their numbers.
func (g *Graph) Without(removed []int) *Graph {
	// An arc that leads to a node with no way out lies on no cycle.
	deadEnd := len(g.component)
	arcs := slices.Clone(g.arcs)
	for _, arc := range removed {
		arcs[arc].To = deadEnd
	}
	return New(deadEnd+1, arcs)
}

// NoTangle is the tangle of an arc that lies on no cycle.
const NoTangle = -1

// TangleOf gives, for each arc, the number of its tangle.
func (g *Graph) TangleOf() []int {
	tangleOf := slices.Repeat([]int{NoTangle}, len(g.arcs))
	for number, arcs := range g.Tangles() {
		for _, arc := range arcs {
			tangleOf[arc] = number
		}
	}
	return tangleOf
}
