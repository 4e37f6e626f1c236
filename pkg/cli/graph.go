package cli

import (
	"context"
	"fmt"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/importgraph/jsparse/esbuild"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

type graphCmd struct {
	Cycles  bool   `help:"Draw only the imports that lie on a cycle."`
	Format  string `enum:"mermaid,dot,json" default:"mermaid" help:"Output format: ${enum}."`
	By      string `enum:"file,folder" default:"file" help:"What a node is: ${enum}."`
	NoCache bool   `help:"Bypass every cache."`
	Path    string `arg:"" optional:"" help:"Draw the imports of this file or folder (default: the whole repository)."`
}

func (g *graphCmd) Run(ctx context.Context, streams terminal.Streams) error {
	c, err := change.Open(ctx, change.Spec{Comparison: change.Worktree})
	if err != nil {
		return err
	}
	defer c.Close()
	view, err := g.view(ctx, c)
	if err != nil {
		return err
	}
	switch g.Format {
	case "json":
		err = terminal.WriteJSON(streams.Out, view)
	case "dot":
		_, err = fmt.Fprint(streams.Out, view.Picture().DOT())
	default:
		_, err = fmt.Fprint(streams.Out, view.Picture().Mermaid())
	}
	for _, u := range view.Unresolved {
		streams.Warnf("%s:%d: cannot resolve %q\n", text.Printable(u.File), u.Line, u.Import)
	}
	for _, u := range view.Unreadable {
		streams.Warnf("%s\n", text.Printable(u.File+": "+u.Reason))
	}
	if err == nil && len(view.Unreadable) > 0 {
		return fmt.Errorf("the graph is incomplete: %s could not be parsed", text.Count(len(view.Unreadable), "file"))
	}
	return err
}

func (g *graphCmd) view(ctx context.Context, c *change.Change) (*importgraph.View, error) {
	cfg, err := config.Load(ctx, c)
	if err != nil {
		return nil, err
	}
	scope := importgraph.Scope{Path: ".", ByFolder: g.By == "folder", CyclesOnly: g.Cycles}
	if g.Path != "" {
		if scope.Path, err = git.RepositoryPath(c.Root, g.Path); err != nil {
			return nil, err
		}
	}
	store := importgraph.OpenStore(c, g.NoCache)
	store.Parser = esbuild.Parse
	defer store.Save(ctx)
	project, err := importgraph.Open(ctx, c.Head, store, cfg)
	if err != nil {
		return nil, err
	}
	return project.View(ctx, scope)
}
