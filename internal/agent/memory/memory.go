// Package memory keeps what a coding agent should know in its next session. It calls no model.
//
// The scratchpad is the agent's own short note on the work at hand. Entries are lines of JSON:
// observations and snapshots stay in two files for 30 days and then move to the archive, a file a
// month, while the team's decisions are committed and never move. At the start of a session the
// agent gets a Recap that lists recent entries, and asks for those that it wants whole.
//
// Every file is replaced atomically under one lock. A line that cannot be read stays where it is.
package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gatepost/gatepost/internal/agent/home"
	"github.com/gatepost/gatepost/internal/agent/workflow"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
)

// The files, from the home folder.
const (
	stateDir         = "state"
	scratchpadFile   = stateDir + "/scratchpad.md"
	sessionsDir      = "memory/sessions"
	observationsFile = sessionsDir + "/recall/observations.jsonl"
	snapshotsFile    = sessionsDir + "/recall/snapshots.jsonl"
	archiveDir       = sessionsDir + "/archive"
	decisionsFile    = "memory/decisions.jsonl"
	conventionsFile  = "memory/conventions.md"
)

// Memory is that of one working tree.
type Memory struct {
	// Now is the time of whatever is done.
	Now time.Time
	// Damaged names, as PATH or PATH:LINE, what had to be skipped so far.
	Damaged []string

	home   home.Home
	branch string
	work   workflow.Standing
}

// Open returns a repository's memory. It writes nothing.
func Open(ctx context.Context, repo *git.Repo) (*Memory, error) {
	h, err := home.Of(repo)
	if err != nil {
		return nil, err
	}
	branch, err := repo.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	m := &Memory{Now: time.Now(), home: h, branch: branch}
	m.work, m.Damaged = workflow.OnBranch(h, branch)
	return m, nil
}

// ScratchpadPath returns the scratchpad's path from the root.
func (m *Memory) ScratchpadPath() string { return m.home.Display(scratchpadFile) }

// Scratchpad returns the agent's note, or "" if there is none.
func (m *Memory) Scratchpad() (string, error) {
	data, err := m.readFile(scratchpadFile)
	return string(data), err
}

// readFile takes a missing file for an empty one.
func (m *Memory) readFile(file string) ([]byte, error) {
	data, err := os.ReadFile(m.home.Path(file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the memory: %w", err)
	}
	return text.Decode(data), nil
}

func (m *Memory) lock(ctx context.Context) (unlock func(), err error) {
	return m.home.Lock(ctx, "memory")
}
