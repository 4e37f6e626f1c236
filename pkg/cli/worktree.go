package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
)

type worktreeCmd struct {
	Fingerprint worktreeFingerprintCmd `cmd:"" help:"Print the state of a working tree as JSON."`
	Verify      worktreeVerifyCmd      `cmd:"" help:"Compare a working tree with an earlier fingerprint."`
	Guard       worktreeGuardCmd       `cmd:"" help:"Run a command, and fail if it changes the working tree."`
}

type worktreeFingerprintCmd struct {
	Dir string `arg:"" optional:"" help:"Any folder of the working tree (default: the current one)."`
}

func (c *worktreeFingerprintCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return worktree.RunFingerprint(ctx, streams, c.Dir)
}

type worktreeVerifyCmd struct {
	Dir    string `arg:"" optional:"" help:"Any folder of the working tree (default: the current one)."`
	Before string `required:"" placeholder:"FILE" help:"The earlier fingerprint, or - for standard input."`
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *worktreeVerifyCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return worktree.RunVerify(ctx, streams, c.Dir, c.Before, c.Format)
}

type worktreeGuardCmd struct {
	Command []string `arg:"" passthrough:"" help:"The program and its arguments, after --."`
}

func (c *worktreeGuardCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return worktree.RunGuard(ctx, streams, c.Command)
}
