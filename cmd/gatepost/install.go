package main

import (
	"context"

	"github.com/gatepost/gatepost/internal/cli"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/install"
)

type installCmd struct {
	Shared bool `help:"Install even into a hooks folder that other repositories share."`
}

func (c *installCmd) Run(ctx context.Context, streams cli.Streams) error {
	return editHooks(ctx, streams, func(repo *git.Repo) ([]string, error) { return install.Native(ctx, repo, c.Shared) })
}

type uninstallCmd struct{}

func (*uninstallCmd) Run(ctx context.Context, streams cli.Streams) error {
	return editHooks(ctx, streams, func(repo *git.Repo) ([]string, error) { return install.RemoveNative(ctx, repo) })
}

// editHooks prints what edit did, even if it then failed.
func editHooks(ctx context.Context, streams cli.Streams, edit func(*git.Repo) ([]string, error)) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	done, err := edit(repo)
	for _, line := range done {
		streams.Printf("%s\n", line)
	}
	return err
}
