// Package movecmd is the command line that `gatepost move` and gatepost-move share.
//
// Given two folders, the command verifies that one move and prints a report of its own (see Gate).
// Given none, it runs the move check, which finds the moves in a change, as any hook runs a check.
package movecmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/moves"
	"github.com/gatepost/gatepost/pkg/check/move"
)

// Command verifies the move of two named folders or, given none, runs the move check.
type Command struct {
	Folders []string `arg:"" optional:"" name:"folder" help:"The old and the new folder. Without them, the moves in the change are found and checked."`

	From  *string  `group:"With two folders" placeholder:"REV" help:"The revision that has the old folder (default: HEAD)."`
	To    *string  `group:"With two folders" placeholder:"TARGET" help:"Where the new folder is: worktree (the default), staged or a revision."`
	Allow []string `group:"With two folders" sep:"none" placeholder:"GLOB" help:"Excuse the paths inside the moved folder that match. Repeats."`
	Diff  bool     `group:"With two folders" help:"Show what changed."`

	githook.Flags
	CommitMsg  *string `xor:"comparison" placeholder:"FILE" help:"Run as the commit-msg hook: check the index, with the trailers of this message."`
	PostCommit bool    `xor:"comparison" help:"Check the commit just made."`
}

// Run verifies the named move, or runs the move check.
func (c *Command) Run(ctx context.Context, streams terminal.Streams) error {
	if err := c.validateFlags(); err != nil {
		return err
	}
	if len(c.Folders) == 0 {
		return c.check(ctx, streams)
	}
	return Gate(ctx, streams, c.request(), c.Format, c.Diff)
}

// validateFlags refuses flags that belong to the other form of the command.
func (c *Command) validateFlags() error {
	hasFolderFlags := c.From != nil || c.To != nil || c.Allow != nil || c.Diff
	hasCheckFlags := c.Comparison != githook.Comparison{} || c.CommitMsg != nil || c.PostCommit || c.Config != "" || c.FailOn != "" || c.Timings
	switch {
	case len(c.Folders) == 0 && hasFolderFlags:
		return errors.New("--from, --to, --allow and --diff need the two folders, OLD and NEW")
	case len(c.Folders) == 0:
		return nil
	case len(c.Folders) != 2:
		return fmt.Errorf("want two folders, OLD and NEW, or none, but got %d: quote any glob, and let no hook manager pass file names", len(c.Folders))
	case hasCheckFlags:
		return errors.New("with two folders, the flags are --from, --to, --allow, --diff and --format")
	case c.Format != "text" && c.Format != "json":
		return fmt.Errorf("with two folders, --format is text or json, not %s", c.Format)
	}
	return nil
}

func (c *Command) request() moves.Request {
	request := moves.Request{Move: moves.Move{Old: c.Folders[0], New: c.Folders[1]}, From: "HEAD", To: moves.Worktree, Allow: c.Allow}
	if c.From != nil {
		request.From = *c.From
	}
	if c.To != nil {
		request.To = *c.To
	}
	return request
}

func (c *Command) check(ctx context.Context, streams terminal.Streams) error {
	var message []byte
	var err error
	switch {
	case c.CommitMsg != nil:
		message, err = os.ReadFile(*c.CommitMsg)
		if err != nil {
			return fmt.Errorf("read the commit message: %w", err)
		}
	case c.PostCommit:
		c.Base, err = parentOfHead(ctx)
		if err != nil {
			return err
		}
	}
	c.Quiet = c.CommitMsg != nil || c.PostCommit
	selector := githook.Only
	if c.Quiet {
		selector = githook.AtCommit
	}
	return c.Check(ctx, streams, nil, selector(move.ForMessage(string(message))))
}

// parentOfHead is HEAD's first parent, or HEAD itself if it is a first commit, which moves nothing.
func parentOfHead(ctx context.Context) (*string, error) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if repo.Head == "" {
		return nil, errors.New("--post-commit: there is no commit yet")
	}
	parent, err := repo.FirstParent(ctx, repo.Head)
	if parent == "" {
		parent = repo.Head
	}
	return &parent, err
}
