package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/setup"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type initCmd struct {
	installFlags
	NoWorkflow bool `help:"Leave out the GitHub workflow."`
}

func (c *initCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return c.edit(ctx, streams, func(in *setup.Installer) error {
		in.NoPrePush = c.NoPrePush
		return in.Init(ctx, c.targets(), !c.NoWorkflow)
	})
}
