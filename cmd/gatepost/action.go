package main

import (
	"context"
	"os"

	"github.com/gatepost/gatepost/action"
	"github.com/gatepost/gatepost/internal/cli"
)

type actionCmd struct{}

func (actionCmd) Help() string {
	return "It reads the runner's GITHUB_* variables, and the inputs of action.yml as INPUT_TOKEN, INPUT_FAIL_ON and so on."
}

func (actionCmd) Run(ctx context.Context, streams cli.Streams) error {
	return cli.Exit(action.Run(ctx, os.Getenv, streams.Out))
}
