package agent

import (
	"context"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/weakening"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// newAllows returns a finding for each ban that a newly written allow lets through, unless one of the
// known weakenings is on that line. It adds the bans by syntax, which the weakening check cannot ask,
// since it starts no program.
func newAllows(ctx context.Context, c *change.Change, cfg *config.Config, known []finding.Finding) []finding.Finding {
	if len(bans.SyntaxRules(cfg)) == 0 {
		return nil
	}
	var found []finding.Finding
	for _, f := range weakening.NewlyAllowed(ctx, check.Pass{Change: c, Config: cfg}, bans.Check, known) {
		found = append(found, finding.Finding{
			Fingerprint: f.Fingerprint, Source: weakening.Check.Name, Rule: "suppression", Kind: finding.Defect,
			Severity: finding.Minor, Status: finding.Open, File: f.File, Line: f.Line,
			Title: "A new allow lets " + f.Rule + " through", Hint: "undo it and fix the cause",
		})
	}
	return found
}
