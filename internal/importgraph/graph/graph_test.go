package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// shortestByTrial is the length of the shortest way from a node to the goal, found by trying every way.
func shortestByTrial(arcs []Arc, at, goal int, usedSolo bool, steps int) int {
	const never = 1000
	if at == goal {
		return 0
	}
	best := never
	for _, arc := range arcs {
		if steps > 0 && arc.From == at && (!arc.Solo || !usedSolo) {
			best = min(best, 1+shortestByTrial(arcs, arc.To, goal, usedSolo || arc.Solo, steps-1))
		}
	}
	return best
}

func TestLoopsAgreeWithTryingEveryWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		nodes := 1 + random.IntN(6)
		arcs := make([]Arc, random.IntN(10))
		for i := range arcs {
			arcs[i] = Arc{random.IntN(nodes), random.IntN(nodes), random.IntN(4) == 0}
		}
		g := New(nodes, arcs)
		tangled := slices.Concat(g.Tangles()...)
		for i, arc := range arcs {
			want := 1 + shortestByTrial(arcs, arc.To, arc.From, arc.Solo, nodes)
			if want > nodes {
				want = 0
			}
			loop := g.Loop(i)
			if len(loop) != want || slices.Contains(tangled, i) != (want > 0) {
				t.Fatalf("arc %d of %v: loop %v and tangled arcs %v, want a loop of %d", i, arcs, loop, tangled, want)
			}
			for step, index := range loop {
				if loop[0] != i || arcs[index].To != arcs[loop[(step+1)%len(loop)]].From {
					t.Fatalf("arc %d of %v: %v is no loop from it", i, arcs, loop)
				}
			}
		}
	}
}

func TestLongChainAndDenseTangle(t *testing.T) {
	const chain, dense = 200_000, 300
	var arcs []Arc
	for n := range chain {
		arcs = append(arcs, Arc{From: n, To: (n + 1) % chain})
	}
	for n := range dense * dense {
		arcs = append(arcs, Arc{From: chain + n/dense, To: chain + n%dense})
	}
	g := New(chain+dense, arcs)
	if tangles := g.Tangles(); len(tangles) != 2 || len(tangles[0]) != chain || len(tangles[1]) != dense*dense {
		t.Errorf("got %d tangles, want the ring and the dense one", len(tangles))
	}
	if long, short := len(g.Loop(0)), len(g.Loop(chain+1)); long != chain || short != 2 {
		t.Errorf("loops of %d and %d arcs, want %d and 2", long, short, chain)
	}
}

func TestNamesStayText(t *testing.T) {
	p := Picture{Nodes: []string{"a\"]\n```<b>\\", "é/[id].ts"}, Lines: []Line{{From: 0, To: 1, Label: "x|y", Dashed: true, Marked: true}}}
	const mermaid = `flowchart LR
  n0["a#34;#93;#10;#96;#96;#96;#60;b#62;#92;"]
  n1["é/#91;id#93;.ts"]
  n0 -.->|"x#124;y"| n1
  linkStyle 0 stroke:#cf222e,stroke-width:2px
`
	if got := p.Mermaid(); got != mermaid {
		t.Errorf("got\n%s\nwant\n%s", got, mermaid)
	}
	const name = `"a\"]\n` + "```" + `<b>\\"`
	const dot = "digraph imports {\n  rankdir=LR;\n  node [shape=box];\n  " + name + ";\n  \"é/[id].ts\";\n  " +
		name + ` -> "é/[id].ts" [label="x|y", style=dashed, color="#cf222e", penwidth=2];` + "\n}\n"
	if got := p.DOT(); got != dot {
		t.Errorf("got\n%s\nwant\n%s", got, dot)
	}
}
