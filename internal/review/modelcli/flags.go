package modelcli

import (
	"errors"
	"fmt"
	"time"
)

// Flags are the command-line flags of every command that runs jobs.
type Flags struct {
	Reviewer string        `placeholder:"CLI" help:"The model CLI that answers: claude, codex or gemini."`
	Model    string        `placeholder:"ID" help:"The model to ask (default: the CLI's own)."`
	Command  string        `placeholder:"'CMD {prompt} {output}'" help:"A shell line that answers, in place of --reviewer."`
	Jobs     int           `default:"${jobs=3}" help:"How many jobs run at once (at most 6)."`
	Timeout  time.Duration `default:"15m" help:"The time limit of each attempt."`
	Retries  int           `default:"2" help:"How many attempts may follow a job's first."`
	BlockOn  []string      `placeholder:"PATTERN" sep:"none" help:"Output that means a usage limit. May be repeated."`
}

// Runner returns a valid Runner with the flags' settings.
func (f *Flags) Runner() (*Runner, error) {
	r := &Runner{
		Reviewer: Reviewer{CLI: f.Reviewer, Model: f.Model, Command: f.Command},
		Parallel: f.Jobs, Timeout: f.Timeout, Retries: f.Retries, BlockOn: f.BlockOn,
	}
	if f.Jobs == 0 {
		return nil, fmt.Errorf("--jobs is 0: want 1 to %d", MaxParallel)
	}
	if f.Timeout == 0 {
		return nil, errors.New("--timeout is 0: want a positive duration")
	}
	return r, r.Validate()
}

// SessionFlags have a command log its dispatches and its outcome.
type SessionFlags struct {
	Session   *string `placeholder:"NAME" help:"Log what this does in a session of 'gatepost dispatch'."`
	Task      string  `placeholder:"ID" help:"With --session, the task to log it under."`
	Role      string  `placeholder:"ROLE" help:"With --session, the role that the model plays."`
	ModelTier string  `placeholder:"TIER" help:"With --session, the model's tier: small, mid or frontier."`
}

// Check refuses flags that would have no effect.
func (f *SessionFlags) Check() error {
	if f.Session == nil && *f != (SessionFlags{}) {
		return errors.New("--task, --role and --model-tier need --session")
	}
	return nil
}
