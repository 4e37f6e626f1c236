package cli

import (
	"context"
	"reflect"
	"strings"

	"github.com/gatepost/gatepost/internal/setup"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// hookFlags are common to init, install and uninstall.
type hookFlags struct {
	Native   bool `xor:"manager" help:"Git hooks: scripts in git's own hooks folder."`
	Lefthook bool `xor:"manager" help:"Git hooks: commands in lefthook's config."`
	Husky    bool `xor:"manager" help:"Git hooks: lines in husky's scripts."`
	agentFlags
	Shared bool `help:"Allow a hooks folder that other repositories share."`
	DryRun bool `help:"Say what would be done and write nothing."`
}

// agentFlags has a field for each row of protocol.All, named after its flag.
type agentFlags struct {
	Claude  bool `help:"Claude Code's hooks, in .claude/settings.json."`
	Codex   bool `help:"Codex's hooks, in .codex/hooks.json."`
	Cursor  bool `help:"Cursor's hooks, in .cursor/hooks.json."`
	Gemini  bool `help:"Gemini CLI's hooks, in .gemini/settings.json."`
	Copilot bool `help:"Copilot's hooks, in .github/hooks/gatepost.json."`
}

func (f agentFlags) chosen() []string {
	var flags []string
	for field, value := range reflect.ValueOf(f).Fields() {
		if value.Bool() {
			flags = append(flags, "--"+strings.ToLower(field.Name))
		}
	}
	return flags
}

func (f *hookFlags) choice() setup.Choice {
	return setup.Choice{Native: f.Native, Lefthook: f.Lefthook, Husky: f.Husky, Agents: f.chosen()}
}

type installFlags struct {
	hookFlags
	NoPrePush bool `help:"Leave out the pre-push hook."`
}

func (f *installFlags) installer() *setup.Installer {
	return &setup.Installer{DryRun: f.DryRun, Shared: f.Shared, NoPrePush: f.NoPrePush}
}

type installCmd struct{ installFlags }

func (c *installCmd) Run(ctx context.Context, streams terminal.Streams) error {
	in := c.installer()
	return in.Run(ctx, streams, func() error { return in.Install(ctx, c.choice().InstallTargets()) })
}

type uninstallCmd struct{ hookFlags }

func (c *uninstallCmd) Run(ctx context.Context, streams terminal.Streams) error {
	in := &setup.Installer{DryRun: c.DryRun, Shared: c.Shared}
	return in.Run(ctx, streams, func() error { return in.Remove(ctx, c.choice().RemoveTargets()) })
}
