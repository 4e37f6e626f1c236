// Package cli is the gatepost command line.
package cli

import (
	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/text/terminal"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Check  checkCmd  `cmd:"" help:"Check a change and print the verdict."`
	Report reportCmd `cmd:"" help:"Write a saved result as Markdown, HTML or another format."`
	Graph  graphCmd  `cmd:"" help:"Draw the import graph."`

	Format    formatCmd    `cmd:"" help:"Format files with the formatters that the project uses."`
	AgentHook agentHookCmd `cmd:"" help:"Answer a hook of Claude Code or Codex."`

	Audit auditCmd `cmd:"" help:"Audit the whole project, and remember every decision."`

	Move     moveCmd     `cmd:"" help:"Prove that a moved folder arrived unchanged."`
	Gate     gateCmd     `cmd:"" help:"Run a gate by its long name: move-integrity."`
	Worktree worktreeCmd `cmd:"" help:"Prove that a step left the working tree alone."`
	Claims   claimsCmd   `cmd:"" help:"Hold a change to the paths it may touch."`

	Publish publishCmd `cmd:"" help:"Post saved results to a pull request."`
	Action  actionCmd  `cmd:"" help:"Run as a step of a GitHub workflow."`

	Review    reviewCmd    `cmd:"" help:"Have a model review a change, and remember what it found."`
	Findings  findingsCmd  `cmd:"" help:"List, dismiss and reopen what reviews found."`
	Learnings learningsCmd `cmd:"" help:"Print the rules that reviewers have been taught."`
	Prompt    promptCmd    `cmd:"" help:"Fence untrusted text for a prompt."`
	Auditor   auditorCmd   `cmd:"" passthrough:"" help:"Ask an auditor for a verdict, as auditor-gate.sh does (FAIL exits 2)."`

	Init       initCmd       `cmd:"" help:"Set this repository up: config, hooks and workflow."`
	Install    installCmd    `cmd:"" help:"Install the git hooks."`
	Uninstall  uninstallCmd  `cmd:"" help:"Remove what install added."`
	Doctor     doctorCmd     `cmd:"" help:"Say whether a commit here would be checked."`
	Completion completionCmd `cmd:"" help:"Print a shell's completion script."`
	Complete   completeCmd   `cmd:"" name:"__complete" hidden:"" passthrough:""`
}

// Main runs the command that the arguments name, and exits.
func Main() {
	terminal.Main("gatepost", "One gate from git commit to merge. Exit 0: go on; 1: blocked; 2: could not check.", &commands{})
}
