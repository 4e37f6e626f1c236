package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// Treatment is what a round does with a changed file.
type Treatment string

// The treatments.
const (
	Selected Treatment = "selected"
	Ignored  Treatment = "ignored" // not worth a review
	Skipped  Treatment = "skipped" // nothing in it that can be reviewed
)

// maxFileDiff bounds the text that one file adds to a round: some fifty jobs' worth.
const maxFileDiff = 1 << 20

// File is one line of the manifest.
type File struct {
	Path      string    `json:"path"`
	OldPath   string    `json:"old_path,omitempty"`
	Treatment Treatment `json:"status"`
	Reason    string    `json:"reason"`
	// TooLarge marks a skipped file that should have been reviewed. It leaves the round incomplete.
	TooLarge bool `json:"too_large,omitempty"`

	// delta is the part still to be reviewed. isNew is true if the whole change adds the file.
	delta change.File
	isNew bool
	hunks []*Hunk
}

func pathOf(f change.File) string { return cmp.Or(f.New.Path, f.Old.Path) }

// manifest lists every file of the whole change with its treatment. unreviewed is the part of the
// change that no round has seen; the files selected from it get their hunks.
func manifest(ctx context.Context, whole *change.Change, unreviewed []change.File, cfg *config.Config) ([]File, error) {
	deltas := make(map[string]change.File, len(unreviewed))
	for _, f := range unreviewed {
		deltas[pathOf(f)] = f
	}
	files := make([]File, len(whole.Files))
	var undecided []*File
	for i, changed := range whole.Files {
		f := &files[i]
		f.Path = pathOf(changed)
		if changed.Old.Path != f.Path {
			f.OldPath = changed.Old.Path
		}
		f.isNew = changed.Old.Path == ""
		f.delta = deltas[f.Path]
		// Earlier rounds passed over a file that had an ignored name, so all of it is unreviewed.
		if f.isRenamed() && ignoredName(f.delta.Old.Path, cfg) != "" {
			f.delta = changed
		}
		f.Treatment, f.Reason = byName(f, cfg)
		if f.Treatment == "" {
			undecided = append(undecided, f)
		}
	}
	return files, readHunks(ctx, whole.Head, undecided)
}

// isRenamed reports whether the part still to be reviewed renames the file.
func (f *File) isRenamed() bool { return f.delta.Old.Path != "" && f.delta.Old.Path != f.Path }

// ignoredName returns why a path is not worth a review, or "" if it is.
func ignoredName(file string, cfg *config.Config) string {
	switch {
	case cfg.Excludes(file):
		return "excluded by the config"
	case project.IsGeneratedLock(file):
		return "lock file"
	case project.IsMinified(file):
		return "build output"
	case isVendored(file):
		return "vendored"
	}
	return ""
}

// isVendored reports whether a file is a copy of other people's code. A vendor folder counts only
// at the root: deeper down, it may well be the project's own code about vendors.
func isVendored(file string) bool {
	top, _, inFolder := strings.Cut(file, "/")
	return inFolder && project.IsVendorFolder(top) || project.IsInstalled(file)
}

// byName chooses a file's treatment without reading it. It returns "" if the content must decide.
func byName(f *File, cfg *config.Config) (Treatment, string) {
	reason := ignoredName(f.Path, cfg)
	if reason != "" {
		return Ignored, reason
	}
	old, now := f.delta.Old, f.delta.New
	switch {
	case f.delta == change.File{}:
		return Skipped, "unchanged since the last round"
	case now.Mode == git.Submodule, now.Path == "" && old.Mode == git.Submodule:
		return Skipped, "submodule"
	case old.ID == now.ID && old.Path != now.Path:
		return Skipped, "renamed without changes"
	case old.ID == now.ID:
		return Skipped, "only its mode changed"
	}
	return "", ""
}

// readHunks chooses each file's treatment as soon as both its versions are read, and then drops
// them. Memory thus holds hunks, and never every version of every file.
func readHunks(ctx context.Context, snapshot *change.Snapshot, files []*File) error {
	type pair struct {
		file     *File
		versions [2]change.Content
		missing  atomic.Int32
	}
	type slot struct {
		*pair
		side int
	}
	var entries []change.Entry
	var slots []slot
	for _, f := range files {
		p := &pair{file: f}
		for side, entry := range []change.Entry{f.delta.Old, f.delta.New} {
			if entry.Path != "" && entry.Mode != git.Submodule {
				entries = append(entries, entry)
				slots = append(slots, slot{p, side})
				p.missing.Add(1)
			}
		}
	}
	return snapshot.Read(ctx, entries, func(i int, c change.Content) error {
		s := slots[i]
		s.versions[s.side] = c
		stillMissing := s.missing.Add(-1)
		if stillMissing == 0 {
			s.file.Treatment, s.file.Reason = s.file.byContent(s.versions[0], s.versions[1])
			clear(s.versions[:])
		}
		return nil
	})
}

// byContent chooses a file's treatment from its two versions, and gives a selected file its hunks.
func (f *File) byContent(oldContent, newContent change.Content) (Treatment, string) {
	old := text.Decode(oldContent.Data)
	now := text.Decode(newContent.Data)
	added := f.delta.Old.Path == ""
	deleted := f.delta.New.Path == ""
	if text.IsBinary(now) || deleted && text.IsBinary(old) {
		return Skipped, "binary"
	}
	// Both versions must be generated, so that adding the notice does not hide a file from review.
	wasGenerated := project.SaysGenerated(old)
	if (added || wasGenerated) && (deleted || project.SaysGenerated(now)) {
		return Ignored, "generated"
	}
	oldNeverReviewed := text.IsBinary(old) || f.isNew && wasGenerated
	if oldNeverReviewed {
		old = nil
		oldContent = change.Content{}
	}

	fits := false
	if !oldContent.Truncated() && !newContent.Truncated() {
		f.hunks, fits = boundedHunks(f.Path, old, now)
	}
	switch {
	case !fits:
		f.TooLarge = !deleted
		return Skipped, fmt.Sprintf("its diff is over the limit of %d MiB", maxFileDiff>>20)
	case len(f.hunks) == 0 && (added || deleted):
		return Skipped, "empty"
	case len(f.hunks) == 0:
		return Skipped, "only its line endings or encoding changed"
	case added:
		return Selected, "added"
	case deleted:
		return Selected, "deleted"
	case f.isRenamed():
		return Selected, "renamed and modified"
	}
	return Selected, "modified"
}

// boundedHunks compares two versions of a file, unless their diff is over maxFileDiff.
func boundedHunks(file string, old, now []byte) (hunks []*Hunk, fits bool) {
	sizeChange := max(len(old)-len(now), len(now)-len(old))
	if sizeChange > 2*maxFileDiff {
		return nil, false
	}
	hunks = diffHunks(file, text.Lines(old), text.Lines(now))
	size := 0
	for _, h := range hunks {
		size += len(h.text)
	}
	if size > maxFileDiff {
		return nil, false
	}
	return hunks, true
}
