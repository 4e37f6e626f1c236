package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/text/terminal"
)

type initCmd struct {
	installFlags
	NoWorkflow bool `help:"Leave out the GitHub workflow."`
}

func (c *initCmd) Run(ctx context.Context, streams terminal.Streams) error {
	in := c.installer()
	return in.Run(ctx, streams, func() error { return in.Init(ctx, c.choice().InstallTargets(), !c.NoWorkflow) })
}
