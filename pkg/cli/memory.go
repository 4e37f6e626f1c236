package cli

import (
	"context"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/memory"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type memoryCmd struct {
	Remember memoryRememberCmd `cmd:"" help:"Store a note for later sessions."`
	Recall   memoryRecallCmd   `cmd:"" help:"Print the entries with an id, a feature or a tag."`
	Handoff  memoryHandoffCmd  `cmd:"" help:"Save the scratchpad, the checkpoint and git's status for the next session."`
}

type memoryRememberCmd struct {
	Text    []string `arg:"" help:"What to remember."`
	Kind    string   `placeholder:"K" help:"Such as decision or failure (default: observation, or decision if shared)."`
	Feature string   `placeholder:"F" help:"The feature that it is about (default: that of this branch's checkpoint)."`
	Tag     []string `placeholder:"T" help:"A word to find it by. May be repeated."`
	Shared  bool     `help:"Put it among the team's decisions, which are committed."`
}

func (c *memoryRememberCmd) Run(ctx context.Context, streams terminal.Streams) error {
	note := memory.Note{Text: strings.Join(c.Text, " "), Kind: c.Kind, Feature: c.Feature, Tags: c.Tag, Shared: c.Shared}
	return memory.Invoke(ctx, streams, func(m *memory.Memory) ([]memory.Entry, error) {
		entry, err := m.Remember(ctx, note)
		return []memory.Entry{entry}, err
	})
}

type memoryRecallCmd struct {
	Key  []string `arg:"" help:"An id, a feature or a tag; with --deep, any text."`
	Deep bool     `help:"Search the whole text of every entry, in the archive too."`
}

func (c *memoryRecallCmd) Run(ctx context.Context, streams terminal.Streams) error {
	key := strings.Join(c.Key, " ")
	return memory.Invoke(ctx, streams, func(m *memory.Memory) ([]memory.Entry, error) {
		if c.Deep {
			return m.Search(ctx, key)
		}
		return m.Recall(ctx, key)
	})
}

type memoryHandoffCmd struct {
	Focus   []string `arg:"" optional:"" help:"What the session was about (default: the scratchpad's objective)."`
	Next    string   `placeholder:"TEXT" help:"What to do first next time (default: the scratchpad's next step)."`
	Feature string   `placeholder:"F" help:"The feature (default: that of this branch's checkpoint)."`
}

func (c *memoryHandoffCmd) Run(ctx context.Context, streams terminal.Streams) error {
	handoff := memory.Handoff{Focus: strings.Join(c.Focus, " "), Next: c.Next, Feature: c.Feature, Source: "handoff"}
	return memory.Invoke(ctx, streams, func(m *memory.Memory) ([]memory.Entry, error) {
		entry, err := m.Snapshot(ctx, handoff)
		return []memory.Entry{entry}, err
	})
}
