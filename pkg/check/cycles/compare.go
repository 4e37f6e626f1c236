package cycles

import (
	"context"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// comparison is what the head's links add to a base's.
type comparison struct {
	change     *change.Change
	config     *config.Config
	base, head *importgraph.Project
	moves      moves
	// edited holds the changed files, less those that only moved, and are read as they were before.
	edited map[string]bool
	layers map[string]int

	// The new links, in order of file and line. Those in edges count towards cycles.
	edges              []*importgraph.Link
	upward, unresolved []importgraph.Link
	// network holds all that the new edges lead to.
	network *importgraph.Network
	// oldTangles numbers the base's tangles from 1, by the head's names of their nodes.
	oldTangles map[string]int
}

// edge is a link between two nodes, by their names in the head.
type edge struct {
	to   string
	test bool
}

func compare(ctx context.Context, ch *change.Change, cfg *config.Config, store *importgraph.Store, head *importgraph.Project) (*comparison, error) {
	base, err := importgraph.Open(ctx, ch.Base, store, cfg)
	if err != nil {
		return nil, err
	}
	c := &comparison{change: ch, config: cfg, base: base, head: head, edited: map[string]bool{}, layers: map[string]int{}}
	for _, f := range ch.Files {
		readAsBefore := imports.LanguageOf(f.New.Path) == imports.LanguageOf(f.Old.Path) && !cfg.Excludes(f.Old.Path)
		c.edited[f.New.Path] = f.New.ID != f.Old.ID || !readAsBefore
	}
	if ch.Comparison == change.All {
		return c, c.findAll(ctx)
	}
	return c, c.findNew(ctx)
}

// findAll judges the head alone. No file has changed, so none is parsed merely to check its syntax.
func (c *comparison) findAll(ctx context.Context) error {
	files := c.head.Sources()
	var err error
	c.network, err = c.head.Loops(ctx, files, files)
	if err != nil {
		return err
	}
	files, err = c.confirmFaults(ctx, files)
	for _, file := range files {
		c.compareLayers(file)
		c.compareUnresolved(file)
	}
	return err
}

func (c *comparison) findNew(ctx context.Context) error {
	files, added, err := c.suspects(ctx)
	if err != nil {
		return err
	}
	if err := c.head.Sketch(ctx, files); err != nil {
		return err
	}
	nearAdded, err := c.head.Reach(ctx, added)
	if err != nil {
		return err
	}
	if err := c.findMoves(ctx); err != nil {
		return err
	}
	files, err = c.narrow(ctx, sortedSet(append(files, nearAdded...)))
	if err != nil {
		return err
	}
	if err := c.findNewLinks(ctx, files); err != nil {
		return err
	}
	importers := make([]string, len(c.edges))
	targets := make([]string, len(c.edges))
	for i, link := range c.edges {
		importers[i] = link.From
		targets[i] = link.To
	}
	c.network, err = c.head.Loops(ctx, targets, importers)
	return err
}

func (c *comparison) findNewLinks(ctx context.Context, files []string) error {
	var olds []string
	packages := map[string]map[edge]bool{}
	for _, file := range files {
		old := c.moves.oldPath(file)
		olds = append(olds, old)
		node := importgraph.NodeOf(file)
		inGoPackage := node != file
		if inGoPackage && packages[node] == nil {
			packages[node] = map[edge]bool{}
			olds = append(olds, c.base.GoFiles(node)...)
		}
	}
	if err := c.base.Confirm(ctx, sortedSet(olds)); err != nil {
		return err
	}
	// A Go package keeps an edge when the import moves from one of its files to another.
	for node, edges := range packages {
		for _, old := range c.base.GoFiles(node) {
			c.addOldEdges(edges, old)
		}
	}
	for _, file := range files {
		c.compareEdges(file, packages[importgraph.NodeOf(file)])
		c.compareLayers(file)
		c.compareUnresolved(file)
	}
	return c.head.Err()
}

func (c *comparison) addOldEdges(edges map[edge]bool, old string) {
	for _, link := range c.base.Links(old) {
		if c.base.Counts(link) {
			to := c.headNode(link.To)
			edges[edge{to, true}] = true
			edges[edge{to, link.Kind == imports.Test}] = true
		}
	}
}

func (c *comparison) compareEdges(file string, ofPackage map[edge]bool) {
	known := map[edge]bool{}
	c.addOldEdges(known, c.moves.oldPath(file))
	links := c.head.Links(file)
	for i, link := range links {
		e := edge{to: importgraph.NodeOf(link.To), test: link.Kind == imports.Test}
		if c.head.Counts(link) && !known[e] && !ofPackage[e] {
			known[e] = true
			c.edges = append(c.edges, &links[i])
		}
	}
}

// layerOf is the index of the first layer that holds a file, or -1.
func (c *comparison) layerOf(file string) int {
	layer, ok := c.layers[file]
	if !ok {
		layer = slices.IndexFunc(c.config.Cycles.Layers, func(pattern string) bool { return glob.Match(pattern, file) })
		c.layers[file] = layer
	}
	return layer
}

// goesUp reports whether a link, of whatever kind, leads from an earlier layer into a later one.
func (c *comparison) goesUp(link importgraph.Link) bool {
	if len(c.config.Cycles.Layers) == 0 {
		return false
	}
	return link.To != "" && !link.Implied && c.layerOf(link.From) >= 0 && c.layerOf(link.From) < c.layerOf(link.To)
}

func (c *comparison) compareLayers(file string) {
	if len(c.config.Cycles.Layers) == 0 {
		return
	}
	known := map[string]bool{}
	for _, link := range c.base.Links(c.moves.oldPath(file)) {
		if c.goesUp(link) {
			known[c.headNode(link.To)] = true
		}
	}
	for _, link := range c.head.Links(file) {
		if c.goesUp(link) && !known[importgraph.NodeOf(link.To)] {
			known[importgraph.NodeOf(link.To)] = true
			c.upward = append(c.upward, link)
		}
	}
}

func (c *comparison) compareUnresolved(file string) {
	old := c.moves.oldPath(file)
	nameOf := func(link importgraph.Link) string {
		if old != file { // the way to the missing module was rewritten with the move
			return path.Base(link.Spec)
		}
		return link.Spec
	}
	known := map[string]bool{}
	for _, link := range c.base.Links(old) {
		if link.Missing {
			known[nameOf(link)] = true
		}
	}
	for _, link := range c.dangling(file) {
		if !known[nameOf(link)] {
			known[nameOf(link)] = true
			c.unresolved = append(c.unresolved, link)
		}
	}
}

// dangling lists a file's links that should lead into the repository and do not.
func (c *comparison) dangling(file string) []importgraph.Link {
	wasLocal := map[string]bool{}
	if imports.LanguageOf(file).Family() == imports.JavaScript {
		for _, link := range c.base.Links(c.moves.oldPath(file)) {
			wasLocal[link.Spec] = wasLocal[link.Spec] || link.To != ""
		}
	}
	var links []importgraph.Link
	for _, link := range c.head.Links(file) {
		// An alias that was taken away leaves a name that looks like a package's.
		lostAlias := link.To == "" && wasLocal[link.Spec] && !c.head.Declared(file, link.Spec)
		if link.Missing || lostAlias {
			links = append(links, link)
		}
	}
	return links
}
