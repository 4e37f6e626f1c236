package review

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// Findings returns the open findings, or all of them, that touch a file matching one of the
// patterns. With no patterns, every file matches.
func (s *State) Findings(all bool, patterns []string) []finding.Finding {
	findings := []finding.Finding{}
	for _, row := range s.Ledger().Rows {
		wanted := all || row.Counts()
		inArea := len(patterns) == 0 || touches(&row.Finding, patterns)
		if !wanted || !inArea {
			continue
		}
		if row.Decision != nil {
			row.Reason = row.Decision.By + ": " + row.Decision.Reason
		}
		findings = append(findings, row.Finding)
	}
	finding.Sort(findings)
	return findings
}

// touches reports whether a finding lies in, or also applies to, a file that matches a pattern.
func touches(f *finding.Finding, patterns []string) bool {
	if glob.Any(patterns, f.File) {
		return true
	}
	return slices.ContainsFunc(f.AlsoApplies, func(place string) bool {
		file, _ := answer.FileOf(place)
		return glob.Any(patterns, file)
	})
}

// UserName returns the name under which the repository's user makes decisions.
func UserName(ctx context.Context, repo *git.Repo) (string, error) {
	name, _, err := repo.Setting(ctx, "user.name")
	return cmp.Or(name, "the user"), err
}

// Dismissal is a person's ruling on a finding.
type Dismissal struct {
	By, Why string
	// Learn, if not empty, is a rule to add to the learnings for the files in Scope.
	Learn, Scope string
}

// Dismiss sets aside the finding whose fingerprint starts with prefix, and returns it.
func (f Folder) Dismiss(ctx context.Context, prefix string, d Dismissal) (finding.Finding, error) {
	if strings.TrimSpace(d.Why) != "" && !text.IsReason(d.Why) {
		return finding.Finding{}, fmt.Errorf("%w, and %q is a placeholder: say why in your own words", ledger.ErrNoReason, d.Why)
	}
	return f.decide(ctx, prefix, func(s *State, row *ledger.Row) error {
		if err := row.Dismiss(d.By, d.Why); err != nil {
			return fmt.Errorf("dismiss %s: %w", row.Fingerprint, err)
		}
		if d.Learn == "" {
			return nil
		}
		// The learning is written before the state. Adding it twice is harmless, so after a crash
		// between the two writes the command can simply be run again.
		lock := filepath.Join(f.GitDir, "gatepost-learnings.lock")
		return learnings.Append(ctx, f.Root, lock, learnings.Learning{
			ID: row.Fingerprint, Scope: d.Scope, Rule: d.Learn, Why: d.Why,
			Origin: s.Target + ", " + time.Now().Format(time.DateOnly),
		})
	})
}

// Reopen undoes a dismissal, or overrules a reviewer who called a finding resolved.
func (f Folder) Reopen(ctx context.Context, prefix string) (finding.Finding, error) {
	return f.decide(ctx, prefix, func(s *State, row *ledger.Row) error {
		if row.Status == finding.Resolved {
			row.Closure = nil
			s.Entries[row.Fingerprint].ResolvedIn = nil
		}
		row.Reopen()
		return nil
	})
}

// decide edits the row whose fingerprint starts with prefix, saves the state and returns the finding.
func (f Folder) decide(ctx context.Context, prefix string, edit func(*State, *ledger.Row) error) (finding.Finding, error) {
	// Locking creates the folder, so look first: a mistyped target should leave nothing behind.
	state, err := f.State()
	if err != nil {
		return finding.Finding{}, err
	}
	if _, err := state.find(prefix); err != nil {
		return finding.Finding{}, err
	}
	var decided finding.Finding
	err = f.update(ctx, func(s *State) error {
		row, err := s.find(prefix)
		if err != nil {
			return err
		}
		err = edit(s, row)
		decided = row.Finding
		return err
	})
	return decided, err
}
