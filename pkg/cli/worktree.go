package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
)

type worktreeCmd struct {
	Fingerprint worktreeFingerprintCmd `cmd:"" help:"Print the state of a working tree as JSON."`
	Verify      worktreeVerifyCmd      `cmd:"" help:"Compare a working tree with an earlier fingerprint."`
	Guard       worktreeGuardCmd       `cmd:"" help:"Run a command, and fail if it changes the working tree."`
}

type worktreeFingerprintCmd struct {
	Dir string `arg:"" optional:"" help:"Any folder of the working tree (default: the current one)."`
}

func (c *worktreeFingerprintCmd) Run(ctx context.Context, streams terminal.Streams) error {
	fingerprint, err := worktree.Take(ctx, c.Dir, filesBehind(streams.Out)...)
	if err != nil {
		return err
	}
	return terminal.WriteJSON(streams.Out, fingerprint)
}

// filesBehind returns the files that the streams were redirected to or from. A fingerprint or a log
// saved inside the tree is not a change to it.
func filesBehind(streams ...any) (files []os.FileInfo) {
	for _, stream := range streams {
		if file, ok := stream.(*os.File); ok {
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				files = append(files, info)
			}
		}
	}
	return files
}

type worktreeVerifyCmd struct {
	Dir    string `arg:"" optional:"" help:"Any folder of the working tree (default: the current one)."`
	Before string `required:"" placeholder:"FILE" help:"The earlier fingerprint, or - for standard input."`
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *worktreeVerifyCmd) Run(ctx context.Context, streams terminal.Streams) error {
	in := streams.In
	if c.Before != "-" {
		file, err := os.Open(c.Before)
		if err != nil {
			return fmt.Errorf("read the fingerprint: %w", err)
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return fmt.Errorf("read the fingerprint: %w", err)
	}
	before, err := worktree.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Before, err)
	}
	report, err := worktree.Verify(ctx, c.Dir, before, filesBehind(in, streams.Out, streams.Err)...)
	switch {
	case err != nil:
		return err
	case c.Format == "json":
		if err := terminal.WriteJSON(streams.Out, report); err != nil || report.Unchanged {
			return err
		}
		return terminal.Exit(1)
	case report.Unchanged:
		streams.Printf("worktree: unchanged\n")
	}
	return printDrift(streams, report)
}

// printDrift returns the exit code as an error.
func printDrift(streams terminal.Streams, report *worktree.Report) error {
	if report.Unchanged {
		return nil
	}
	for _, drift := range report.Drift {
		streams.Warnf("%s\n", drift)
	}
	streams.Warnf("worktree: %s since the fingerprint\n", text.Count(len(report.Drift), "change"))
	printHint(streams, report.Violation.Hint)
	return terminal.Exit(1)
}

func printHint(streams terminal.Streams, hint string) {
	if hint != "" {
		streams.Warnf("hint: %s\n", text.Printable(hint))
	}
}

type worktreeGuardCmd struct {
	Command []string `arg:"" passthrough:"" help:"The program and its arguments, after --."`
}

func (c *worktreeGuardCmd) Run(ctx context.Context, streams terminal.Streams) error {
	args := c.Command
	if args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return errors.New("name a command to run: gatepost worktree guard -- COMMAND")
	}
	before, err := worktree.Take(ctx, "")
	if err != nil {
		return err
	}
	result, err := proc.Run(ctx, proc.Command{
		Args: args, Env: os.Environ(), Stdin: streams.In, Stdout: streams.Out, Stderr: streams.Err, Foreground: true,
	})
	if err != nil {
		return err
	}
	report, err := worktree.Verify(ctx, "", before, filesBehind(streams.Out, streams.Err)...)
	switch {
	case err != nil:
		return err
	case !report.Unchanged:
		return printDrift(streams, report)
	case result.Code < 0:
		return fmt.Errorf("%s was ended by a signal; the working tree is unchanged", args[0])
	}
	return terminal.Exit(result.Code)
}
