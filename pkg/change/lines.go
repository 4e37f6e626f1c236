package change

import (
	"context"
	"sort"

	"github.com/gatepost/gatepost/internal/text"
)

// Hunk is a run of old lines replaced by a run of new ones. Lines count from 1. An empty run
// starts at the line that follows the place.
type Hunk struct {
	OldStart, OldLines int
	NewStart, NewLines int
}

// LineMap is the difference between two versions of a file: its hunks in order, without context.
type LineMap []Hunk

// Carry returns the new lines that stand for an old one: the line itself if it is unchanged,
// else those that replaced it, or 0, 0 if none did.
func (m LineMap) Carry(oldLine int) (from, to int) {
	i := sort.Search(len(m), func(i int) bool { return m[i].OldStart > oldLine }) - 1
	if i < 0 {
		return oldLine, oldLine
	}
	h := m[i]
	past := oldLine - (h.OldStart + h.OldLines)
	if past >= 0 {
		line := h.NewStart + h.NewLines + past
		return line, line
	}
	if h.NewLines == 0 {
		return 0, 0
	}
	return h.NewStart, h.NewStart + h.NewLines - 1
}

// Touches reports whether any new line in from..to was added or altered.
func (m LineMap) Touches(from, to int) bool {
	i := sort.Search(len(m), func(i int) bool { return m[i].NewStart+m[i].NewLines > from })
	for ; i < len(m) && m[i].NewStart <= to; i++ {
		if m[i].NewLines > 0 {
			return true
		}
	}
	return false
}

// ReadLines returns the lines of each named file that exists and is text within MaxFileSize.
// A byte order mark and the kind of line ending make no difference.
func (s *Snapshot) ReadLines(ctx context.Context, files []string) (map[string][]string, error) {
	var entries []Entry
	seen := map[string]bool{}
	for _, file := range files {
		if seen[file] {
			continue
		}
		seen[file] = true
		entry, err := s.Lookup(ctx, file)
		if err != nil {
			return nil, err
		}
		if entry.Mode.IsFile() {
			entries = append(entries, entry)
		}
	}
	read := make([][]string, len(entries))
	err := s.Read(ctx, entries, func(i int, c Content) error {
		decoded := text.Decode(c.Data)
		if !c.Truncated() && !text.IsBinary(decoded) {
			read[i] = text.Lines(decoded)
		}
		return nil
	})
	lines := make(map[string][]string, len(entries))
	for i, entry := range entries {
		if read[i] != nil {
			lines[entry.Path] = read[i]
		}
	}
	return lines, err
}
