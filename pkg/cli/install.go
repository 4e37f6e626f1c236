package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/setup"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// hookFlags are common to init, install and uninstall.
type hookFlags struct {
	Native   bool `xor:"manager" help:"Git hooks: scripts in git's own hooks folder."`
	Lefthook bool `xor:"manager" help:"Git hooks: commands in lefthook's config."`
	Husky    bool `xor:"manager" help:"Git hooks: lines in husky's scripts."`
	Claude   bool `help:"Claude Code's hooks, in .claude/settings.json."`
	Codex    bool `help:"Codex's hooks, in .codex/hooks.json."`
	Shared   bool `help:"Allow a hooks folder that other repositories share."`
	DryRun   bool `help:"Say what would be done and write nothing."`
}

// targets are those that the flags name, or the git hooks if they name none.
func (f *hookFlags) targets() (t setup.Targets) {
	switch {
	case f.Native:
		t.Manager = managers.Native
	case f.Lefthook:
		t.Manager = managers.Lefthook
	case f.Husky:
		t.Manager = managers.Husky
	}
	if f.Claude {
		t.Agents = append(t.Agents, setup.Claude)
	}
	if f.Codex {
		t.Agents = append(t.Agents, setup.Codex)
	}
	t.Git = t.Manager != "" || t.Agents == nil
	return t
}

// edit runs work on the repository around the current folder.
func (f *hookFlags) edit(ctx context.Context, streams terminal.Streams, work func(*setup.Installer) error) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	quiet := true
	err = work(&setup.Installer{
		Repo: repo, DryRun: f.DryRun, Shared: f.Shared,
		Say:  func(line string) { quiet = false; streams.Printf("%s\n", text.Printable(line)) },
		Warn: func(line string) { quiet = false; streams.Warnf("warning: %s\n", text.Printable(line)) },
	})
	if quiet && err == nil {
		streams.Printf("nothing to do\n")
	}
	return err
}

type installFlags struct {
	hookFlags
	NoPrePush bool `help:"Leave out the pre-push hook."`
}

type installCmd struct{ installFlags }

func (c *installCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return c.edit(ctx, streams, func(in *setup.Installer) error {
		in.NoPrePush = c.NoPrePush
		return in.Install(ctx, c.targets())
	})
}

type uninstallCmd struct{ hookFlags }

func (c *uninstallCmd) Run(ctx context.Context, streams terminal.Streams) error {
	targets := c.targets()
	if targets.Manager == "" && targets.Agents == nil {
		targets.Agents = []setup.Agent{setup.Claude, setup.Codex}
	}
	return c.edit(ctx, streams, func(in *setup.Installer) error { return in.Remove(ctx, targets) })
}
