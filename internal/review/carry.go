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

// carry returns a function that finds where a row's code is at the head of a change. It finds no
// place for a row that came from uncommitted work, or whose commit no longer exists.
func carry(ctx context.Context, c *change.Change, rows []ledger.Row) (ledger.Carry, error) {
	mappings, err := mapRows(ctx, c, rows)
	return mappings.locate, err
}

// fileMappings holds the mapping of each row's file, by the row's commit and path.
type fileMappings map[string]map[string]fileMapping

func mapRows(ctx context.Context, c *change.Change, rows []ledger.Row) (fileMappings, error) {
	filesByCommit := map[string][]string{}
	for i := range rows {
		row := &rows[i]
		if row.Head != "" {
			filesByCommit[row.Head] = append(filesByCommit[row.Head], row.File)
		}
	}
	mappings := fileMappings{}
	for commit, files := range filesByCommit {
		byFile, err := mapFiles(ctx, c, commit, files)
		if err != nil && !errors.Is(err, git.ErrUnknownRevision) {
			return nil, err
		}
		mappings[commit] = byFile
	}
	return mappings, nil
}

func (m fileMappings) locate(row *ledger.Row) (finding.Place, bool) {
	mapping, ok := m[row.Head][row.File]
	place := finding.Place{File: mapping.path}
	if row.Line > 0 {
		place.From, place.To = mapping.lines.Carry(row.Line)
	}
	return place, ok
}

// fileMapping gives the path and the line numbers that an earlier version of a file has now.
type fileMapping struct {
	path  string
	lines change.LineMap
}

// mapFiles maps files from an earlier commit to the head of a change.
func mapFiles(ctx context.Context, c *change.Change, commit string, files []string) (map[string]fileMapping, error) {
	old, err := c.At(ctx, commit)
	if err != nil {
		return nil, err
	}
	newPaths, err := pathsAtHead(ctx, c, old.Commit, files)
	if err != nil {
		return nil, err
	}
	oldLines, oldErr := old.ReadLines(ctx, files)
	newLines, newErr := c.Head.ReadLines(ctx, newPaths)
	mappings := map[string]fileMapping{}
	for i, file := range files {
		if _, done := mappings[file]; done {
			continue
		}
		// A re-indented line is still the same line.
		before := mapSlice(oldLines[file], strings.TrimSpace)
		after := mapSlice(newLines[newPaths[i]], strings.TrimSpace)
		mappings[file] = fileMapping{path: newPaths[i], lines: change.MapLines(before, after)}
	}
	return mappings, errors.Join(oldErr, newErr)
}

// pathsAtHead applies to each path the renames committed since a commit, then any uncommitted ones.
func pathsAtHead(ctx context.Context, c *change.Change, commit string, paths []string) ([]string, error) {
	repo := git.From(c.Git)
	tip := cmp.Or(c.Head.Commit, repo.Head)
	var committed change.Change
	if tip != "" && tip != commit {
		files, err := repo.DiffCommits(ctx, commit, tip)
		if err != nil {
			return nil, err
		}
		committed.Files = files
	}
	steps := []map[string]string{committed.Renames()}
	if c.Head.Commit == "" {
		steps = append(steps, c.Renames())
	}
	return mapSlice(paths, func(path string) string {
		for _, renames := range steps {
			path = cmp.Or(renames[path], path)
		}
		return path
	}), nil
}

// priorFindings returns the open findings that this round's reviewers must check again, at their
// present places. It leaves out those whose file has left the change: the ledger resolves them.
// It also returns those that block and whose code is not known to have changed.
func priorFindings(ctx context.Context, c *change.Change, l ledger.Ledger, failOn finding.Severity) ([]finding.Finding, []Blocker, error) {
	var rows []ledger.Row
	for _, row := range l.Open() {
		if row.Source == Source && row.Format == finding.FormatReview {
			rows = append(rows, row)
		}
	}
	mappings, err := mapRows(ctx, c, rows)
	if err != nil {
		return nil, nil, err
	}
	changed := map[string]bool{}
	for _, f := range c.Files {
		changed[f.New.Path] = true
	}
	renames := c.Renames()
	var open []finding.Finding
	var blockers []Blocker
	for _, row := range rows {
		f := row.Finding
		if place, ok := mappings.locate(&row); ok {
			f.File = place.File
			f.Line = cmp.Or(place.From, f.Line)
		} else if !changed[f.File] {
			pathInBase := cmp.Or(row.Origin, f.File)
			f.File = cmp.Or(renames[pathInBase], f.File)
		}
		// As in the ledger, the last resort is the name that the file had in the base.
		if !changed[f.File] && row.Origin != "" && changed[row.Origin] {
			f.File = row.Origin
		}
		leftChange := c.Comparison == change.Commits && row.InChange && !changed[f.File]
		if leftChange {
			continue
		}
		open = append(open, f)
		edits := mappings.editsOf(&row)
		if f.Blocks(failOn) && edits != editedNearby {
			blockers = append(blockers, Blocker{Fingerprint: f.Fingerprint, File: f.File, Title: f.Title, Edits: edits})
		}
	}
	finding.Sort(open)
	return open, blockers, nil
}
