// Package move is the check that finds the folders a change moves, and reports each file that was
// altered, lost or gained on the way.
package move

import (
	"context"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/treegate/moves"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

// Check verifies the moves in a change. Between commits, their Move-Allow trailers count.
var Check = ForMessage("")

// ForMessage is Check for a commit that is about to be made with this message.
func ForMessage(message string) check.Check {
	return check.Check{
		Name:    "move",
		Summary: "Check that moved folders arrive unchanged.",
		Run:     func(ctx context.Context, pass *check.Pass) (check.Outcome, error) { return run(ctx, pass, message) },

		SnapshotOnly: true,
		// Vendored folders are both what is excluded and what must arrive unchanged.
		IgnoresExclude: true,
	}
}

func run(ctx context.Context, pass *check.Pass, message string) (check.Outcome, error) {
	c := pass.Change
	found, err := moves.Detect(ctx, c)
	if err != nil {
		return check.Outcome{}, err
	}
	if len(found) == 0 {
		return check.Outcome{Skipped: "no folder moved"}, nil
	}
	allows, err := loadAllows(ctx, pass, message)
	if err != nil {
		return check.Outcome{}, err
	}
	var outcome check.Outcome
	for _, m := range found {
		if c.Comparison != change.Commits {
			if err := moves.MarkIgnored(ctx, git.From(c.Git), m.Faults); err != nil {
				return outcome, err
			}
		}
		judge(&outcome, pass, m, allows)
	}
	outcome.Notes = allows.notes()
	return outcome, nil
}

// judge adds a defect for each of a move's faults in a strict folder, and one advisory for the rest.
func judge(outcome *check.Outcome, pass *check.Pass, m moves.Found, allows allowList) {
	var strict, loose []moves.Fault
	var spared []string
	var looseReason string
	for _, f := range m.Faults {
		isStrict := glob.Any(pass.Config.Moves.Strict, f.Path) || glob.Any(pass.Config.Moves.Strict, f.NewPath)
		reason := allows.excuse(f)
		switch {
		case reason == "" && isStrict:
			strict = append(strict, f)
			continue
		case reason == "":
			loose = append(loose, f)
		case isStrict:
			outcome.Suppressed = append(outcome.Suppressed, excused(defect(f), reason))
		default:
			looseReason = reason
		}
		spared = append(spared, f.Inside)
	}
	if len(strict) > 0 {
		outcome.Head = append(outcome.Head, defects(strict, m.RestoreCommand(pass.Change.Base.Commit, strict, append(spared, m.Unmoved...)))...)
	}
	if len(loose) > 0 {
		outcome.Head = append(outcome.Head, advisory(m, loose))
	} else if looseReason != "" {
		outcome.Suppressed = append(outcome.Suppressed, excused(advisory(m, nil), looseReason))
	}
}
