package cli

import (
	"context"
	"errors"
	"time"

	"github.com/gatepost/gatepost/internal/agent"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type agentHookCmd struct {
	Timeout time.Duration `placeholder:"DURATION" help:"Give up after this long (default: 9m before a command or a stop, otherwise 50s)."`
}

func (c *agentHookCmd) Run(ctx context.Context, streams terminal.Streams) error {
	if terminal.IsTerminal(streams.In) {
		return errors.New("this reads a coding agent's hook payload on standard input: set it up with `gatepost install --claude`, or another agent's flag")
	}
	return terminal.Exit(agent.Serve(ctx, streams, c.Timeout))
}
