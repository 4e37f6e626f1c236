package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Path is the file's name after the change, or before it if the change deletes it.
func (d Delta) Path() string {
	if d.New.Path == "" {
		return d.Old.Path
	}
	return d.New.Path
}

// BlobID returns the id that content has as a blob, without storing it.
func (r *Repo) BlobID(content []byte) string {
	h := newBlobHasher(r.sha256)
	h.start(int64(len(content)))
	h.sum.Write(content)
	return h.id()
}

// StoreBlobs adds contents to the object store as they are, without filters.
func (r *Repo) StoreBlobs(ctx context.Context, contents [][]byte) error {
	if len(contents) == 0 {
		return nil
	}
	return withFiles(contents, func(names []string) error {
		list := strings.NewReader(strings.Join(names, "\n") + "\n")
		_, err := r.run(ctx, list, "hash-object", "-w", "--no-filters", "--stdin-paths")
		return err
	})
}

// withFiles writes contents to temporary files, which last while use runs.
func withFiles(contents [][]byte, use func(names []string) error) error {
	return withFolder(func(dir string) error {
		names := make([]string, len(contents))
		for i, content := range contents {
			names[i] = filepath.Join(dir, strconv.Itoa(i))
			if err := os.WriteFile(names[i], content, 0o600); err != nil {
				return err
			}
		}
		return use(names)
	})
}

func withFolder(use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "gatepost-files-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return use(dir)
}

// maxPathspecs is the number of paths past which listing the whole index is quicker than matching them.
const maxPathspecs = 100

// IndexRows maps those of the paths that are in the index to their rows. It may hold others too.
func (r *Repo) IndexRows(ctx context.Context, paths []string) (map[string]IndexEntry, error) {
	if len(paths) > maxPathspecs {
		paths = nil
	}
	entries, err := r.IndexEntries(ctx, paths...)
	rows := make(map[string]IndexEntry, len(entries))
	for _, entry := range entries {
		rows[entry.Path] = entry
	}
	return rows, err
}

// ReplaceEntries puts the New of each delta into the index where that still holds the Old, and
// returns the paths where it holds something else. The deltas must not be renames.
func (r *Repo) ReplaceEntries(ctx context.Context, deltas []Delta) (refused []string, err error) {
	paths := make([]string, len(deltas))
	for i, d := range deltas {
		paths[i] = d.Path()
	}
	rows, err := r.IndexRows(ctx, paths)
	if err != nil {
		return nil, err
	}
	var plain []Delta
	for _, d := range deltas {
		row := rows[d.Path()]
		// This is how `git add --intent-to-add` shows.
		isPlaceholder := d.Old.Path == "" && IsEmptyBlob(row.ID)
		switch {
		case row.Conflict || row.Entry != d.Old && row.Entry != d.New && !isPlaceholder:
			refused = append(refused, d.Path())
		case d.New.Path != "" && (row.Skipped || row.Assumed):
			if err := r.replaceMarked(ctx, row, d.New); err != nil {
				return nil, err
			}
		default:
			plain = append(plain, d)
		}
	}
	return refused, r.setEntries(ctx, nil, plain)
}

// replaceMarked sets an entry and its marks in one write. Without its mark, a file that a sparse
// checkout leaves out would count as deleted.
func (r *Repo) replaceMarked(ctx context.Context, row IndexEntry, entry Entry) error {
	args := []string{"update-index", "--cacheinfo", fmt.Sprintf("%o,%s,%s", entry.Mode, entry.ID, entry.Path)}
	if row.Skipped {
		args = append(args, "--skip-worktree", "./"+entry.Path)
	}
	if row.Assumed {
		args = append(args, "--assume-unchanged", "./"+entry.Path)
	}
	_, err := r.run(ctx, nil, args...)
	return err
}

// SetEntries puts the New of each delta into the scratch index. The deltas must not be renames.
func (s *Scratch) SetEntries(ctx context.Context, deltas []Delta) error {
	return s.setEntries(ctx, scratchConfig, deltas)
}

func (r *Repo) setEntries(ctx context.Context, config []string, deltas []Delta) error {
	if len(deltas) == 0 {
		return nil
	}
	records := make([]string, len(deltas))
	for i, d := range deltas {
		records[i] = fmt.Sprintf("%o %s\t%s", d.New.Mode, d.New.ID, d.New.Path)
		if d.New.Path == "" {
			records[i] = fmt.Sprintf("0 %s\t%s", d.Old.ID, d.Old.Path)
		}
	}
	_, err := r.run(ctx, terminated(records), slices.Concat(config, []string{"update-index", "-z", "--index-info"})...)
	return err
}

// RefreshEntries records the sizes and times of those of the files that are on disk as the index has
// them. It stages nothing.
func (r *Repo) RefreshEntries(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	// Preloading would match every entry against the paths a second time.
	_, err := r.literal().run(ctx, terminated(paths), "-c", "core.preloadIndex=false", "add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// PendingIndex returns, in a hook of `git commit PATH`, the repository with the index that git will put
// in place after the commit. r itself then has a temporary index. Anywhere else it returns nil.
func (r *Repo) PendingIndex() *Repo {
	isTemporary, _ := filepath.Match("next-index-*.lock", filepath.Base(r.indexFile))
	file := filepath.Join(r.GitDir, "index.lock")
	_, err := os.Stat(file)
	if !isTemporary || err != nil {
		return nil
	}
	pending := r.with("GIT_INDEX_FILE=" + file)
	pending.indexFile = file
	return pending
}

// StoreFrom returns what `git add` would make of some paths below another folder, and stores their
// content. A path that is not there has the zero Entry. known, sorted by path, are the entries that
// they had, on which git's choice of line endings and modes depends.
func (s *Scratch) StoreFrom(ctx context.Context, dir string, paths []string, known []Entry) ([]Entry, error) {
	entries := make([]Entry, len(paths))
	err := withFolder(func(temp string) error {
		index := filepath.Join(temp, "index")
		if err := s.writeIndex(index, known, nil); err != nil {
			return err
		}
		elsewhere := s.with("GIT_DIR="+s.GitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)
		elsewhere.Root = dir
		args := slices.Concat(scratchConfig, distrustConfig, checkoutConfig, []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"})
		if _, err := elsewhere.run(ctx, terminated(paths), args...); err != nil {
			return err
		}
		rows, err := elsewhere.IndexRows(ctx, nil)
		for i, path := range paths {
			entries[i] = rows[path].Entry
		}
		return err
	})
	return entries, err
}
