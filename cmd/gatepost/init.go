package main

import (
	"context"

	"github.com/gatepost/gatepost/internal/cli"
	"github.com/gatepost/gatepost/internal/install"
)

type initCmd struct {
	installFlags
	NoWorkflow bool `help:"Leave out the GitHub workflow."`
}

func (c *initCmd) Run(ctx context.Context, streams cli.Streams) error {
	return c.edit(ctx, streams, func(in *install.Installer) error {
		in.NoPrePush = c.NoPrePush
		return in.Init(ctx, c.targets(), !c.NoWorkflow)
	})
}
