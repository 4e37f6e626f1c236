// Package fixcmd drives package fix: as `gatepost fix`, and ahead of the checks in the commit hook.
// It opens the change, keeps fixes from the files whose edits a hook manager has hidden, and prints
// what happened.
package fixcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/fix"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

// Command is `gatepost fix`.
type Command struct {
	Diff     bool     `help:"Show the edits as a patch, and write nothing."`
	Staged   bool     `xor:"comparison" help:"Fix what is staged, in the index and on disk (the default)."`
	Worktree bool     `xor:"comparison" help:"Fix what has changed on disk since HEAD, and stage nothing."`
	Base     *string  `xor:"comparison" placeholder:"REV" help:"Like --worktree, since the merge base of REV and HEAD."`
	All      bool     `xor:"comparison" help:"Like --worktree, with every file taken as new."`
	Config   string   `placeholder:"FILE" help:"Read this config in place of .gatepost.yml."`
	Paths    []string `arg:"" optional:"" name:"path" help:"Fix only these files and folders: on disk, unless --staged is given."`
}

// Run fixes, and exits with 1 if a fix did not go in.
func (c *Command) Run(ctx context.Context, streams terminal.Streams) error {
	if isInsideMerge() {
		streams.Warnf("gatepost: nothing is fixed in a merge's hook, since git would commit the files as they were\n")
		return nil
	}
	passes, done, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer done()
	var failures []error
	didSomething := false
	leftSomething := false
	for _, pass := range passes {
		result, err := run(ctx, streams, fix.Request{Pass: pass, Preview: c.Diff})
		failures = append(failures, err)
		streams.Printf("%s", result.Diff)
		report(streams.Out, streams.Err, result)
		didSomething = didSomething || len(result.Fixed) > 0
		leftSomething = leftSomething || len(result.Left) > 0
	}
	err = errors.Join(failures...)
	switch {
	case err != nil || c.Diff:
		return err
	case leftSomething:
		return terminal.Exit(1)
	case !didSomething:
		streams.Printf("gatepost: nothing to fix%s\n", otherPlace(passes[0].Change))
	}
	return nil
}

// otherPlace points someone who has staged nothing to the disk.
func otherPlace(c *change.Change) string {
	if c.Comparison == change.Staged && len(c.Files) == 0 {
		return ": nothing is staged, and `gatepost fix --worktree` fixes the files on disk"
	}
	return ""
}

// open returns a pass over the chosen change. A second one takes the named files that are no part of
// it as new, since the user can only mean all of such a file.
func (c *Command) open(ctx context.Context) (passes []check.Pass, done func(), err error) {
	spec := change.Spec{Comparison: change.Worktree}
	asksForDisk := c.Worktree || c.Base != nil || len(c.Paths) > 0 && !c.Staged
	switch {
	case c.All:
		spec.Comparison = change.All
	case !asksForDisk:
		spec.Comparison = change.Staged
	}
	opened, err := change.Open(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	passes, err = c.passesOver(ctx, opened)
	if err != nil {
		opened.Close()
		return nil, nil, err
	}
	return passes, opened.Close, nil
}

func (c *Command) passesOver(ctx context.Context, opened *change.Change) (passes []check.Pass, err error) {
	pass := check.Pass{Change: opened}
	if c.Base != nil {
		pass.Change, err = sinceMergeBase(ctx, opened, *c.Base)
		if err != nil {
			return nil, err
		}
	}
	pass.Config, err = (&githook.Flags{Config: c.Config}).LoadConfig(ctx, pass.Change)
	if err != nil {
		return nil, err
	}
	unchanged := check.Pass{Config: pass.Config}
	for _, name := range c.Paths {
		path, err := git.RepositoryPath(opened.Root, name)
		if err != nil {
			return nil, err
		}
		info, err := os.Lstat(filepath.Join(opened.Root, path))
		if err != nil {
			return nil, fmt.Errorf("%s: no such file", name)
		}
		pass.Paths = append(pass.Paths, path)
		isChanged := slices.ContainsFunc(pass.Change.Files, func(f change.File) bool { return f.New.Path == path })
		if !info.IsDir() && !isChanged && !c.Staged {
			unchanged.Paths = append(unchanged.Paths, path)
		}
	}
	if len(unchanged.Paths) == 0 {
		return []check.Pass{pass}, nil
	}
	unchanged.Change, err = change.OfIndex(ctx, opened.Git, change.All, []string{""})
	return []check.Pass{pass, unchanged}, err
}

func sinceMergeBase(ctx context.Context, disk *change.Change, revision string) (*change.Change, error) {
	if revision == "" || disk.Base.Commit == "" {
		return nil, errors.New("--base needs a revision, and a branch with a commit")
	}
	base, err := git.From(disk.Git).MergeBase(ctx, revision, disk.Base.Commit)
	if err != nil {
		return nil, err
	}
	return change.OfIndex(ctx, disk.Git, change.Worktree, []string{base})
}

// run fixes all but the files whose edits are hidden.
func run(ctx context.Context, streams terminal.Streams, req fix.Request) (*fix.Result, error) {
	hidden := sync.OnceValue(func() *managers.HiddenEdits { return managers.FindHiddenEdits(ctx, git.From(req.Change.Git)) })
	req.Hidden = func(path string) string {
		why := hidden().Why(path)
		if why != "" {
			why += ": run `gatepost fix` outside the hook"
		}
		return why
	}
	var done func()
	req.Progress, done = streams.Progress()
	defer done()
	return fix.Run(ctx, req)
}

// report writes a line for each file that was fixed to one stream, and for what was not to another.
func report(fixed, left io.Writer, result *fix.Result) {
	for _, f := range result.Fixed {
		_, _ = fmt.Fprintln(fixed, text.LogLine(fmt.Sprintf("fixed %s [%s]", f.Path, strings.Join(f.By, ", "))))
	}
	for _, l := range result.Left {
		_, _ = fmt.Fprintln(left, text.LogLine(fmt.Sprintf("left %s: %s", l.Path, l.Why)))
	}
	for _, note := range result.Notes {
		_, _ = fmt.Fprintln(left, text.LogLine("note: "+note))
	}
}

// isInsideMerge reports whether `git merge` has started us, as it does the pre-merge-commit hook. A
// hook manager may call that hook by another name. git sets a variable for each commit that it merges.
func isInsideMerge() bool {
	inHook := os.Getenv("GIT_INDEX_FILE") != ""
	return inHook && slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GITHEAD_") })
}
