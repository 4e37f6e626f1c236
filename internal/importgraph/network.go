package importgraph

import (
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
	arcs    map[graph.Arc]int
	nodeOf  func(file string) string
}

// Network joins the links of loaded files into a graph whose nodes are named by nodeOf.
func (p *Project) Network(files []string, nodeOf func(file string) string) *Network {
	n := &Network{numbers: make(map[string]int, len(files)), arcs: map[graph.Arc]int{}, nodeOf: nodeOf}
	var arcs []graph.Arc
	for _, file := range files {
		links := p.links[file]
		for i, link := range links {
			if !p.Counts(link) {
				continue
			}
			arc := graph.Arc{From: n.number(link.From), To: n.number(link.To), Solo: link.Kind == imports.Test}
			// Files drawn as one folder import each other without making a cycle of folders.
			withinFolder := arc.From == arc.To && NodeOf(link.From) != NodeOf(link.To)
			if _, known := n.arcs[arc]; !known && !withinFolder {
				n.arcs[arc] = len(arcs)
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
	arc, ok := n.arcs[graph.Arc{From: from, To: to, Solo: link.Kind == imports.Test}]
	return arc, ok && hasFrom && hasTo
}

// Members lists, sorted, the nodes of a tangle.
func (n *Network) Members(tangle []int) []string {
	members := map[string]bool{}
	for _, arc := range tangle {
		members[n.nodeOf(n.Links[arc].From)] = true
	}
	return slices.Sorted(maps.Keys(members))
}
