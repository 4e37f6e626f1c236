package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type learningsCmd struct {
	Paths  []string `arg:"" optional:"" name:"path" help:"Only the learnings for these files and folders."`
	Format string   `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *learningsCmd) Run(ctx context.Context, streams terminal.Streams) error {
	found, err := review.LearningsHere(ctx, c.Paths)
	if err != nil {
		return err
	}
	switch {
	case c.Format == "json":
		return terminal.WriteJSON(streams.Out, append([]learnings.Learning{}, found...))
	case len(found) > 0:
		streams.Printf("%s", learnings.Format(found))
	case len(c.Paths) > 0:
		streams.Printf("No learnings in scope for %s.\n", text.Printable(text.List(c.Paths, 5)))
	default:
		streams.Printf("No learnings.\n")
	}
	return nil
}
