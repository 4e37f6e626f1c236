package cycles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/graph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

const (
	// A loop with more steps than these is shown by its two ends, in a title or picture and in a body.
	maxShortLoop = 10
	maxLongLoop  = 60
)

func (c *comparison) outcome() check.Outcome {
	var out check.Outcome
	if c.change.Comparison == change.All {
		out.Head = c.tangleFindings()
	} else {
		out.Head, out.Partial = c.newLoopFindings()
	}
	for _, link := range c.upward {
		out.Head = append(out.Head, c.layerFinding(link))
	}
	for _, link := range c.unresolved {
		f := at(link, ruleUnresolved, link.Spec)
		f.Kind = finding.Advisory
		f.Severity = finding.Minor
		f.Title = fmt.Sprintf("cannot resolve %q, so a cycle through it would be missed", text.Clip(link.Spec, 200))
		f.Hint = "fix the path or the alias, or add the file to the commit; if it is generated: gatepost:allow " + ruleUnresolved + " -- REASON"
		out.Head = append(out.Head, f)
	}
	return out
}

func at(link importgraph.Link, rule, subject string) finding.Finding {
	return finding.Finding{Rule: rule, File: link.From, Line: link.Line, Column: link.Column, Subject: subject}
}

func (c *comparison) layerFinding(link importgraph.Link) finding.Finding {
	layers := c.config.Cycles.Layers
	target := importgraph.NodeOf(link.To)
	f := at(link, ruleLayer, target)
	f.Title = fmt.Sprintf("layer %s may not import the later layer %s", layers[c.layerOf(link.From)], layers[c.layerOf(link.To)])
	f.Body = fmt.Sprintf("%s imports %s.", link.From, target)
	f.Hint = "move what is shared into the earlier layer, or have the later one pass it in"
	return f
}

// tangleFindings reports each tangle once, at its first import.
func (c *comparison) tangleFindings() []finding.Finding {
	var findings []finding.Finding
	for _, arcs := range c.network.Tangles() {
		link := *c.network.Links[arcs[0]]
		loop := c.network.Loop(arcs[0])
		f := c.loopFinding(link, loop)
		if len(arcs) > len(loop) {
			unit := "file"
			if imports.LanguageOf(link.From) == imports.Go {
				unit = "package"
			}
			f.Body += fmt.Sprintf("\nThis loop is part of a tangle of %s and %s; `gatepost graph --cycles` draws it.",
				text.Count(len(c.network.Members(arcs)), unit), text.Count(len(arcs), "import"))
		}
		findings = append(findings, f)
	}
	return findings
}

// loopFinding describes a loop of arcs, of which link is the first.
func (c *comparison) loopFinding(link importgraph.Link, arcs []int) finding.Finding {
	loop := []importgraph.Link{link}
	for _, next := range arcs[1:] {
		loop = append(loop, *c.network.Links[next])
	}
	nodes := abridge(loop, maxShortLoop, func(step importgraph.Link) string { return importgraph.NodeOf(step.From) })
	f := at(link, ruleCycle, importgraph.NodeOf(link.To))
	f.Title = "import cycle: " + strings.Join(nodes, " → ") + " → " + nodes[0]
	f.Body = strings.Join(abridge(loop, maxLongLoop, describeStep), "\n")
	f.Hint = "move what both need into a module that imports neither, or explain it in a comment: gatepost:allow " + ruleCycle + " -- REASON"
	picture := graph.Picture{Nodes: nodes}
	for i := range nodes {
		picture.Lines = append(picture.Lines, graph.Line{From: i, To: (i + 1) % len(nodes), Marked: i == 0})
	}
	picture.Lines[0].Label = "this import"
	f.Diagram = picture.Mermaid()
	return f
}

func describeStep(link importgraph.Link) string {
	step := fmt.Sprintf("- %s:%d imports %s", link.From, link.Line, importgraph.NodeOf(link.To))
	switch {
	case link.Implied:
		return step + " on the way to " + link.Spec
	case link.Kind == imports.Type:
		return step + " for its types"
	}
	return step
}

// abridge describes each step of a loop, or only its two ends if it has more than limit.
func abridge(loop []importgraph.Link, limit int, describe func(importgraph.Link) string) []string {
	left := len(loop) - limit
	if left > 0 {
		loop = slices.Concat(loop[:limit/2], loop[len(loop)-limit/2:])
	}
	words := make([]string, len(loop))
	for i, link := range loop {
		words[i] = describe(link)
	}
	if left > 0 {
		return slices.Insert(words, limit/2, fmt.Sprintf("… %d more …", left))
	}
	return words
}
