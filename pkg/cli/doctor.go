package cli

import (
	"context"
	"errors"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/setup"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
)

type doctorCmd struct{}

func (*doctorCmd) Run(ctx context.Context, streams terminal.Streams) error {
	staged, err := change.Open(ctx, change.Spec{})
	if errors.Is(err, git.ErrConflict) {
		// The hooks can be looked at all the same, and the config as it was last committed.
		staged, err = change.Open(ctx, change.Spec{Comparison: change.Commits, Base: "HEAD"})
	}
	if err != nil {
		return err
	}
	defer staged.Close()
	found, err := setup.Diagnose(ctx, staged)
	if err != nil {
		return err
	}
	answer, exit := "would be checked", terminal.Exit(0)
	for _, o := range found {
		streams.Printf("%-4s  %s\n", o.Level, text.Printable(o.Subject+": "+o.Message))
		if o.Fix != "" {
			streams.Printf("      fix: %s\n", text.Printable(o.Fix))
		}
		if o.Level == setup.Fail {
			answer, exit = "would NOT be checked", 1
		}
	}
	streams.Printf("gatepost: a commit here %s\n", answer)
	return exit
}
