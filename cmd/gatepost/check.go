package main

import (
	"context"
	"slices"

	"github.com/gatepost/gatepost/internal/cli"
	"github.com/gatepost/gatepost/internal/hook"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/pkg/check"
)

type checkCmd struct {
	hook.Flags
	Hook  *string  `xor:"comparison" enum:"pre-commit,pre-merge-commit,pre-push" placeholder:"NAME" help:"Run as this git hook: ${enum}."`
	Names []string `arg:"" optional:"" name:"name" help:"Checks to run (default: all that apply), or none."`
}

func (c *checkCmd) Run(ctx context.Context, streams cli.Streams) error {
	if c.Hook != nil && *c.Hook == "pre-push" {
		return c.CheckPush(ctx, streams, c.selectChecks)
	}
	return c.Check(ctx, streams, nil, c.selectChecks)
}

func (c *checkCmd) selectChecks(_ context.Context, pass *check.Pass) ([]check.Check, error) {
	checks, err := suite.Select(pass.Config, c.Names)
	if c.Hook != nil && *c.Hook != "pre-push" && len(c.Names) == 0 {
		// Moves are left to the commit-msg hook: only there is a Move-Allow trailer known.
		checks = slices.DeleteFunc(checks, func(c check.Check) bool { return c.Name == "move" })
	}
	for i := range checks {
		if checks[i].Name == "move" && len(c.Names) == 0 && insideCommit(pass.Change) {
			checks[i].Run = previewMoves
		}
	}
	return checks, err
}
