package cycles

import (
	"context"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/graph"
	"github.com/gatepost/gatepost/pkg/finding"
)

// findOldTangles reads the base's tangles around the new imports that lie on a loop. It costs a
// second graph, so it is done only where the config gives them a severity of their own.
func (c *comparison) findOldTangles(ctx context.Context) error {
	if c.config.Cycles.TangleSeverity == "" {
		return nil
	}
	tangleOf := c.network.TangleOf()
	var targets []string
	for _, next := range c.newImports() {
		if tangleOf[next.arc] != graph.NoTangle {
			targets = append(targets, c.moves.oldPath(next.link.To))
		}
	}
	old, err := c.base.Loops(ctx, targets, targets)
	if err != nil {
		return err
	}
	c.oldTangles = map[string]int{}
	for i, arcs := range old.Tangles() {
		for _, arc := range arcs {
			c.oldTangles[c.headNode(old.Links[arc].To)] = i + 1
		}
	}
	return nil
}

// isInOldTangle reports whether the two ends of a new import each led to the other at the base.
func (c *comparison) isInOldTangle(next newImport) bool {
	tangle := c.oldTangles[importgraph.NodeOf(next.link.From)]
	return tangle != 0 && tangle == c.oldTangles[importgraph.NodeOf(next.link.To)]
}

// severityOf is the severity of a finding about some new imports, or empty for the check's own.
func (c *comparison) severityOf(imports ...newImport) finding.Severity {
	for _, next := range imports {
		if !c.isInOldTangle(next) {
			return ""
		}
	}
	return c.config.Cycles.TangleSeverity
}
