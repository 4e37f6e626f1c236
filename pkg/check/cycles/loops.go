package cycles

import (
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/graph"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// maxPerTangle is how many loops in one tangle get a finding of their own.
const maxPerTangle = 25

// newImport is a link that the change adds, with its arc in the network.
type newImport struct {
	link *importgraph.Link
	arc  int
}

// newLoopFindings reports each loop that new imports close, and whether it had to sum some up.
//
// An import that is reported is taken out of the graph before the next is looked at. So a loop of
// several new imports is reported once, and every new loop passes through a reported import:
// allowing one import cannot hide a loop that exists without it.
func (c *comparison) newLoopFindings() (findings []finding.Finding, summed bool) {
	tangleOf := c.network.TangleOf()
	reported := map[int]int{}
	overflow := map[int][]newImport{}
	remaining := c.network.Graph
	pending := c.newImports()
	for len(pending) > 0 {
		var leaders []newImport
		leaders, pending = firstInEachTangle(remaining, pending)
		var removed []int
		for _, leader := range leaders {
			tangle := tangleOf[leader.arc]
			if reported[tangle] == maxPerTangle {
				overflow[tangle] = append(overflow[tangle], leader)
				continue
			}
			reported[tangle]++
			removed = append(removed, leader.arc)
			f := c.loopFinding(*leader.link, remaining.Loop(leader.arc))
			f.Severity = c.severityOf(leader)
			findings = append(findings, f)
		}
		pending = slices.DeleteFunc(pending, func(next newImport) bool {
			tangle := tangleOf[next.arc]
			if overflow[tangle] != nil {
				overflow[tangle] = append(overflow[tangle], next)
			}
			return overflow[tangle] != nil
		})
		if len(pending) > 0 {
			remaining = remaining.Without(removed)
		}
	}
	for _, rest := range overflow {
		f := overflowFinding(rest)
		f.Severity = c.severityOf(rest...)
		findings = append(findings, f)
	}
	finding.Sort(findings)
	return findings, len(overflow) > 0
}

// newImports lists the new links that are part of the network, one for each arc.
func (c *comparison) newImports() []newImport {
	imports := make([]newImport, 0, len(c.edges))
	seen := make([]bool, len(c.network.Links))
	for _, link := range c.edges {
		arc, reached := c.network.ArcOf(*link)
		if reached && !seen[arc] {
			seen[arc] = true
			imports = append(imports, newImport{link, arc})
		}
	}
	// Those inside an old tangle go last, or a loop that widens it could be reported as one of them.
	inside := slices.DeleteFunc(slices.Clone(imports), func(next newImport) bool { return !c.isInOldTangle(next) })
	imports = append(slices.DeleteFunc(imports, c.isInOldTangle), inside...)
	return imports
}

// firstInEachTangle drops the imports that lie on no loop, and splits off the first in each tangle.
// Those share no loop, so they can be taken out of the graph together. It overwrites the list.
func firstInEachTangle(g *graph.Graph, imports []newImport) (first, rest []newImport) {
	tangleOf := g.TangleOf()
	seen := map[int]bool{}
	rest = imports[:0]
	for _, next := range imports {
		tangle := tangleOf[next.arc]
		switch {
		case tangle == graph.NoTangle:
		case seen[tangle]:
			rest = append(rest, next)
		default:
			seen[tangle] = true
			first = append(first, next)
		}
	}
	return first, rest
}

// overflowFinding has no line, so that no inline comment can allow all that it stands for.
func overflowFinding(rest []newImport) finding.Finding {
	return finding.Finding{
		Rule: ruleCycle, File: rest[0].link.From, Subject: "more in the same tangle",
		Title: "import cycle: " + text.Count(len(rest), "more new import") + " in the same tangle",
		Hint:  "`gatepost graph --cycles` draws them all",
	}
}
