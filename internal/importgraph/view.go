package importgraph

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/graph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
)

// Scope chooses what a View shows.
type Scope struct {
	// Path is a file or folder, "." for all, whose imports are shown.
	Path     string
	ByFolder bool
	// CyclesOnly shows, in place of those imports, every tangle that a node in Path is part of.
	CyclesOnly bool
}

// View is an import graph for people and programs. Its lists are sorted.
type View struct {
	Version    int          `json:"version"`
	Nodes      []string     `json:"nodes"`
	Edges      []Edge       `json:"edges"`
	Tangles    [][]string   `json:"tangles"`
	Unresolved []Unresolved `json:"unresolved"`
	Unreadable []Unreadable `json:"unreadable"`
}

// Edge stands for all the imports from one node to another, by the first of the strongest kind.
type Edge struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Kind  string `json:"kind"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	Cycle bool   `json:"cycle"`

	strength int
}

// Unresolved is a local import that leads nowhere.
type Unresolved struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Import string `json:"import"`
}

// Unreadable is a file that does not parse.
type Unreadable struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

func (s Scope) holds(file string) bool {
	return s.Path == "." || file == s.Path || strings.HasPrefix(file, s.Path+"/")
}

func (s Scope) nodeOf(file string) string {
	if s.ByFolder {
		return path.Dir(file)
	}
	return NodeOf(file)
}

// View reads what the scope needs and returns its graph.
func (p *Project) View(ctx context.Context, scope Scope) (*View, error) {
	shown := slices.DeleteFunc(p.Sources(), func(file string) bool { return !scope.holds(file) })
	if len(shown) == 0 && scope.Path != "." {
		return nil, fmt.Errorf("no source file at %s: it is missing, ignored, excluded or in another language", scope.Path)
	}
	starts := shown
	if scope.ByFolder { // a cycle of folders can pass through files that do not reach each other
		starts = p.Sources()
	}
	reached, err := p.reach(ctx, starts, scanned)
	if err != nil {
		return nil, err
	}
	v := &View{Version: 1, Nodes: []string{}, Edges: []Edge{}, Tangles: [][]string{}, Unresolved: []Unresolved{}, Unreadable: []Unreadable{}}
	network := p.network(reached, scope.nodeOf)
	onCycle := v.addTangles(network, scope, shown)
	for _, file := range shown {
		for _, link := range p.Links(file) {
			if link.Missing {
				v.Unresolved = append(v.Unresolved, Unresolved{file, link.Line, link.Spec})
			}
		}
		if !scope.CyclesOnly {
			v.Nodes = append(v.Nodes, scope.nodeOf(file))
		}
	}
	v.Unresolved = slices.Compact(v.Unresolved)
	if scope.CyclesOnly {
		shown = reached
	}
	for _, file := range shown {
		for _, link := range p.Links(file) {
			arc, ok := network.ArcOf(link)
			v.addEdge(link, scope, ok && onCycle[arc] && p.Counts(link))
		}
	}
	v.deduplicate()
	problems := p.Unreadable()
	for _, file := range slices.Sorted(maps.Keys(problems)) {
		v.Unreadable = append(v.Unreadable, Unreadable{file, problems[file]})
	}
	return v, nil
}

// addTangles lists the tangles that any of the files is part of, and returns their arcs.
func (v *View) addTangles(network *Network, scope Scope, files []string) map[int]bool {
	wanted := map[string]bool{}
	onCycle := map[int]bool{}
	for _, file := range files {
		wanted[scope.nodeOf(file)] = true
	}
	for _, arcs := range network.Tangles() {
		members := network.Members(arcs)
		if slices.ContainsFunc(members, func(node string) bool { return wanted[node] }) {
			v.Tangles = append(v.Tangles, members)
			for _, arc := range arcs {
				onCycle[arc] = true
			}
		}
	}
	return onCycle
}

func (v *View) addEdge(link Link, scope Scope, onCycle bool) {
	if link.To == "" || scope.CyclesOnly && !onCycle {
		return
	}
	edge := Edge{
		From: scope.nodeOf(link.From), To: scope.nodeOf(link.To),
		Kind: link.Kind.String(), File: link.From, Line: link.Line, Cycle: onCycle,
	}
	if edge.From == edge.To && !onCycle {
		return
	}
	weakestFirst := []imports.Kind{imports.Type, imports.Lazy, imports.Test, imports.Load}
	edge.strength = slices.Index(weakestFirst, link.Kind)
	if onCycle {
		edge.strength += len(weakestFirst)
	}
	v.Edges = append(v.Edges, edge)
}

// deduplicate leaves one edge between two nodes, and lists each node once.
func (v *View) deduplicate() {
	slices.SortStableFunc(v.Edges, func(a, b Edge) int {
		return cmp.Or(strings.Compare(a.From, b.From), strings.Compare(a.To, b.To), b.strength-a.strength)
	})
	v.Edges = slices.CompactFunc(v.Edges, func(a, b Edge) bool { return a.From == b.From && a.To == b.To })
	for _, edge := range v.Edges {
		v.Nodes = append(v.Nodes, edge.From, edge.To)
	}
	slices.Sort(v.Nodes)
	v.Nodes = slices.Compact(v.Nodes)
}

// Picture draws edges on a cycle marked, and those that do not exist at load time dashed.
func (v *View) Picture() graph.Picture {
	picture := graph.Picture{Nodes: v.Nodes}
	for _, edge := range v.Edges {
		from, _ := slices.BinarySearch(v.Nodes, edge.From)
		to, _ := slices.BinarySearch(v.Nodes, edge.To)
		picture.Lines = append(picture.Lines, graph.Line{From: from, To: to, Dashed: edge.Kind != imports.Load.String(), Marked: edge.Cycle})
	}
	return picture
}
