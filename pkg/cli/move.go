package cli

import (
	"context"
	"os"

	"github.com/gatepost/gatepost/internal/githook/movecmd"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/move"
	"github.com/gatepost/gatepost/pkg/finding"
)

type moveCmd = movecmd.Command

// insideCommit reports whether git is running us to vet a commit that it is making.
func insideCommit(c *change.Change) bool {
	return c.Comparison == change.Staged && os.Getenv("GIT_INDEX_FILE") != ""
}

// previewMoves is the move check for a commit whose message is not written yet. It reports without
// blocking, since a Move-Allow trailer may be about to excuse what it finds.
func previewMoves(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	outcome, err := move.Check.Run(ctx, pass)
	deferred := false
	for i := range outcome.Head {
		f := &outcome.Head[i]
		deferred, f.Kind = deferred || f.Kind != finding.Advisory, finding.Advisory
	}
	if deferred {
		outcome.Notes = append(outcome.Notes, "a move blocks only once its message is known: run `gatepost move --commit-msg FILE` as the commit-msg hook")
	}
	return outcome, err
}
