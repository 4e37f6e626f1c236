package lane

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

// edit is a changed file with what its content shows.
type edit struct {
	change.File
	lines           int
	isTooLarge      bool
	bumpsVersion    bool
	newDependencies []string
}

func (e edit) path() string { return cmp.Or(e.New.Path, e.Old.Path) }

// measure reads both sides of each file, a few files at a time, so that a large change is never all in memory.
func measure(ctx context.Context, c *change.Change, files []change.File) (edits []edit, err error) {
	const batchSize = 64
	for batch := range slices.Chunk(files, batchSize) {
		contents, err := read(ctx, c, batch)
		if err != nil {
			return nil, err
		}
		for _, f := range batch {
			e, err := measureFile(f, contents[f.Old.ID], contents[f.New.ID])
			if err != nil {
				return nil, err
			}
			edits = append(edits, e)
		}
	}
	return edits, nil
}

// read returns the contents that can count, by their ids.
func read(ctx context.Context, c *change.Change, files []change.File) (map[string]change.Content, error) {
	var entries []change.Entry
	for _, f := range files {
		for _, side := range []change.Entry{f.Old, f.New} {
			if side.Mode.IsFile() && !project.IsGeneratedLock(side.Path) {
				entries = append(entries, side)
			}
		}
	}
	contents := make([]change.Content, len(entries))
	err := c.Head.Read(ctx, entries, func(i int, content change.Content) error {
		content.Data = slices.Clone(content.Data)
		contents[i] = content
		return nil
	})
	byID := make(map[string]change.Content, len(entries))
	for i, entry := range entries {
		byID[entry.ID] = contents[i]
	}
	return byID, err
}

func measureFile(f change.File, before, after change.Content) (e edit, err error) {
	e.File = f
	e.newDependencies, err = newDependencies(f, before.Data, after.Data)
	isLock := project.IsGeneratedLock(e.path()) || project.LockOf(e.path()) != ""
	if err != nil || isLock || f.Old.ID == f.New.ID {
		return e, err
	}
	old := linesOf(before)
	now := linesOf(after)
	if before.Truncated() || after.Truncated() {
		e.isTooLarge = len(old)+len(now) > 0
		return e, nil
	}
	e.lines = changedLines(old, now)
	pins := pinsIn(e.path())
	if len(pins) > 0 {
		beyondVersions := changedLines(withoutVersions(old, pins), withoutVersions(now, pins))
		e.bumpsVersion = beyondVersions < e.lines
		e.lines = beyondVersions
	}
	return e, nil
}

// linesOf returns no lines for a binary file.
func linesOf(content change.Content) []string {
	decoded := text.Decode(content.Data)
	if len(decoded) == 0 || text.IsBinary(decoded) {
		return nil
	}
	return text.Lines(decoded)
}

func changedLines(old, now []string) (count int) {
	for _, hunk := range change.MapLines(old, now) {
		count += hunk.OldLines + hunk.NewLines
	}
	return count
}

// tally counts changed lines. The changelog is part of a version bump, where there is one.
type tally struct {
	changelog, other int
	bumpsVersion     bool
}

func (t *tally) add(e edit) {
	t.bumpsVersion = t.bumpsVersion || e.bumpsVersion
	name := strings.ToLower(path.Base(e.path()))
	stem := strings.TrimSuffix(name, path.Ext(name))
	if (stem == "changelog" || stem == "changes") && !project.IsSource(name) {
		t.changelog += e.lines
	} else {
		t.other += e.lines
	}
}

func (t *tally) lines() int {
	if t.bumpsVersion {
		return t.other
	}
	return t.other + t.changelog
}
