package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
)

// replay returns a scratch index that holds what c would commit. The caller must Close it.
func (c call) replay(ctx context.Context, repo *git.Repo) (*git.Scratch, error) {
	scratch, err := repo.NewScratch()
	if err != nil {
		return nil, err
	}
	r := &replayer{Scratch: scratch, target: c}
	if err := r.run(ctx); err != nil {
		scratch.Close()
		return nil, err
	}
	return scratch, nil
}

// commitsOnlyOperands reports whether the commit leaves out what is staged for paths that it does not name.
func (c call) commitsOnlyOperands() bool {
	namesPaths := len(c.operands) > 0 && !c.on("include")
	onlyRewords := strings.HasPrefix(c.values["fixup"], "reword:")
	return namesPaths || c.on("only") || onlyRewords
}

// replayer runs a script's staging commands on a scratch index. It never runs anything else.
type replayer struct {
	*git.Scratch
	// target is the call whose commit is being foreseen.
	target call
	// writer is the first command that may have changed the files on disk.
	writer *shell.Command
	// removals are the calls of `git rm` so far. The replay leaves their files on disk, so it must
	// remove them from the index again after each `git add`.
	removals []*shell.Git
}

// runFirst is the error for an earlier command whose effect on c cannot be predicted.
func (c call) runFirst(earlier shell.Command, why string) error {
	return unforeseeable(fmt.Sprintf("%s %s. Run that first, then %s in a command of its own", describe(earlier), why, c.verb()))
}

// verb names the call in advice.
func (c call) verb() string {
	if c.Subcommand == "commit" || c.Subcommand == "push" {
		return c.Subcommand
	}
	return "run git " + c.Subcommand
}

func (r *replayer) run(ctx context.Context) error {
	c := r.target
	for _, earlier := range c.earlier {
		if err := r.step(ctx, earlier); err != nil {
			return err
		}
	}
	if c.continues() {
		return nil
	}
	if c.Subcommand == "am" {
		return r.applyMails(ctx)
	}
	if err := r.stageFor(ctx, c.Git, c.options); err != nil {
		return err
	}
	if c.commitsOnlyOperands() {
		return r.KeepOnly(ctx, c.Dir, c.operands)
	}
	return nil
}

// applyMails stages the patches that `git am` would commit.
func (r *replayer) applyMails(ctx context.Context) error {
	c := r.target
	if len(c.operands) == 0 || !shell.Known(c.Args...) {
		return unforeseeable("only running it would tell which patches it takes: save them to files, and name those")
	}
	writer := cmp.Or(r.writer, r.redirectionTo(c.operands))
	if writer != nil {
		return c.runFirst(*writer, "may write the patches")
	}
	var options, files []string
	for _, option := range [][2]string{{"strip", "-p"}, {"context", "-C"}, {"directory", "--directory="}, {"exclude", "--exclude="}, {"include", "--include="}} {
		if c.on(option[0]) {
			options = append(options, option[1]+c.values[option[0]])
		}
	}
	for _, option := range []string{"3way", "ignore-whitespace"} {
		if c.on(option) {
			options = append(options, "--"+option)
		}
	}
	for _, operand := range c.operands {
		files = append(files, shell.Join(c.Dir, operand))
	}
	if err := r.Apply(ctx, options, files); err != nil {
		return unforeseeable(fmt.Sprintf("its patches do not apply as they are (%v): use `git apply --3way`, then commit", err))
	}
	return nil
}

// redirectionTo returns an earlier redirection to one of the target's files, which may lie outside the working tree.
func (r *replayer) redirectionTo(files []string) *shell.Command {
	for _, earlier := range r.target.earlier {
		isOutput := func(file string) bool { return shell.Join(r.target.Dir, file) == earlier.Output }
		if slices.ContainsFunc(files, isOutput) {
			return &earlier
		}
	}
	return nil
}

// step replays one command that comes before a commit.
func (r *replayer) step(ctx context.Context, c shell.Command) error {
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
		return r.target.runFirst(c, "may change what is staged")
	}
	root, err := rootOf(ctx, g.Dir)
	if err != nil {
		return err
	}
	inOtherRepository := root != "" && root != r.Root
	if inOtherRepository {
		return nil
	}
	if !c.AlwaysRunsBefore(r.target.Command) {
		return r.target.runFirst(c, "may or may not run")
	}
	return r.stage(ctx, c, g)
}

// stage applies a git call to the scratch index. g is c, read as a call of git.
func (r *replayer) stage(ctx context.Context, c shell.Command, g *shell.Git) error {
	if g.Subcommand == "commit" {
		return r.stageFor(ctx, g, commitGrammar().parse(g.Args))
	}
	if !shell.Known(g.Args...) || slices.ContainsFunc(g.Args, needsInput) {
		return r.target.runFirst(c, "stages what only running it would tell")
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
	return r.target.runFirst(c, "may change what is staged")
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
		return r.target.runFirst(*r.writer, "may change files before they are staged")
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
		return unforeseeable("only running this commit would tell which changes it takes: stage them with `git add`, then commit")
	case o.on("all") || len(o.operands) > 0:
		return r.add(ctx, g.Dir, append([]string{"--update", "--"}, o.operands...))
	}
	return nil
}
