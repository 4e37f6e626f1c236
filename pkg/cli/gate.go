package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/githook/movecmd"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/moves"
)

type gateCmd struct {
	MoveIntegrity moveIntegrityCmd `cmd:"" help:"The same as move OLD NEW, with named flags."`
}

type moveIntegrityCmd struct {
	OldRef  string   `default:"HEAD" placeholder:"REV" help:"The revision that has the old folder."`
	OldRoot string   `required:"" placeholder:"FOLDER" help:"The old folder."`
	NewRoot string   `required:"" placeholder:"FOLDER" help:"The new folder."`
	To      string   `default:"worktree" placeholder:"TARGET" help:"Where the new folder is: worktree, staged or a revision."`
	Allow   []string `sep:"none" placeholder:"GLOB" help:"Excuse the paths inside the moved folder that match. Repeats."`
	Diff    bool     `help:"Show what changed."`
	Format  string   `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *moveIntegrityCmd) Run(ctx context.Context, streams terminal.Streams) error {
	request := moves.Request{Move: moves.Move{Old: c.OldRoot, New: c.NewRoot}, From: c.OldRef, To: c.To, Allow: c.Allow}
	return movecmd.Gate(ctx, streams, request, c.Format, c.Diff)
}
