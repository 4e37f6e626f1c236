package git

import (
	"context"
	"slices"
	"strings"
)

// conversions is what might make git store a file otherwise than it lies on disk.
type conversions struct {
	// modesFromIndex is set where the disk does not show the executable bit or symlinks.
	modesFromIndex bool
	// filtered paths may change in any way; text paths lose CRs even if they look binary.
	filtered, text map[string]bool
}

func (c conversions) mayConvert(f diskFile) bool {
	mayBeText := !f.hasNUL || c.text[f.Path]
	mayLoseCRs := f.hasCR && mayBeText
	return c.modesFromIndex || c.filtered[f.Path] || mayLoseCRs
}

func (r *Repo) conversions(ctx context.Context, paths []string) (conversions, error) {
	switches, err := r.switches(ctx, `^core\.(filemode|symlinks|sparsecheckout)$`)
	if err != nil {
		return conversions{}, err
	}
	rules := conversions{filtered: map[string]bool{}, text: map[string]bool{}}
	rules.modesFromIndex = switches["core.filemode"] == "false" || switches["core.symlinks"] == "false"
	asker := r
	if switches["core.sparsecheckout"] != "true" {
		// The attribute files are all on disk, so git need not load the index to find them.
		asker = r.withoutIndex()
	}
	// Without this, git flushes its output after each path.
	out, err := asker.with("GIT_FLUSH=0").run(ctx, terminated(paths), "check-attr", "--all", "-z", "--stdin")
	if err != nil {
		return conversions{}, err
	}
	for record := range slices.Chunk(strings.Split(string(out), "\x00"), 3) {
		if len(record) < 3 || record[2] == "unset" {
			continue
		}
		path, name, value := record[0], record[1], record[2]
		switch name {
		case "filter", "ident", "working-tree-encoding":
			rules.filtered[path] = true
		case "text", "crlf", "eol":
			rules.text[path] = rules.text[path] || value != "auto"
		}
	}
	return rules, nil
}

// switches maps the boolean settings that are set and match a pattern to "true" or "false".
func (r *Repo) switches(ctx context.Context, pattern string) (map[string]string, error) {
	records, err := r.fields(ctx, "config", "-z", "--type=bool", "--get-regexp", pattern)
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	switches := map[string]string{}
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		switches[key] = value
	}
	return switches, nil
}

// convert replaces entries with what git makes of their files. It stages them in a copy of the
// index, since git's choice of line endings and mode depends on what the index holds.
func (r *Repo) convert(ctx context.Context, entries []*Entry) error {
	if len(entries) == 0 {
		return nil
	}
	s, err := r.NewScratch()
	if err != nil {
		return err
	}
	defer s.Close()
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	if err := s.stagePaths(ctx, paths, "--info-only"); err != nil {
		return err
	}
	staged, err := s.IndexEntries(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		i, found := slices.BinarySearchFunc(staged, entry.Path, func(e IndexEntry, path string) int {
			return strings.Compare(e.Path, path)
		})
		if found {
			*entry = staged[i].Entry
		}
	}
	return nil
}

// distrustConfig makes git look at each file's own timestamps, whatever shortcuts the user has
// turned on, and stream large files.
var distrustConfig = []string{
	"-c", "core.fsmonitor=", "-c", "core.untrackedCache=false", "-c", "core.trustctime=true",
	"-c", "core.checkStat=default", "-c", "core.bigFileThreshold=8m",
}

// stagePaths stages files from the disk, whether or not they are ignored or marked as unchanged.
func (s *Scratch) stagePaths(ctx context.Context, paths []string, flags ...string) error {
	if err := s.revealHidden(ctx); err != nil {
		return err
	}
	args := slices.Concat(scratchConfig, distrustConfig, []string{"update-index", "--add", "--replace"}, flags, []string{"-z", "--stdin"})
	_, err := s.run(ctx, terminated(paths), args...)
	return err
}
