package agent

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/proc"
)

// commit is a command that makes a commit which a pre-commit hook should see.
type commit struct {
	*shell.Git
	options
	// earlier holds the script's commands before it.
	earlier []shell.Command
}

// beforeCommands refuses a script that bypasses the hooks, and checks each commit that no hook would check.
func beforeCommands(ctx context.Context, e event.Event) (string, error) {
	commands, err := expandAliases(ctx, e.Commands, 0)
	if err != nil {
		return "", err
	}
	commits, err := findCommits(commands)
	if err != nil {
		return "", err
	}
	for _, c := range commits {
		objection, err := c.guard(ctx)
		if objection != "" || err != nil {
			return objection, err
		}
	}
	return "", nil
}

// findCommits returns the commits of a script, or the first bypass as an error.
func findCommits(commands []shell.Command) ([]commit, error) {
	var commits []commit
	for i, c := range commands {
		g := c.Git()
		if g == nil {
			continue
		}
		if g.Subcommand == "commit-tree" {
			return nil, &bypassError{"git commit-tree runs no hook"}
		}
		o, ok := committingOptions(g)
		if !ok {
			continue
		}
		earlier := commands[:i]
		if err := findBypass(g, o, earlier); err != nil {
			return nil, err
		}
		// Only running a merge tells what it commits, unless it goes on from a prepared index.
		commitsIndex := g.Subcommand == "commit" || o.on("continue")
		if commitsIndex {
			commits = append(commits, commit{Git: g, options: o, earlier: earlier})
		}
	}
	return commits, nil
}

// committingOptions parses the options of a call. ok is false if the call makes no commit.
func committingOptions(g *shell.Git) (o options, ok bool) {
	switch g.Subcommand {
	case "commit":
		o = commitGrammar().parse(g.Args)
		return o, !o.on("dry-run", "short", "porcelain", "long", "null", "help")
	case "merge", "pull":
		o = mergeGrammar().parse(g.Args)
		return o, !o.off("commit") && !o.on("squash", "ff-only", "abort", "quit", "help")
	}
	return options{}, false
}

// guard runs the checks on what c would commit, unless a hook is going to.
func (c commit) guard(ctx context.Context) (string, error) {
	if err := c.validate(); err != nil {
		return "", err
	}
	repo, err := git.Open(ctx, c.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		if slices.ContainsFunc(c.earlier, mayCreateRepository) {
			return "", errors.New("the repository of this commit does not exist yet: make it first, then commit in a command of its own")
		}
		return "", nil // The commit will fail with git's own message.
	}
	if err != nil {
		return "", err
	}
	defer repo.Close()
	if repo.Root == "" {
		return "", nil
	}
	hook, err := managers.Commit(ctx, repo)
	if err != nil {
		return "", err
	}
	if hook.Runs() && !mayHideHooks(c.Git) {
		return "", nil
	}
	scratch, err := c.replay(ctx, repo)
	if err != nil {
		return "", err
	}
	defer scratch.Close()
	return runChecks(ctx, scratch)
}

// validate returns an error if the commit's options or its repository cannot be told from the script.
func (c commit) validate() error {
	switch {
	case c.hasUnknown:
		return errors.New("an argument of git commit comes from a variable or a command, and could be --no-verify: write it out, or put it after `--`")
	case !shell.Known(c.Dir):
		return errors.New("the folder of this commit depends on a variable, a command or a condition: write out its path")
	case c.Relocated:
		return errors.New("this commit names its own git folder, working tree or index: use `git -C FOLDER` instead")
	}
	return nil
}

func mayCreateRepository(c shell.Command) bool {
	g := c.Git()
	if g != nil {
		return slices.Contains([]string{"init", "clone", "worktree", "submodule"}, g.Subcommand)
	}
	return !c.OnlyReads() && len(c.Args) > 0
}

// runChecks starts `gatepost check` as git would start a hook, with the index to commit in its environment.
func runChecks(ctx context.Context, scratch *git.Scratch) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	var output strings.Builder
	result, err := proc.Run(ctx, proc.Command{
		Args: []string{self, "check"}, Dir: scratch.Root, Env: scratch.Environ(), Stdout: &output, Stderr: &output,
	})
	if err != nil || result.Code == 0 {
		return "", err
	}
	return "gatepost: the command was not run. No git hook checks commits here, so this is the check of what it would commit:\n" +
		output.String(), nil
}
