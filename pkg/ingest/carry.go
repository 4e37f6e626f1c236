package ingest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// presence says whether the code that a finding points at is in the change's snapshot.
type presence int

const (
	present   presence = iota // or the finding has no place
	elsewhere                 // only where the tool looked: on the other branch, unstaged, or ignored
	folder                    // the path names a folder
	nowhere                   // the path names no file at all
)

type placed struct {
	*finding.Finding
	presence presence
}

// located is a source's findings, run by run, and what is known of each one's place.
type located struct {
	runs   [][]finding.Finding
	placed []placed
}

// add takes over a run's findings, and returns them as placed.
func (l *located) add(findings []finding.Finding) []placed {
	from := len(l.placed)
	l.runs = append(l.runs, findings)
	l.placed = slices.Grow(l.placed, len(findings))
	for i := range findings {
		l.placed = append(l.placed, placed{Finding: &findings[i]})
	}
	return l.placed[from:]
}

// split parts the findings that count from those that are set aside, and uses l up: the larger
// part stays in the list that it is in, since a report's can be huge.
func (l *located) split() (open, aside []finding.Finding) {
	var all []finding.Finding
	if len(l.runs) == 1 {
		all = l.runs[0]
	} else {
		all = slices.Concat(l.runs...)
	}
	openCount := 0
	for i := range all {
		if all[i].Status == "" {
			openCount++
		}
	}
	asideCount := len(all) - openCount
	if openCount > asideCount {
		open = all[:0]
		aside = make([]finding.Finding, 0, asideCount)
	} else {
		open = make([]finding.Finding, 0, openCount)
		aside = all[:0]
	}
	for i := range all {
		if all[i].Status == "" {
			open = append(open, all[i])
		} else {
			aside = append(aside, all[i])
		}
	}
	return open, aside
}

// carry moves findings from the lines that the tool saw to the target's.
func (v *view) carry(ctx context.Context, findings []placed) error {
	inFile := map[string][]*placed{}
	for i := range findings {
		f := &findings[i]
		if f.File != "" {
			inFile[f.File] = append(inFile[f.File], f)
		}
	}
	var seenPaths, targetPaths []string
	for file, within := range inFile {
		seen, err := v.origin.Snapshot.Lookup(ctx, file)
		if err != nil {
			return err
		}
		now, err := v.target.Lookup(ctx, cmp.Or(v.renames[file], file))
		if err != nil {
			return err
		}
		missing := present
		if now.Path == "" {
			missing = v.whereElse(seen, file)
		} else if seen.Path != "" && seen.ID != now.ID {
			seenPaths = append(seenPaths, file)
			targetPaths = append(targetPaths, now.Path)
		}
		for _, f := range within {
			f.File = cmp.Or(now.Path, file)
			f.presence = missing
		}
	}
	seenLines, err := v.origin.Snapshot.ReadLines(ctx, seenPaths)
	if err != nil {
		return err
	}
	targetLines, err := v.target.ReadLines(ctx, targetPaths)
	for i, file := range seenPaths {
		seen := seenLines[file]
		now := targetLines[targetPaths[i]]
		if seen != nil && now != nil {
			lineMap := change.MapLines(seen, now)
			back := reversed(lineMap)
			for _, f := range inFile[file] {
				f.move(lineMap, back)
			}
		}
	}
	return err
}

func (v *view) whereElse(seen change.Entry, file string) presence {
	if seen.Path != "" {
		return elsewhere
	}
	info, err := os.Lstat(filepath.Join(v.origin.Root, file))
	switch {
	case err != nil:
		return nowhere
	case info.IsDir():
		// A folder is no file, but the change may well have caused what is said of it.
		return folder
	default:
		return elsewhere
	}
}

func reversed(m change.LineMap) change.LineMap {
	back := make(change.LineMap, len(m))
	for i, h := range m {
		back[i] = change.Hunk{OldStart: h.NewStart, OldLines: h.NewLines, NewStart: h.OldStart, NewLines: h.OldLines}
	}
	return back
}

// move follows a finding through a diff. A suggestion survives only on the very lines it was made for.
func (f *placed) move(forth, back change.LineMap) {
	if f.Line == 0 {
		return
	}
	line := f.Line
	last := max(f.Line, f.EndLine)
	from, _ := forth.Carry(line)
	_, to := forth.Carry(last)
	if back.Touches(line, last) || forth.Touches(from, to) {
		f.Suggestion = nil
	}
	if back.Touches(line, line) {
		f.Column = 0
	}
	f.Line = from
	f.EndLine = 0
	if from == 0 {
		f.presence = elsewhere
		f.Body = strings.TrimSpace(fmt.Sprintf("%s\n\nReported at line %d, which this revision of the file does not have.", f.Body, line))
	} else if to > from && last > line {
		f.EndLine = to
	}
}

// setAsideOutsideDiff stands in for a baseline: it keeps the findings on changed lines, and those
// that cannot be shown to lie anywhere else.
func (v *view) setAsideOutsideDiff(ctx context.Context, c *change.Change, findings []placed) error {
	oldPath := map[string]string{}
	for _, f := range c.Files {
		if f.New.Path != "" && f.New.ID != f.Old.ID {
			oldPath[f.New.Path] = f.Old.Path
		}
	}
	var oldPaths, newPaths []string
	listed := map[string]bool{}
	for _, f := range findings {
		old := oldPath[f.File]
		if old != "" && f.Line > 0 && !listed[f.File] {
			listed[f.File] = true
			oldPaths = append(oldPaths, old)
			newPaths = append(newPaths, f.File)
		}
	}
	oldLines, err := c.Base.ReadLines(ctx, oldPaths)
	if err != nil {
		return err
	}
	newLines, err := v.target.ReadLines(ctx, newPaths)
	if err != nil {
		return err
	}
	lineMaps := map[string]change.LineMap{}
	for file, lines := range newLines {
		lineMaps[file] = change.MapLines(oldLines[oldPath[file]], lines)
	}
	for _, f := range findings {
		if f.Status != "" || f.File == "" || f.presence == nowhere || f.presence == folder {
			continue
		}
		_, changed := oldPath[f.File]
		onALine := f.Line > 0 && f.Line <= len(newLines[f.File])
		onUnchangedLine := onALine && !lineMaps[f.File].Touches(f.Line, f.LastLine())
		if !changed || f.presence == elsewhere || onUnchangedLine {
			f.Status = finding.OutsideDiff
			f.Reason = "outside the diff, not compared"
		}
	}
	return nil
}
