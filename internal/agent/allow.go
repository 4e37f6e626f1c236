package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/weakening"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// newAllows returns a finding for each ban that a newly written allow lets through, unless one of the
// known weakenings is on that line. The weakening check reads only the comments of code, but a ban
// obeys an allow anywhere: in prose, in data or in a string.
func newAllows(ctx context.Context, c *change.Change, cfg *config.Config, known []finding.Finding) []finding.Finding {
	var found []finding.Finding
	for _, f := range runChecks(ctx, check.Pass{Change: c, Config: cfg}, []check.Check{bans.Check}).Suppressed {
		isKnown := func(k finding.Finding) bool { return k.File == f.File && (k.Line == f.Line || k.Line == f.Line-1) }
		if f.Status != finding.Allowed || slices.ContainsFunc(known, isKnown) {
			continue
		}
		hadAllow := func(parent *change.Change) bool { return addedAllows(ctx, parent, f) == 0 }
		if hadAllow(c) || slices.ContainsFunc(c.OtherParents, hadAllow) {
			continue
		}
		found = append(found, finding.Finding{
			Fingerprint: f.Fingerprint, Source: weakening.Check.Name, Rule: "suppression", Kind: finding.Defect,
			Severity: finding.Minor, Status: finding.Open, File: f.File, Line: f.Line,
			Title: "A new allow lets " + f.Rule + " through", Hint: "undo it and fix the cause",
		})
	}
	return found
}

// addedAllows returns how many allows of a finding's rule a change adds to its file.
func addedAllows(ctx context.Context, c *change.Change, f finding.Finding) int {
	at := slices.IndexFunc(c.Files, func(file change.File) bool { return file.New.Path == f.File })
	if at < 0 {
		return 0
	}
	count := func(s *change.Snapshot, path string) int {
		lines, _ := s.ReadLines(ctx, []string{path})
		isOther := func(line string) bool {
			_, rest, isAllow := strings.Cut(strings.ToLower(line), "gatepost:allow")
			return !isAllow || !strings.Contains(rest, strings.ToLower(f.Rule))
		}
		return len(slices.DeleteFunc(lines[path], isOther))
	}
	return max(count(c.Head, f.File)-count(c.Base, c.Files[at].Old.Path), 0)
}
