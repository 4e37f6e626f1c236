package main

import (
	"context"

	"github.com/gatepost/gatepost/internal/cli"
	"github.com/gatepost/gatepost/internal/hook"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/pkg/check"
)

type checkCmd struct {
	hook.Flags
	Names []string `arg:"" optional:"" name:"name" help:"Checks to run (default: all that apply), or none."`
}

func (c *checkCmd) Run(ctx context.Context, streams cli.Streams) error {
	return c.Check(ctx, streams, nil, func(_ context.Context, pass *check.Pass) ([]check.Check, error) {
		return suite.Select(pass.Config, c.Names)
	})
}
