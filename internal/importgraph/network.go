package importgraph

import (
	"context"
	"maps"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph/graph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
)

// Network is the graph of the links that count. Of several between the same two nodes it holds the first.
type Network struct {
	*graph.Graph
	// Links gives the link behind each arc.
	Links []*Link
	// Nodes gives the name of each node.
	Nodes []string

	numbers map[string]int
	arcs    map[arcKey]int32
	nodeOf  func(file string) string
}

// arcKey is a graph.Arc in one word, as there can be millions.
type arcKey uint64

func keyOfArc(arc graph.Arc) arcKey {
	key := arcKey(arc.From)<<32 | arcKey(arc.To)<<1
	if arc.Solo {
		key |= 1
	}
	return key
}

// Loops returns the network of all that the starting files lead to. Each tangle that holds one of the files
// in through is exact, and no such file is left rough on a loop. Elsewhere there may be arcs too many.
//
// A real loop is also one among the sketched links. So it is enough to parse the files on those.
func (p *Project) Loops(ctx context.Context, starts, through []string) (*Network, error) {
	reached, err := p.Reach(ctx, starts)
	if err != nil {
		return nil, err
	}
	n := p.network(reached, NodeOf)
	if !slices.ContainsFunc(reached, p.IsRough) {
		return n, nil
	}
	wanted := map[string]bool{}
	for _, file := range through {
		wanted[file] = true
	}
	var rough []string
	for _, arcs := range n.Tangles() {
		members := n.Members(arcs)
		if slices.ContainsFunc(members, func(file string) bool { return wanted[file] }) {
			rough = append(rough, slices.DeleteFunc(members, func(file string) bool { return !p.IsRough(file) })...)
		}
	}
	if len(rough) == 0 {
		return n, nil
	}
	if err := p.Load(ctx, rough); err != nil {
		return nil, err
	}
	return p.network(reached, NodeOf), nil
}

// network joins the links of files that were read into a graph whose nodes are named by nodeOf.
func (p *Project) network(files []string, nodeOf func(file string) string) *Network {
	n := &Network{numbers: make(map[string]int, len(files)), arcs: make(map[arcKey]int32, len(files)), nodeOf: nodeOf}
	count := 0
	for _, file := range files {
		count += len(p.Links(file))
	}
	arcs := make([]graph.Arc, 0, count)
	n.Links = make([]*Link, 0, count)
	for _, file := range files {
		links := p.Links(file)
		for i, link := range links {
			if !p.Counts(link) {
				continue
			}
			arc := graph.Arc{From: n.number(link.From), To: n.number(link.To), Solo: link.Kind == imports.Test}
			// Files drawn as one folder import each other without making a cycle of folders.
			withinFolder := arc.From == arc.To && NodeOf(link.From) != NodeOf(link.To)
			if _, known := n.arcs[keyOfArc(arc)]; !known && !withinFolder {
				n.arcs[keyOfArc(arc)] = int32(len(arcs))
				arcs = append(arcs, arc)
				n.Links = append(n.Links, &links[i])
			}
		}
	}
	n.Graph = graph.New(len(n.Nodes), arcs)
	return n
}

func (n *Network) number(file string) int {
	node := n.nodeOf(file)
	number, ok := n.numbers[node]
	if !ok {
		number = len(n.Nodes)
		n.numbers[node] = number
		n.Nodes = append(n.Nodes, node)
	}
	return number
}

// ArcOf finds the arc between the ends of a link that counts.
func (n *Network) ArcOf(link Link) (int, bool) {
	from, hasFrom := n.numbers[n.nodeOf(link.From)]
	to, hasTo := n.numbers[n.nodeOf(link.To)]
	arc, ok := n.arcs[keyOfArc(graph.Arc{From: from, To: to, Solo: link.Kind == imports.Test})]
	return int(arc), ok && hasFrom && hasTo
}

// Members lists, sorted, the nodes of a tangle.
func (n *Network) Members(tangle []int) []string {
	members := map[string]bool{}
	for _, arc := range tangle {
		members[n.nodeOf(n.Links[arc].From)] = true
	}
	return slices.Sorted(maps.Keys(members))
}
