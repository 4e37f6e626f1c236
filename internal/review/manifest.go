package review

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gatepost/gatepost/internal/git"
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

// manifest lists every file of the whole change. Those that differ in fresh, which is the part
// still to be reviewed, and are worth it, get their hunks.
func manifest(ctx context.Context, whole *change.Change, fresh []change.File, cfg *config.Config) ([]File, error) {
	deltas := make(map[string]change.File, len(fresh))
	for _, f := range fresh {
		deltas[pathOf(f)] = f
	}
	files := make([]File, len(whole.Files))
	var unread []*File
	for i, changed := range whole.Files {
		f := &files[i]
		if f.Path = pathOf(changed); changed.Old.Path != f.Path {
			f.OldPath = changed.Old.Path
		}
		f.delta, f.isNew = deltas[f.Path], changed.Old.Path == ""
		// No round has seen a file that lay under an ignored name.
		if was := f.delta.Old.Path; was != "" && was != f.Path && ignoredName(was, cfg) != "" {
			f.delta = changed
		}
		if f.Treatment, f.Reason = byName(f, cfg); f.Treatment == "" {
			unread = append(unread, f)
		}
	}
	return files, readHunks(ctx, whole.Head, unread)
}

// ignoredName returns why a path is not worth a review, or "" if it is.
func ignoredName(file string, cfg *config.Config) string {
	name, folders := path.Base(file), strings.Split(path.Dir(file), "/")
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	switch {
	case cfg.Excludes(file):
		return "excluded by the config"
	case slices.ContainsFunc([]string{".lock", ".lockb", "-lock.json", "-lock.yaml"}, hasSuffix),
		name == "go.sum", name == "go.work.sum", name == "npm-shrinkwrap.json":
		return "lock file"
	case slices.ContainsFunc([]string{".min.js", ".min.css", ".js.map", ".css.map"}, hasSuffix):
		return "build output"
	case folders[0] == "vendor", folders[0] == "third_party", slices.Contains(folders, "node_modules"):
		return "vendored"
	}
	return ""
}

// byName treats a file without reading it, if that can be done.
func byName(f *File, cfg *config.Config) (Treatment, string) {
	if reason := ignoredName(f.Path, cfg); reason != "" {
		return Ignored, reason
	}
	switch old, now := f.delta.Old, f.delta.New; {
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

// readHunks treats each file by its content, as soon as both its versions are in. Memory then
// holds hunks, and never every version of every file.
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
				entries, slots = append(entries, entry), append(slots, slot{p, side})
				p.missing.Add(1)
			}
		}
	}
	return snapshot.Read(ctx, entries, func(i int, c change.Content) error {
		s := slots[i]
		if s.versions[s.side] = c; s.missing.Add(-1) == 0 {
			s.file.Treatment, s.file.Reason = s.file.byContent(s.versions[0], s.versions[1])
			clear(s.versions[:])
		}
		return nil
	})
}

func (f *File) byContent(oldContent, newContent change.Content) (Treatment, string) {
	old, now := text.Decode(oldContent.Data), text.Decode(newContent.Data)
	added, deleted := f.delta.Old.Path == "", f.delta.New.Path == ""
	switch {
	case text.IsBinary(now), deleted && text.IsBinary(old):
		return Skipped, "binary"
	// A header that the change itself puts on an existing file does not excuse it.
	case (added || isGenerated(old)) && (deleted || isGenerated(now)):
		return Ignored, "generated"
	// Nor was either kind reviewed in an earlier round.
	case text.IsBinary(old), f.isNew && isGenerated(old):
		old, oldContent = nil, change.Content{}
	}
	size := 0
	if oldContent.Truncated() || newContent.Truncated() || max(len(old)-len(now), len(now)-len(old)) > 2*maxFileDiff {
		size = change.MaxFileSize
	} else {
		f.hunks = cut(f.Path, text.Lines(old), text.Lines(now))
	}
	for _, h := range f.hunks {
		size += len(h.text)
	}
	switch {
	case size > maxFileDiff:
		f.hunks, f.TooLarge = nil, !deleted
		return Skipped, fmt.Sprintf("its diff is over the limit of %d MiB", maxFileDiff>>20)
	case size == 0 && (added || deleted):
		return Skipped, "empty"
	case size == 0:
		return Skipped, "only its line endings or encoding changed"
	case added:
		return Selected, "added"
	case deleted:
		return Selected, "deleted"
	case f.delta.Old.Path != f.Path:
		return Selected, "renamed and modified"
	}
	return Selected, "modified"
}

// isGenerated looks for the two conventional notices in a comment among the first lines.
func isGenerated(content []byte) bool {
	seen := 0
	for line := range bytes.Lines(content[:min(len(content), 1000)]) {
		if seen++; seen > 5 {
			break
		}
		comment := bytes.TrimLeft(line, "/#*-<!; \t")
		if len(comment) < len(bytes.TrimLeft(line, " \t")) && (bytes.HasPrefix(comment, []byte("@generated")) ||
			bytes.HasPrefix(comment, []byte("Code generated ")) && bytes.Contains(comment, []byte("DO NOT EDIT"))) {
			return true
		}
	}
	return false
}
