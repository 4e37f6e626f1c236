package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// Findings returns the open findings, or all, that lie in or also apply to an area. No patterns
// is everywhere.
func (s *State) Findings(all bool, patterns []string) []finding.Finding {
	findings := []finding.Finding{}
	for _, row := range s.Ledger().Rows {
		inArea := len(patterns) == 0 || glob.Any(patterns, row.File) || slices.ContainsFunc(row.AlsoApplies, func(place string) bool {
			file, _ := answer.FileOf(place)
			return glob.Any(patterns, file)
		})
		if row.Decision != nil {
			row.Reason = row.Decision.By + ": " + row.Decision.Reason
		}
		if inArea && (all || row.Counts()) {
			findings = append(findings, row.Finding)
		}
	}
	finding.Sort(findings)
	return findings
}

// Dismissal is a person's ruling on a finding.
type Dismissal struct {
	By, Why string
	// Learn, if not empty, is a rule to add to the learnings for the files in Scope.
	Learn, Scope string
}

// Dismiss sets aside the finding whose fingerprint starts with prefix, and returns it.
func (f Folder) Dismiss(ctx context.Context, prefix string, d Dismissal) (finding.Finding, error) {
	return f.decide(ctx, prefix, func(s *State, row *ledger.Row) error {
		if err := row.Dismiss(d.By, d.Why); err != nil {
			return fmt.Errorf("dismiss %s: %w", row.Fingerprint, err)
		}
		if d.Learn == "" {
			return nil
		}
		// The learning goes first: adding it twice is harmless, so a repeat mends a crash in between.
		return learnings.Append(ctx, f.Root, filepath.Join(f.GitDir, "gatepost-learnings.lock"), learnings.Learning{
			ID: row.Fingerprint, Scope: d.Scope, Rule: d.Learn, Why: d.Why,
			Origin: s.Target + ", " + time.Now().Format(time.DateOnly),
		})
	})
}

// Reopen undoes a dismissal, or overrules a reviewer who called a finding resolved.
func (f Folder) Reopen(ctx context.Context, prefix string) (finding.Finding, error) {
	return f.decide(ctx, prefix, func(s *State, row *ledger.Row) error {
		if row.Status == finding.Resolved {
			row.Closure, s.Entries[row.Fingerprint].ResolvedIn = nil, nil
		}
		row.Reopen()
		return nil
	})
}

func (f Folder) decide(ctx context.Context, prefix string, edit func(*State, *ledger.Row) error) (decided finding.Finding, err error) {
	// A look first, so that a mistyped target gets no folder.
	s, err := f.State()
	if err == nil {
		_, err = s.find(prefix)
	}
	if err != nil {
		return decided, err
	}
	err = f.update(ctx, func(s *State) error {
		row, err := s.find(prefix)
		if err == nil {
			err = edit(s, row)
			decided = row.Finding
		}
		return err
	})
	return decided, err
}
