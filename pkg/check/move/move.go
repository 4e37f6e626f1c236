// Package move is the check that finds the folders a change moves, and reports each file that was
// altered, lost or gained on the way.
//
// In a folder that the config's moves.strict covers, each such file is a defect. Elsewhere a move
// gets one advisory that lists them. A glob in moves.allow, or in a Move-Allow trailer of a commit
// message, excuses the files that it matches.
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
		addFindings(&outcome, pass, m, allows)
	}
	outcome.Notes = allows.notes()
	return outcome, nil
}

// addFindings adds a defect for each of a move's faults in a strict folder, and one advisory for the rest.
func addFindings(outcome *check.Outcome, pass *check.Pass, m moves.Found, allows allowList) {
	var blocking, advised []moves.Fault
	// spared holds the files that the restore command must leave as they are.
	var spared []string
	var advisoryExcuse string
	for _, f := range m.Faults {
		isStrict := glob.Any(pass.Config.Moves.Strict, f.Path) || glob.Any(pass.Config.Moves.Strict, f.NewPath)
		excuse := allows.excuse(f)
		switch {
		case excuse == "" && isStrict:
			blocking = append(blocking, f)
			continue
		case excuse == "":
			advised = append(advised, f)
		case isStrict:
			outcome.Suppressed = append(outcome.Suppressed, excused(defect(f), excuse))
		default:
			advisoryExcuse = excuse
		}
		spared = append(spared, f.Inside)
	}
	if len(blocking) > 0 {
		restore := m.RestoreCommand(pass.Change.Base.Commit, blocking, append(spared, m.Unmoved...))
		outcome.Head = append(outcome.Head, defects(blocking, restore)...)
	}
	if len(advised) > 0 {
		outcome.Head = append(outcome.Head, advisory(m, advised))
	} else if advisoryExcuse != "" {
		outcome.Suppressed = append(outcome.Suppressed, excused(advisory(m, nil), advisoryExcuse))
	}
}
