package cli

import (
	"context"
	"os"

	"github.com/gatepost/gatepost/action"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type actionCmd struct{}

func (actionCmd) Help() string {
	return "It reads the runner's GITHUB_* variables, and the inputs of action.yml as INPUT_TOKEN, INPUT_FAIL_ON and so on."
}

func (actionCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return terminal.Exit(action.Run(ctx, os.Getenv, streams.Out))
}
