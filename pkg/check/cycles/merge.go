package cycles

import (
	"context"
	"maps"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/graph"
)

// excuse drops what another parent of a merge brought along. An edge is excused only if it was on a cycle
// there already: two branches can each hold a harmless half of one.
func (c *comparison) excuse(ctx context.Context, other *comparison) error {
	maps.DeleteFunc(c.edited, func(file string, _ bool) bool { return !other.edited[file] })
	c.upward = slices.DeleteFunc(c.upward, notAmong(other.upward))
	c.unresolved = slices.DeleteFunc(c.unresolved, notAmong(other.unresolved))

	var starts []string
	for _, link := range c.edges {
		starts = append(starts, other.moves.oldPath(link.From))
	}
	network, err := other.base.Loops(ctx, starts, starts)
	if err != nil {
		return err
	}
	tangleOf := network.TangleOf()
	c.edges = slices.DeleteFunc(c.edges, func(link *importgraph.Link) bool {
		old := importgraph.Link{From: other.moves.oldPath(link.From), To: other.moves.oldPath(link.To), Kind: link.Kind}
		arc, existed := network.ArcOf(old)
		return existed && tangleOf[arc] != graph.NoTangle
	})
	return nil
}

func notAmong(links []importgraph.Link) func(importgraph.Link) bool {
	set := make(map[importgraph.Link]bool, len(links))
	for _, link := range links {
		set[link] = true
	}
	return func(link importgraph.Link) bool { return !set[link] }
}
