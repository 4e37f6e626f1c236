package mirror

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// synced is how the last Sync left the mirror.
type synced struct {
	repo   *git.Repo
	layout *layout
	files  []git.Entry
	stamps []stamp
	// repository is the repositoryVersion.
	repository string
}

// Disturbed reports whether anything but a cache was written since Sync, even if it was put back.
func (m *Mirror) Disturbed(ctx context.Context) bool {
	if m.repositoryVersion() != m.synced.repository {
		return true
	}
	found, err := m.compare(ctx)
	return err != nil || len(found.wrong) > 0 || len(found.missing) > 0
}

// Changed lists, sorted, the files that were added, altered or removed since Sync, other than
// caches and what lies behind links. A tracked file counts only if git would store it differently.
func (m *Mirror) Changed(ctx context.Context) ([]string, error) {
	found, err := m.compare(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range found.wrong {
		names = append(names, m.unexpectedFiles(name)...)
	}
	for _, p := range found.missing {
		names = append(names, p.files()...)
	}
	var tracked, changed []string
	for _, name := range names {
		file, inside := Within(m.Root, name)
		if _, isTracked := m.synced.find(file); isTracked {
			tracked = append(tracked, file)
		} else if inside {
			changed = append(changed, file)
		}
	}
	slices.Sort(tracked)
	rewritten, err := m.Rewritten(ctx, slices.Compact(tracked))
	changed = append(changed, rewritten...)
	slices.Sort(changed)
	return slices.Compact(changed), err
}

// Rewritten is Changed for a sorted list of the snapshot's files. It looks at no others.
func (m *Mirror) Rewritten(ctx context.Context, files []string) ([]string, error) {
	l := m.synced.layout
	var written []git.Entry
	for _, file := range files {
		at, isTracked := m.synced.find(file)
		// A symbolic link stands for its target, which is a file of its own.
		if !isTracked || !m.synced.files[at].Mode.IsFile() {
			continue
		}
		name := filepath.Join(m.Root, file)
		info, err := os.Lstat(name)
		in := stampsIn(filepath.Dir(name), l.attributesOf(file))
		if err != nil || l.stampOf(in, &l.tracked[at], info) != l.tracked[at].stamp {
			written = append(written, m.synced.files[at])
		}
	}
	return m.synced.repo.ModifiedIn(ctx, m.Root, written)
}

// find returns the index of a file in the snapshot.
func (s *synced) find(file string) (int, bool) {
	return slices.BinarySearchFunc(s.files, file, func(e git.Entry, file string) int { return strings.Compare(e.Path, file) })
}

func (m *Mirror) compare(ctx context.Context) (differences, error) {
	w := &walk{layout: m.synced.layout, known: make(stampSet, len(m.synced.stamps))}
	for _, mark := range m.synced.stamps {
		w.known[mark] = struct{}{}
	}
	err := w.run(ctx, m.Top)
	return w.differences, err
}

// unexpectedFiles lists the files at or below something that a walk found wrong. A folder of the
// layout has none: the walk has looked into it.
func (m *Mirror) unexpectedFiles(name string) (files []string) {
	fromTop, _ := Within(m.Top, name)
	if n := m.synced.layout.top.lookup(fromTop); n != nil && n.mode == git.Folder {
		return nil
	}
	_ = filepath.WalkDir(name, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && isCacheName(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, name)
		}
		return err
	})
	return files
}

// files lists the full names of the files at or below p.
func (p placed) files() (names []string) {
	if p.mode != git.Folder {
		return []string{p.name}
	}
	for name := range p.children {
		names = append(names, p.child(name).files()...)
	}
	return names
}

// repositoryVersion changes when a tool stages, commits, or alters a branch or a setting.
func (m *Mirror) repositoryVersion() string {
	var version strings.Builder
	for _, part := range []string{"HEAD", "config", "index", "packed-refs", "refs", "info"} {
		_ = filepath.Walk(filepath.Join(m.Root, ".git", part), func(name string, info fs.FileInfo, err error) error {
			if err == nil {
				version.WriteString(name + Version(info))
			}
			return err
		})
	}
	return version.String()
}
