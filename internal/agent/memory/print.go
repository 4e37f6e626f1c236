package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// Invoke calls a verb on the memory around the current folder, and prints the entries that it
// returns, each whole. It exits 1 if there are none, or if a secret was refused.
func Invoke(ctx context.Context, streams terminal.Streams, verb func(*Memory) ([]Entry, error)) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	m, err := Open(ctx, repo)
	if err != nil {
		return err
	}
	entries, err := verb(m)
	for _, place := range m.Damaged {
		streams.Warnf("gatepost: %s is damaged, and was skipped\n", text.LogLine(place))
	}
	switch {
	case errors.Is(err, ErrSecret):
		streams.Explain("gatepost", err)
		return terminal.Exit(1)
	case err != nil:
		return err
	case len(entries) == 0:
		streams.Warnf("gatepost: no entry matches; `gatepost memory recall --deep TEXT` searches all text, and the archive too\n")
		return terminal.Exit(1)
	}
	for _, e := range entries {
		var indented bytes.Buffer
		if err := json.Indent(&indented, e.Line, "", "  "); err != nil {
			return err
		}
		for _, line := range text.Lines(indented.Bytes()) {
			streams.Printf("%s\n", text.Printable(line))
		}
	}
	return nil
}
