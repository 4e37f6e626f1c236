package agent

import (
	"context"
	"errors"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/git"
)

// beforeDecisions hands a dismissal or a waiver to a person, wherever weakening needs one too.
func beforeDecisions(ctx context.Context, e event.Event) (protocol.Answer, error) {
	for _, c := range e.Commands {
		decision := e.DecisionOf(c)
		if decision == "" {
			continue
		}
		dir := c.Dir
		if !shell.Known(dir) {
			dir = e.Dir
		}
		repo, err := git.Open(ctx, dir)
		if errors.Is(err, git.ErrNoRepository) {
			continue
		}
		if err != nil {
			return protocol.Answer{}, err
		}
		watches := watchesWeakening(ctx, repo)
		repo.Close()
		if watches {
			return protocol.Answer{Verb: protocol.Ask, Text: "gatepost: " + describe(c) + " " + decision + ", which only a person may approve.\n"}, nil
		}
	}
	return protocol.Answer{}, nil
}
