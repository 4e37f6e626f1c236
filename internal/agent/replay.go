package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
)

// replay returns a scratch index that holds what c would commit. The caller must Close it.
func (c commit) replay(ctx context.Context, repo *git.Repo) (*git.Scratch, error) {
	scratch, err := repo.NewScratch()
	if err != nil {
		return nil, err
	}
	r := &replayer{Scratch: scratch}
	if err := r.run(ctx, c); err != nil {
		scratch.Close()
		return nil, err
	}
	return scratch, nil
}

// commitsOnlyOperands reports whether the commit leaves out what is staged for paths that it does not name.
func (c commit) commitsOnlyOperands() bool {
	namesPaths := len(c.operands) > 0 && !c.on("include")
	onlyRewords := strings.HasPrefix(c.values["fixup"], "reword:")
	return namesPaths || c.on("only") || onlyRewords
}

// replayer runs a script's staging commands on a scratch index. It never runs anything else.
type replayer struct {
	*git.Scratch
	// writer is the first command that may have changed the files on disk.
	writer *shell.Command
	// removals are the calls of `git rm` so far. The replay leaves their files on disk, so it must
	// remove them from the index again after each `git add`.
	removals []*shell.Git
}

// cannotReplay is the error for a command whose effect on the index cannot be predicted.
func cannotReplay(c shell.Command, why string) error {
	return fmt.Errorf("no git hook checks commits here, and %s %s. Run that first, then commit in a command of its own; "+
		"or ask the user to run `gatepost install`", describe(c), why)
}

func (r *replayer) run(ctx context.Context, c commit) error {
	for _, earlier := range c.earlier {
		if err := r.step(ctx, earlier, c.Command); err != nil {
			return err
		}
	}
	if err := r.stageFor(ctx, c.Git, c.options); err != nil {
		return err
	}
	if c.commitsOnlyOperands() {
		return r.KeepOnly(ctx, c.Dir, c.operands)
	}
	return nil
}

// step replays one command that comes before a commit.
func (r *replayer) step(ctx context.Context, c, commit shell.Command) error {
	g := c.Git()
	if g == nil {
		if r.writer == nil && !c.OnlyReads() && !r.writesElsewhere(c) {
			r.writer = &c
		}
		return nil
	}
	if g.OnlyReads() || startsBranch(g) {
		return nil
	}
	if !shell.Known(g.Dir) || g.Relocated {
		return cannotReplay(c, "may change what is staged")
	}
	root, err := rootOf(ctx, g.Dir)
	if err != nil {
		return err
	}
	inOtherRepository := root != "" && root != r.Root
	if inOtherRepository {
		return nil
	}
	if !c.AlwaysRunsBefore(commit) {
		return cannotReplay(c, "may or may not run")
	}
	return r.stage(ctx, c, g)
}

// stage applies a git call to the scratch index. g is c, read as a call of git.
func (r *replayer) stage(ctx context.Context, c shell.Command, g *shell.Git) error {
	if g.Subcommand == "commit" {
		return r.stageFor(ctx, g, commitGrammar().parse(g.Args))
	}
	if !shell.Known(g.Args...) || slices.ContainsFunc(g.Args, needsInput) {
		return cannotReplay(c, "stages what only running it would tell")
	}
	switch g.Subcommand {
	case "add", "stage":
		return r.add(ctx, g.Dir, g.Args)
	case "rm":
		if !slices.Contains(g.Args, "--cached") {
			r.removals = append(r.removals, g)
		}
		return r.Remove(ctx, g.Dir, g.Args)
	}
	return cannotReplay(c, "may change what is staged")
}

// writesElsewhere reports whether c is a redirection to a file outside the working tree, such as a commit message.
func (r *replayer) writesElsewhere(c shell.Command) bool {
	if c.Output == "" || !shell.Known(c.Output) {
		return false
	}
	path, err := git.RepositoryPath(r.Root, c.Output)
	return err != nil || strings.HasPrefix(path, ".git/")
}

// startsBranch reports whether g only creates a branch at HEAD and switches to it.
func startsBranch(g *shell.Git) bool {
	args := slices.DeleteFunc(slices.Clone(g.Args), func(arg string) bool { return arg == "-q" || arg == "--quiet" })
	return len(args) == 2 && slices.Contains([]string{"checkout -b", "checkout -B", "switch -c", "switch -C"}, g.Subcommand+" "+args[0])
}

// needsInput reports whether an option of `git add` or `git rm` asks a person or reads a list.
func needsInput(arg string) bool {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		return strings.HasPrefix(long, "p") || strings.HasPrefix(long, "e") || strings.HasPrefix(long, "inter")
	}
	return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "pie")
}

func (r *replayer) add(ctx context.Context, dir string, args []string) error {
	if r.writer != nil {
		return cannotReplay(*r.writer, "may change files before they are staged")
	}
	if err := r.Add(ctx, dir, args); err != nil {
		return err
	}
	for _, g := range r.removals {
		if err := r.Remove(ctx, g.Dir, append([]string{"--ignore-unmatch"}, g.Args...)); err != nil {
			return err
		}
	}
	return nil
}

// stageFor stages what a commit takes from disk.
func (r *replayer) stageFor(ctx context.Context, g *shell.Git, o options) error {
	switch {
	case o.on("patch", "interactive", "pathspec-from-file") || !shell.Known(o.operands...):
		return errors.New("no git hook checks commits here, and only running this commit would tell which changes it takes: " +
			"stage them with `git add`, then commit")
	case o.on("all") || len(o.operands) > 0:
		return r.add(ctx, g.Dir, append([]string{"--update", "--"}, o.operands...))
	}
	return nil
}
