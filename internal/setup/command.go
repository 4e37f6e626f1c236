package setup

import (
	"context"
	"errors"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
)

// Choice is the targets as a user names them on the command line.
type Choice struct {
	Native, Lefthook, Husky bool
	// Agents holds the flags of the chosen coding agents, such as "--claude".
	Agents []string
}

// InstallTargets are the chosen targets, or the git hooks if there are none.
func (c Choice) InstallTargets() Targets {
	var t Targets
	switch {
	case c.Native:
		t.Manager = managers.Native
	case c.Lefthook:
		t.Manager = managers.Lefthook
	case c.Husky:
		t.Manager = managers.Husky
	}
	for _, agent := range allAgents {
		if slices.Contains(c.Agents, agent.Flag) {
			t.Agents = append(t.Agents, agent)
		}
	}
	t.Git = t.Manager != "" || t.Agents == nil
	return t
}

// RemoveTargets are the chosen targets, or all if there are none.
func (c Choice) RemoveTargets() Targets {
	choosesGit := c.Native || c.Lefthook || c.Husky
	if !choosesGit && len(c.Agents) == 0 {
		return Targets{Git: true, Agents: allAgents}
	}
	return c.InstallTargets()
}

// Run points the Installer at the repository around the current folder and at the streams, and
// then calls work.
func (in *Installer) Run(ctx context.Context, streams terminal.Streams, work func() error) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	printed := false
	in.Repo = repo
	in.Say = func(line string) {
		printed = true
		streams.Printf("%s\n", text.Printable(line))
	}
	in.Warn = func(line string) {
		printed = true
		streams.Warnf("warning: %s\n", text.Printable(line))
	}
	if err := work(); err != nil {
		return err
	}
	if !printed {
		streams.Printf("nothing to do\n")
	}
	return nil
}

// Doctor prints the diagnosis of the repository around the current folder, and returns the exit
// code as an error.
func Doctor(ctx context.Context, streams terminal.Streams) error {
	staged, err := change.Open(ctx, change.Spec{})
	if errors.Is(err, git.ErrConflict) {
		// The hooks can still be inspected, with the config as it was last committed.
		staged, err = change.Open(ctx, change.Spec{Comparison: change.Commits, Base: "HEAD"})
	}
	if err != nil {
		return err
	}
	defer staged.Close()
	observations, err := Diagnose(ctx, staged)
	if err != nil {
		return err
	}
	for _, o := range observations {
		streams.Printf("%-4s  %s\n", o.Level, text.Printable(o.Subject+": "+o.Message))
		if o.Fix != "" {
			streams.Printf("      fix: %s\n", text.Printable(o.Fix))
		}
	}
	failed := slices.ContainsFunc(observations, func(o Observation) bool { return o.Level == Fail })
	if failed {
		streams.Printf("gatepost: a commit here would NOT be checked\n")
		return terminal.Exit(1)
	}
	streams.Printf("gatepost: a commit here would be checked\n")
	return nil
}
