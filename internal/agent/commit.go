package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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

// beforeCommands refuses a script that commits around the hooks, and checks each commit that no hook would.
func beforeCommands(ctx context.Context, commands []shell.Command) (string, error) {
	commands, err := expandAliases(ctx, commands, 0)
	if err != nil {
		return "", err
	}
	commits, err := findCommits(commands)
	if err != nil {
		return "", err
	}
	for _, c := range commits {
		if objection, err := c.guard(ctx); objection != "" || err != nil {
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
		var o options
		switch g.Subcommand {
		case "commit-tree":
			return nil, &bypass{"git commit-tree runs no hook"}
		case "commit":
			if o = commitGrammar().parse(g.Args); o.on("dry-run", "short", "porcelain", "long", "null", "help") {
				continue
			}
		case "merge", "pull":
			if o = mergeGrammar().parse(g.Args); o.off("commit") || o.on("squash", "ff-only", "abort", "quit", "help") {
				continue
			}
		default:
			continue
		}
		if err := findBypass(g, o, commands[:i]); err != nil {
			return nil, err
		}
		if g.Subcommand == "commit" || o.on("continue") {
			commits = append(commits, commit{g, o, commands[:i]})
		}
	}
	return commits, nil
}

// expandAliases replaces each call of a git alias with the commands that it stands for.
func expandAliases(ctx context.Context, commands []shell.Command, depth int) ([]shell.Command, error) {
	const maxDepth = 8
	var expanded []shell.Command
	for _, c := range commands {
		g := c.Git()
		alias, err := aliasOf(ctx, g)
		if err != nil {
			return nil, err
		}
		if alias == "" {
			expanded = append(expanded, c)
			continue
		}
		if depth == maxDepth {
			return nil, fmt.Errorf("the git alias %q calls itself", g.Subcommand)
		}
		inner, err := g.Expand(alias)
		if err != nil {
			return nil, fmt.Errorf("read the git alias %q: %w", g.Subcommand, err)
		}
		if inner, err = expandAliases(ctx, inner, depth+1); err != nil {
			return nil, err
		}
		expanded = append(expanded, inner...)
	}
	return expanded, nil
}

func aliasOf(ctx context.Context, g *shell.Git) (string, error) {
	if g == nil || !g.MayCommit() || slices.Contains([]string{"commit", "commit-tree", "merge", "pull"}, g.Subcommand) {
		return "", nil
	}
	key := "alias." + strings.ToLower(g.Subcommand)
	if alias, set := g.Settings[key]; set || !shell.Known(g.Dir) {
		return alias, nil
	}
	repo, err := git.Open(ctx, g.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer repo.Close()
	alias, _, err := repo.Setting(ctx, key)
	return alias, err
}

// guard runs the checks on what c would commit, unless a hook is going to.
func (c commit) guard(ctx context.Context) (string, error) {
	switch {
	case c.unreadable:
		return "", errors.New("an argument of git commit comes from a variable or a command, and could be --no-verify: write it out, or put it after `--`")
	case !shell.Known(c.Dir):
		return "", errors.New("the folder of this commit depends on a variable, a command or a condition: write out its path")
	case c.Relocated:
		return "", errors.New("this commit names its own git folder, working tree or index: use `git -C FOLDER` instead")
	}
	repo, err := git.Open(ctx, c.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		if slices.ContainsFunc(c.earlier, makesRepository) {
			return "", errors.New("the repository of this commit does not exist yet: make it first, then commit in a command of its own")
		}
		return "", nil // git will say so itself
	} else if err != nil {
		return "", err
	}
	defer repo.Close()
	if repo.Root == "" {
		return "", nil
	}
	status, err := managers.Commit(ctx, repo)
	if err != nil || status.Runs() && !mayHideHooks(c.Git) {
		return "", err
	}
	scratch, err := c.replay(ctx, repo)
	if err != nil {
		return "", err
	}
	defer scratch.Close()
	return runChecks(ctx, scratch)
}

func makesRepository(c shell.Command) bool {
	if g := c.Git(); g != nil {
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
