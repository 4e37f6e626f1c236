package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// This file holds the `gatepost worktree` commands. Each returns its exit code as an error.

// RunFingerprint prints the fingerprint of the working tree that holds dir.
func RunFingerprint(ctx context.Context, streams terminal.Streams, dir string) error {
	fingerprint, err := Take(ctx, dir, redirectedFiles(terminal.Streams{Out: streams.Out})...)
	if err != nil {
		return err
	}
	return terminal.WriteJSON(streams.Out, fingerprint)
}

// RunVerify compares the working tree that holds dir with the fingerprint in a file, or on standard
// input if that is "-", and prints the report in a --format.
func RunVerify(ctx context.Context, streams terminal.Streams, dir, fingerprintFile, format string) error {
	if fingerprintFile != "-" {
		file, err := os.Open(fingerprintFile)
		if err != nil {
			return fmt.Errorf("read the fingerprint: %w", err)
		}
		defer func() { _ = file.Close() }()
		streams.In = file
	}
	data, err := io.ReadAll(streams.In)
	if err != nil {
		return fmt.Errorf("read the fingerprint: %w", err)
	}
	before, err := Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", fingerprintFile, err)
	}
	report, err := Verify(ctx, dir, before, redirectedFiles(streams)...)
	if err != nil {
		return err
	}
	if format == "json" {
		err = terminal.WriteJSON(streams.Out, report)
	} else {
		report.print(streams)
	}
	if err != nil || report.Unchanged {
		return err
	}
	return terminal.Exit(1)
}

// RunGuard runs a command, which may follow a "--". It fails if that changes the working tree, and
// otherwise passes on the command's exit code.
func RunGuard(ctx context.Context, streams terminal.Streams, command []string) error {
	if len(command) > 0 && command[0] == "--" {
		command = command[1:]
	}
	if len(command) == 0 {
		return errors.New("name a command to run: gatepost worktree guard -- COMMAND")
	}
	before, err := Take(ctx, "")
	if err != nil {
		return err
	}
	result, err := proc.Run(ctx, proc.Command{
		Args: command, Env: os.Environ(), Stdin: streams.In, Stdout: streams.Out, Stderr: streams.Err, Foreground: true,
	})
	if err != nil {
		return err
	}
	report, err := Verify(ctx, "", before, redirectedFiles(terminal.Streams{Out: streams.Out, Err: streams.Err})...)
	switch {
	case err != nil:
		return err
	case !report.Unchanged:
		report.print(streams)
		return terminal.Exit(1)
	case result.Code < 0:
		return fmt.Errorf("%s was ended by a signal; the working tree is unchanged", command[0])
	}
	return terminal.Exit(result.Code)
}

func (r *Report) print(streams terminal.Streams) {
	if r.Unchanged {
		streams.Printf("worktree: unchanged\n")
		return
	}
	for _, drift := range r.Drift {
		streams.Warnf("%s\n", drift)
	}
	streams.Warnf("worktree: %s since the fingerprint\n", text.Count(len(r.Drift), "change"))
	if r.Violation.Hint != "" {
		streams.Warnf("hint: %s\n", text.Printable(r.Violation.Hint))
	}
}

// redirectedFiles returns the files that the streams were redirected to or from. A fingerprint or
// a log saved inside the tree is not a change to it.
func redirectedFiles(streams terminal.Streams) []os.FileInfo {
	var files []os.FileInfo
	for _, stream := range []any{streams.In, streams.Out, streams.Err} {
		file, ok := stream.(*os.File)
		if !ok {
			continue
		}
		info, err := file.Stat()
		if err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}
