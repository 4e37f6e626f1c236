package change

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/git"
)

// MaxFileSize is the size of the largest file that a snapshot reads whole.
const MaxFileSize = 16 << 20

// Content is a file's bytes as git stores them. Its fields are:
//
//	Data []byte // the bytes
//	Size int64  // the whole file's size
//
// If Truncated() is true, the file is over MaxFileSize and Data holds only enough to tell text
// from binary.
type Content = git.Object

// Snapshot is the state of every file at one moment: a commit, the index or the disk. It is held
// as a commit plus edits, so that looking at a few files never costs a listing of them all.
type Snapshot struct {
	// Commit is empty unless the snapshot is a commit.
	Commit string

	tree *commitTree
	// edits gives the entry, zero if deleted, of each path that differs from the tree.
	edits func() map[string]Entry

	listing sync.Once
	files   []Entry
	listErr error
}

func newSnapshot(tree *commitTree, commit string, changed []File) *Snapshot {
	return &Snapshot{Commit: commit, tree: tree, edits: sync.OnceValue(func() map[string]Entry {
		edits := make(map[string]Entry, len(changed))
		for _, f := range changed {
			if f.New.Path != "" {
				edits[f.New.Path] = f.New
			}
			_, replaced := edits[f.Old.Path]
			if f.Old.Path != "" && !replaced {
				edits[f.Old.Path] = Entry{}
			}
		}
		return edits
	})}
}

// Files lists every file, symlink and submodule, sorted by path. The caller must not alter the list.
func (s *Snapshot) Files(ctx context.Context) ([]Entry, error) {
	s.listing.Do(func() {
		s.files, s.listErr = s.tree.all(ctx)
		if len(s.edits()) > 0 {
			s.files = s.edited(s.files, func(string) bool { return true })
		}
	})
	return s.files, s.listErr
}

// FilesIn lists the entries directly in one folder, "." for the root, but not its subfolders.
func (s *Snapshot) FilesIn(ctx context.Context, dir string) ([]Entry, error) {
	children, err := s.tree.children(ctx, dir)
	if err != nil {
		return nil, err
	}
	var files []Entry
	for _, child := range children {
		if child.Mode != git.Folder {
			files = append(files, child)
		}
	}
	return s.edited(files, func(file string) bool { return path.Dir(file) == dir }), nil
}

// edited applies the snapshot's edits within scope to a list from its tree.
func (s *Snapshot) edited(committed []Entry, inScope func(path string) bool) []Entry {
	edits := s.edits()
	files := make([]Entry, 0, len(committed))
	for _, entry := range committed {
		if _, changed := edits[entry.Path]; !changed {
			files = append(files, entry)
		}
	}
	for _, entry := range edits {
		if entry.Path != "" && inScope(entry.Path) {
			files = append(files, entry)
		}
	}
	slices.SortFunc(files, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// Lookup returns the entry at a path, or the zero Entry if no file, symlink or submodule is there.
func (s *Snapshot) Lookup(ctx context.Context, file string) (Entry, error) {
	entry, changed := s.edits()[file]
	if changed || !fs.ValidPath(strings.ToValidUTF8(file, "?")) {
		return entry, nil
	}
	children, err := s.tree.children(ctx, path.Dir(file))
	entry = children[file]
	if entry.Mode != git.Folder {
		return entry, err
	}
	return Entry{}, nil
}

// Read calls visit with the content of each entry, from several goroutines. The entries may come
// from any snapshot of the repository, and must not be submodules.
func (s *Snapshot) Read(ctx context.Context, entries []Entry, visit func(index int, c Content) error) error {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	return s.tree.repo.ReadObjects(ctx, ids, MaxFileSize, visit)
}

// ReadFile returns one file's bytes, or a symlink's target. The error for a missing file wraps
// fs.ErrNotExist.
func (s *Snapshot) ReadFile(ctx context.Context, file string) (data []byte, err error) {
	entry, err := s.Lookup(ctx, file)
	if err != nil {
		return nil, err
	}
	if entry.Path == "" || entry.Mode == git.Submodule {
		return nil, &fs.PathError{Op: "read", Path: file, Err: fs.ErrNotExist}
	}
	err = s.Read(ctx, []Entry{entry}, func(_ int, c Content) error {
		if c.Truncated() {
			return fmt.Errorf("%s is over the limit of %d MiB", file, MaxFileSize>>20)
		}
		data = c.Data
		return nil
	})
	return data, err
}

// commitTree reads a commit's tree on demand. An empty commit is the empty tree.
type commitTree struct {
	repo   *git.Repo
	commit string

	listing sync.Once
	files   []Entry
	listErr error

	mu      sync.Mutex
	folders map[string]map[string]Entry
}

func (t *commitTree) all(ctx context.Context) ([]Entry, error) {
	t.listing.Do(func() { t.files, t.listErr = t.repo.AllFiles(ctx, t.commit) })
	return t.files, t.listErr
}

// children maps the full paths of a folder's entries to them.
func (t *commitTree) children(ctx context.Context, dir string) (map[string]Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.commit == "" {
		return nil, nil
	}
	children, err := t.load(ctx, ".", t.commit)
	if dir == "." {
		return children, err
	}
	at := "."
	for name := range strings.SplitSeq(dir, "/") {
		at = path.Join(at, name)
		if err != nil || children[at].Mode != git.Folder {
			return nil, err
		}
		children, err = t.load(ctx, at, children[at].ID)
	}
	return children, err
}

func (t *commitTree) load(ctx context.Context, dir, id string) (map[string]Entry, error) {
	if children, ok := t.folders[dir]; ok {
		return children, nil
	}
	entries, err := t.repo.Children(ctx, id)
	if err != nil {
		return nil, err
	}
	children := make(map[string]Entry, len(entries))
	for _, entry := range entries {
		entry.Path = path.Join(dir, entry.Path)
		children[entry.Path] = entry
	}
	if t.folders == nil {
		t.folders = map[string]map[string]Entry{}
	}
	t.folders[dir] = children
	return children, nil
}
