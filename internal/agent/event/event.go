// Package event reads what a coding agent sends to its hooks: a JSON payload that names a shell
// script about to run, or files that were just edited. Parse reduces it to an Event, which is empty
// for the many payloads that need no check.
//
// The gatepost-agent binary runs before every shell command, so it links only this package. It
// answers an empty Event itself and hands any other to `gatepost agent-hook`.
package event

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

const maxSize = 64 << 20

// Event is what a payload asks Gatepost to check.
type Event struct {
	// Commands are those of a shell script that is about to run and may commit.
	Commands []shell.Command
	// Edited holds the absolute paths of files that were just written.
	Edited []string
}

func (e Event) isEmpty() bool { return e.Commands == nil && e.Edited == nil }

// ReadPayload reads a hook's standard input.
func ReadPayload(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if len(data) > maxSize {
		return nil, fmt.Errorf("the hook's input is over the limit of %d MiB", maxSize>>20)
	}
	return data, err
}

type payload struct {
	Event string `json:"hook_event_name"`
	Dir   string `json:"cwd"`
	Tool  string `json:"tool_name"`
	// Input differs from tool to tool, so it is decoded only for the known ones.
	Input json.RawMessage `json:"tool_input"`
}

type toolInput struct {
	Command  commandLine `json:"command"`
	Workdir  string      `json:"workdir"`
	FilePath string      `json:"file_path"`
}

// commandLine is a script, which Codex may also send as a list of arguments.
type commandLine string

func (c *commandLine) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var args []string
	err := json.Unmarshal(data, &args)
	for _, arg := range args {
		*c += commandLine(proc.Quote(arg) + " ")
	}
	return err
}

// Parse reads a payload of Claude Code or Codex.
func Parse(data []byte) (Event, error) {
	var p payload
	if err := json.Unmarshal(text.Decode(data), &p); err != nil {
		return Event{}, fmt.Errorf("standard input is not a coding agent's hook payload: %w", err)
	}
	if p.Event == "" {
		return Event{}, errors.New("the payload has no hook_event_name")
	}
	runsScript := p.Event == "PreToolUse" && slices.Contains([]string{"Bash", "shell", "local_shell"}, p.Tool)
	edited := p.Event == "PostToolUse" && slices.Contains([]string{"Edit", "MultiEdit", "Write", "apply_patch"}, p.Tool)
	if !runsScript && !edited {
		return Event{}, nil
	}
	var input toolInput
	if err := json.Unmarshal(p.Input, &input); err != nil {
		return Event{}, fmt.Errorf("read the tool_input of %s: %w", p.Tool, err)
	}
	dir, err := filepath.Abs(cmp.Or(p.Dir, "."))
	if err != nil {
		return Event{}, err
	}
	dir = shell.Join(dir, input.Workdir)
	switch {
	case edited && input.FilePath != "":
		return Event{Edited: []string{shell.Join(dir, input.FilePath)}}, nil
	case input.Command == "":
		return Event{}, fmt.Errorf("the tool_input of %s has no command or file_path", p.Tool)
	case edited:
		return Event{Edited: patchedFiles(string(input.Command), dir)}, nil
	}
	return beforeScript(string(input.Command), dir)
}

func beforeScript(script, dir string) (Event, error) {
	commands, err := shell.Trace(script, dir, nil)
	if err != nil && strings.Contains(script, "git") && strings.Contains(script, "commit") {
		return Event{}, fmt.Errorf("could not check: this command may commit, but its shell syntax cannot be read: %w", err)
	}
	for _, c := range commands {
		g := c.Git()
		if g != nil && g.MayCommit() {
			return Event{Commands: commands}, nil
		}
	}
	return Event{}, nil
}

// patchedFiles lists the files that exist after a Codex patch. A line of content always has a
// prefix, so it cannot be mistaken for a heading.
func patchedFiles(patch, dir string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		heading, name, _ := strings.Cut(line, ": ")
		switch heading {
		case "*** Move to":
			// This is the new name of the file in the heading before.
			if len(files) > 0 {
				files = files[:len(files)-1]
			}
			fallthrough
		case "*** Add File", "*** Update File":
			files = append(files, shell.Join(dir, strings.TrimSpace(name)))
		}
	}
	return files
}
