package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/claims"
)

type claimsCmd struct {
	Check    claimsCheckCmd    `cmd:"" help:"Check that every changed path lies inside the roots."`
	Triggers claimsTriggersCmd `cmd:"" help:"Print the sensitive globs that the change, or the given globs, overlap."`
}

type claimsCheckCmd struct {
	Dir    string   `arg:"" optional:"" help:"Any folder of the working tree (default: the current one)."`
	Roots  []string `required:"" sep:"none" placeholder:"GLOB" help:"Where changes may lie, from the top of the repository. Repeats."`
	Since  *string  `placeholder:"REV" help:"Count what was committed since this revision too."`
	Format string   `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *claimsCheckCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return claims.CheckCommand{Dir: c.Dir, Roots: c.Roots, Since: c.Since, Format: c.Format}.Run(ctx, streams)
}

type claimsTriggersCmd struct {
	Globs []string `arg:"" optional:"" name:"glob" help:"Paths that are about to be changed (default: all that is staged, unstaged or untracked)."`
	githook.Comparison
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *claimsTriggersCmd) Run(ctx context.Context, streams terminal.Streams) error {
	change, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer change.Close()
	noComparison := c.Comparison == githook.Comparison{}
	return claims.TriggersCommand{Globs: c.Globs, Uncommitted: noComparison, Format: c.Format}.Run(ctx, streams, change)
}
