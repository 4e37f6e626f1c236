// Package graph finds the cycles in a directed graph, and draws one. Nothing here recurses or lists every
// cycle, so long chains and dense tangles are safe.
//
// A tangle is a strongly connected component that has a cycle: a largest set of nodes that all reach each other.
package graph

import "slices"

// Arc leads from one node to another. Nodes are numbered from 0.
type Arc struct {
	From, To int
	// Solo marks an arc that makes no cycle together with another Solo arc. A Go test's imports are like
	// that: one package is tested at a time.
	Solo bool
}

// Graph is a set of arcs, with its tangles worked out. Arcs are known by their index in the list given to
// New, and that order settles every tie. A Graph is not safe for concurrent use.
type Graph struct {
	arcs []Arc
	// out lists the arcs by the node that they leave; those of node n start at first[n].
	out, first []int
	component  []int
	search     search
}

// New returns the graph of the arcs among the given number of nodes.
func New(nodes int, arcs []Arc) *Graph {
	g := &Graph{arcs: arcs, out: make([]int, len(arcs)), first: make([]int, nodes+1)}
	for _, arc := range arcs {
		g.first[arc.From+1]++
	}
	for n := range nodes {
		g.first[n+1] += g.first[n]
	}
	next := slices.Clone(g.first)
	for i, arc := range arcs {
		g.out[next[arc.From]] = i
		next[arc.From]++
	}
	g.findComponents(nodes)
	return g
}

// findComponents numbers the strongly connected components, by Tarjan's algorithm on a stack of our own.
func (g *Graph) findComponents(nodes int) {
	g.component = make([]int, nodes) // 0 until known
	order := make([]int, nodes)
	low := make([]int, nodes)
	next := slices.Clone(g.first)
	var path, open []int
	visited := 0
	visit := func(n int) {
		visited++
		order[n] = visited
		low[n] = visited
		path = append(path, n)
		open = append(open, n)
	}
	for root := range nodes {
		if order[root] == 0 {
			visit(root)
		}
		for len(path) > 0 {
			n := path[len(path)-1]
			if next[n] < g.first[n+1] {
				to := g.arcs[g.out[next[n]]].To
				if order[to] == 0 {
					visit(to) // the arc is looked at again on the way back
					continue
				}
				next[n]++
				if g.component[to] == 0 {
					low[n] = min(low[n], low[to])
				}
				continue
			}
			path = path[:len(path)-1]
			for low[n] == order[n] && g.component[n] == 0 {
				g.component[open[len(open)-1]] = order[n]
				open = open[:len(open)-1]
			}
		}
	}
}

// inTangle reports whether both ends of an arc can reach each other, Solo arcs counted like any other.
func (g *Graph) inTangle(arc int) bool {
	return g.component[g.arcs[arc].From] == g.component[g.arcs[arc].To]
}

// Tangles groups the arcs that lie on a cycle by the largest sets of nodes that all reach each other.
// The arcs of a tangle, and the tangles by their first arc, are in rising order.
func (g *Graph) Tangles() [][]int {
	hasSolo := map[int]bool{}
	for i, arc := range g.arcs {
		if arc.Solo && g.inTangle(i) {
			hasSolo[g.component[arc.From]] = true
		}
	}
	var tangles [][]int
	place := map[int]int{}
	for i, arc := range g.arcs {
		component := g.component[arc.From]
		if !g.inTangle(i) || hasSolo[component] && g.Loop(i) == nil {
			continue
		}
		if _, ok := place[component]; !ok {
			place[component] = len(tangles)
			tangles = append(tangles, nil)
		}
		tangles[place[component]] = append(tangles[place[component]], i)
	}
	return tangles
}
