package review

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// carry follows rows from the commits that they refer to, to the head of a change. A row whose
// commit is gone, or that came from uncommitted work, is not followed.
func carry(ctx context.Context, c *change.Change, rows []ledger.Row) (ledger.Carry, error) {
	filesByHead := map[string][]string{}
	for i := range rows {
		if row := &rows[i]; row.Head != "" {
			filesByHead[row.Head] = append(filesByHead[row.Head], row.File)
		}
	}
	trails := map[string]map[string]trail{}
	for head, files := range filesByHead {
		var err error
		if trails[head], err = follow(ctx, c, head, files); err != nil && !errors.Is(err, git.ErrUnknownRevision) {
			return nil, err
		}
	}
	return func(row *ledger.Row) (finding.Place, bool) {
		t, ok := trails[row.Head][row.File]
		place := finding.Place{File: t.file}
		if row.Line > 0 {
			place.From, place.To = t.lines.Carry(row.Line)
		}
		return place, ok
	}, nil
}

// trail is what became of a file.
type trail struct {
	file  string
	lines change.LineMap
}

func follow(ctx context.Context, c *change.Change, from string, files []string) (map[string]trail, error) {
	old, err := c.At(ctx, from)
	if err != nil {
		return nil, err
	}
	// Uncommitted work stands on HEAD, if there is one, so its renames come on top of the commits'.
	var committed change.Change
	repo := git.From(c.Git)
	if tip := cmp.Or(c.Head.Commit, repo.Head); tip != "" && tip != old.Commit {
		if committed.Files, err = repo.DiffCommits(ctx, old.Commit, tip); err != nil {
			return nil, err
		}
	}
	steps := []map[string]string{committed.Renames()}
	if c.Head.Commit == "" {
		steps = append(steps, c.Renames())
	}
	renamed := keys(files, func(file string) string {
		for _, renames := range steps {
			file = cmp.Or(renames[file], file)
		}
		return file
	})
	oldLines, oldErr := old.ReadLines(ctx, files)
	newLines, newErr := c.Head.ReadLines(ctx, renamed)
	trails := map[string]trail{}
	for i, file := range files {
		if _, done := trails[file]; !done {
			// A re-indented line is still the same line.
			trails[file] = trail{renamed[i], change.MapLines(keys(oldLines[file], strings.TrimSpace), keys(newLines[renamed[i]], strings.TrimSpace))}
		}
	}
	return trails, errors.Join(oldErr, newErr)
}

// toAnswerFor returns the reviewer's open findings at their present places. One whose file has
// left the change is passed over: the ledger resolves it.
func toAnswerFor(ctx context.Context, c *change.Change, l ledger.Ledger) ([]finding.Finding, error) {
	var rows []ledger.Row
	for _, row := range l.Open() {
		if row.Source == Source && row.Format == finding.FormatReview {
			rows = append(rows, row)
		}
	}
	follow, err := carry(ctx, c, rows)
	if err != nil {
		return nil, err
	}
	changed, renames := map[string]bool{}, c.Renames()
	for _, f := range c.Files {
		changed[f.New.Path] = true
	}
	var open []finding.Finding
	for _, row := range rows {
		f := row.Finding
		if place, ok := follow(&row); ok {
			f.File, f.Line = place.File, cmp.Or(place.From, f.Line)
		} else if !changed[f.File] {
			f.File = cmp.Or(renames[cmp.Or(row.Origin, f.File)], f.File)
		}
		// Without a diff to follow, the ledger looks for the file under its name in the base too.
		if !changed[f.File] && row.Origin != "" && changed[row.Origin] {
			f.File = row.Origin
		}
		if changed[f.File] || !row.InChange || c.Comparison != change.Commits {
			open = append(open, f)
		}
	}
	finding.Sort(open)
	return open, nil
}
