package suite

import (
	"context"
	"os"
	"slices"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/move"
	"github.com/gatepost/gatepost/pkg/finding"
)

// A Move-Allow trailer can excuse a move, so the move check cannot block a commit whose message is
// not written yet. It blocks in the commit-msg hook.

// WithoutMoves adjusts the default checks for a pre-commit hook that has a commit-msg hook after it.
func WithoutMoves(checks []check.Check) []check.Check {
	return slices.DeleteFunc(checks, isMove)
}

// PreviewingMoves adjusts the default checks for any other run. If git has started it to vet a
// commit, the move check only advises.
func PreviewingMoves(checks []check.Check, c *change.Change) []check.Check {
	insideCommit := c.Comparison == change.Staged && os.Getenv("GIT_INDEX_FILE") != ""
	i := slices.IndexFunc(checks, isMove)
	if insideCommit && i >= 0 {
		checks[i].Run = previewMoves
	}
	return checks
}

func isMove(c check.Check) bool { return c.Name == move.Check.Name }

func previewMoves(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	outcome, err := move.Check.Run(ctx, pass)
	wouldBlock := slices.ContainsFunc(outcome.Head, func(f finding.Finding) bool { return f.Kind != finding.Advisory })
	if wouldBlock {
		outcome.Notes = append(outcome.Notes, "a move blocks only once its message is known: run `gatepost move --commit-msg FILE` as the commit-msg hook")
	}
	for i := range outcome.Head {
		outcome.Head[i].Kind = finding.Advisory
	}
	return outcome, err
}
