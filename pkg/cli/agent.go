package cli

import (
	"context"
	"errors"
	"time"

	"github.com/gatepost/gatepost/internal/agent"
	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type agentHookCmd struct {
	Timeout time.Duration `placeholder:"DURATION" help:"Give up and block after this long (default: 9m before a command, 50s after an edit)."`
}

func (c *agentHookCmd) Run(ctx context.Context, streams terminal.Streams) error {
	if terminal.IsTerminal(streams.In) {
		return errors.New("this reads a coding agent's hook payload on standard input: set it up with `gatepost install --claude` or `--codex`")
	}
	answer := agent.Answer(ctx, streams.In, c.Timeout)
	if answer != "" {
		streams.Warnf("%s", answer)
		return terminal.Exit(event.Block)
	}
	return nil
}
