package main

import (
	"context"

	"github.com/gatepost/gatepost/internal/cli"
	"github.com/gatepost/gatepost/internal/formatter"
)

type formatCmd struct {
	Config string   `placeholder:"FILE" help:"Read this config in place of .gatepost.yml."`
	Files  []string `arg:"" name:"file" help:"Files or folders to format."`
}

func (c *formatCmd) Run(ctx context.Context, streams cli.Streams) error {
	return formatter.Command(ctx, streams, c.Config, c.Files)
}
