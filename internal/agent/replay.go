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

// replay returns a private index that holds what c would commit. The caller must Close it.
func (c commit) replay(ctx context.Context, repo *git.Repo) (*git.Scratch, error) {
	scratch, err := repo.NewScratch()
	if err != nil {
		return nil, err
	}
	r := &rehearsal{Scratch: scratch}
	for _, step := range c.earlier {
		if err == nil {
			err = r.step(ctx, step, c.Command)
		}
	}
	if err == nil {
		err = r.stageFor(ctx, c.Git, c.options)
	}
	if err == nil && (len(c.operands) > 0 && !c.on("include") || c.on("only") || strings.HasPrefix(c.values["fixup"], "reword:")) {
		err = scratch.KeepOnly(ctx, c.Dir, c.operands)
	}
	if err != nil {
		scratch.Close()
		return nil, err
	}
	return scratch, nil
}

// rehearsal plays a script's staging commands on a scratch index. It never runs anything else.
type rehearsal struct {
	*git.Scratch
	// writer is the first command that may have changed the files on disk.
	writer *shell.Command
	// removals are the calls of `git rm` whose files are still on disk here, but would not be.
	removals []*shell.Git
}

func unforeseeable(c shell.Command, why string) error {
	return fmt.Errorf("no git hook checks commits here, and %s %s. Run that first, then commit in a command of its own; "+
		"or ask the user to run `gatepost install`", shown(c), why)
}

func (r *rehearsal) step(ctx context.Context, c, commit shell.Command) error {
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
		return unforeseeable(c, "may change what is staged")
	}
	if root, err := rootOf(ctx, g.Dir); err != nil || root != r.Root && root != "" {
		return err
	}
	if !c.Precedes(commit) {
		return unforeseeable(c, "may or may not run")
	}
	if g.Subcommand == "commit" {
		return r.stageFor(ctx, g, commitGrammar().parse(g.Args))
	}
	if !shell.Known(g.Args...) || slices.ContainsFunc(g.Args, needsInput) {
		return unforeseeable(c, "stages what only running it would tell")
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
	return unforeseeable(c, "may change what is staged")
}

// writesElsewhere reports whether c is a redirection to a file outside the working tree, such as a commit message.
func (r *rehearsal) writesElsewhere(c shell.Command) bool {
	if c.Output == "" || !shell.Known(c.Output) {
		return false
	}
	path, err := git.RepositoryPath(r.Root, c.Output)
	return err != nil || strings.HasPrefix(path, ".git/")
}

// startsBranch reports whether g only gives the present commit a new branch.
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

func (r *rehearsal) add(ctx context.Context, dir string, args []string) error {
	if r.writer != nil {
		return unforeseeable(*r.writer, "may change files before they are staged")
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
func (r *rehearsal) stageFor(ctx context.Context, g *shell.Git, o options) error {
	switch {
	case o.on("patch", "interactive", "pathspec-from-file") || !shell.Known(o.operands...):
		return errors.New("no git hook checks commits here, and only running this commit would tell which changes it takes: " +
			"stage them with `git add`, then commit")
	case o.on("all") || len(o.operands) > 0:
		return r.add(ctx, g.Dir, append([]string{"--update", "--"}, o.operands...))
	}
	return nil
}
