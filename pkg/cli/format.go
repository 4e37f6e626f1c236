package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/githook/formatcmd"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type formatCmd struct {
	Config string   `placeholder:"FILE" help:"Read this config in place of .gatepost.yml."`
	Files  []string `arg:"" name:"file" help:"Files or folders to format."`
}

func (c *formatCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return formatcmd.Command(ctx, streams, c.Config, c.Files)
}
