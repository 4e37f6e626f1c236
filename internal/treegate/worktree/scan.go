package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/git"
)

// state is how one repository differs from its HEAD, with the repositories inside it.
type state struct {
	entries map[string]Entry
	nested  map[string]*state
}

// gitView is what git says of a repository, before any file on disk is hashed.
type gitView struct {
	index  []git.IndexEntry
	staged []git.Delta
	// touched files may differ from the index.
	touched   []string
	untracked []string
	// ignoreFiles are the untracked .gitignore files that are themselves ignored.
	ignoreFiles []string
	sparse      bool
}

// askGit runs its four git commands at once.
func askGit(ctx context.Context, repo *git.Repo, ignores string) (*gitView, error) {
	var v gitView
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		v.index, err = repo.IndexEntries(ctx)
		if slices.ContainsFunc(v.index, func(e git.IndexEntry) bool { return e.Skipped }) {
			v.sparse, err = repo.IsSparse(ctx)
		}
		return err
	})
	group.Go(func() (err error) {
		v.staged, err = repo.StagedPaths(ctx, repo.Head)
		return err
	})
	group.Go(func() (err error) {
		v.touched, err = repo.TouchedPaths(ctx)
		return err
	})
	group.Go(func() (err error) {
		v.untracked, v.ignoreFiles, err = repo.UntrackedPaths(ctx, ignores)
		return err
	})
	return &v, group.Wait()
}

// scan hashes each path that may differ from HEAD, and keeps those that do.
func scan(ctx context.Context, repo *git.Repo, ignores string) (*state, error) {
	v, err := askGit(ctx, repo, ignores)
	if err != nil {
		return nil, err
	}
	paths := v.candidates()
	disk, err := repo.DiskEntries(ctx, paths)
	if err != nil {
		return nil, err
	}
	committed := map[string]git.Entry{}
	for _, d := range v.staged {
		committed[cmp.Or(d.New.Path, d.Old.Path)] = d.Old
	}
	s := &state{entries: map[string]Entry{}, nested: map[string]*state{}}
	for i, file := range paths {
		index := v.indexEntry(file)
		head, isStaged := committed[file]
		if !isStaged {
			head = index.Entry
		}
		entry, differs := describe(head, index, v.effectiveDisk(index, disk[i]))
		if differs {
			s.entries[file] = entry
		}
		if disk[i].Mode == git.Submodule || disk[i].Mode == git.Folder {
			if err := s.scanNested(ctx, repo.Root, file, ignores); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// candidates lists every path that git sees as changed or has been told not to look at.
func (v *gitView) candidates() []string {
	paths := slices.Concat(v.touched, v.untracked)
	for _, d := range v.staged {
		paths = append(paths, cmp.Or(d.New.Path, d.Old.Path))
	}
	for _, e := range v.index {
		if e.Assumed || e.Skipped || e.Conflict || e.Mode == git.Submodule {
			paths = append(paths, e.Path)
		}
	}
	for _, file := range v.ignoreFiles {
		folder, _ := path.Split(file)
		// A folder that ignores itself is a cache, unless it is the root or holds tracked files.
		isCache := folder != "" && !v.tracksFilesIn(folder)
		if !isCache {
			paths = append(paths, file)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// tracksFilesIn reports whether the index has a file in a folder, whose name ends in a slash.
func (v *gitView) tracksFilesIn(folder string) bool {
	i := v.position(folder)
	return i < len(v.index) && strings.HasPrefix(v.index[i].Path, folder)
}

func (v *gitView) position(file string) int {
	i, _ := slices.BinarySearchFunc(v.index, file, func(e git.IndexEntry, file string) int { return cmp.Compare(e.Path, file) })
	return i
}

func (v *gitView) indexEntry(file string) git.IndexEntry {
	i := v.position(file)
	if i < len(v.index) && v.index[i].Path == file {
		return v.index[i]
	}
	return git.IndexEntry{}
}

// effectiveDisk is what counts as being on disk at a path. What git rightly did not check out
// counts as unchanged.
func (v *gitView) effectiveDisk(index git.IndexEntry, disk git.Entry) git.Entry {
	emptySubmodule := disk.Mode == git.Folder && index.Mode == git.Submodule
	outsideSparseCheckout := disk.Mode == 0 && index.Skipped && v.sparse
	replacedByFolder := disk.Mode == git.Folder && index.Mode != 0
	switch {
	case emptySubmodule, outsideSparseCheckout:
		return index.Entry
	case replacedByFolder:
		return git.Entry{}
	}
	return disk
}

// describe compares a path in HEAD, in the index and on disk.
func describe(head git.Entry, index git.IndexEntry, disk git.Entry) (entry Entry, differs bool) {
	entry = Entry{Status: statusLetter(head, index.Entry) + statusLetter(index.Entry, disk), Hash: disk.ID}
	switch {
	case index.Conflict:
		entry.Status = "UU"
	case entry.Status == " A":
		entry.Status = untracked
	case index.Entry != head && index.Entry != disk && index.Mode != 0:
		entry.Staged = fmt.Sprintf("%06o %s", index.Mode, index.ID)
	}
	if disk.Mode != 0 {
		entry.Mode = fmt.Sprintf("%06o", disk.Mode)
	}
	return entry, entry.Status != "  "
}

func statusLetter(from, to git.Entry) string {
	switch {
	case from == to:
		return " "
	case from.Mode == 0:
		return "A"
	case to.Mode == 0:
		return "D"
	}
	return "M"
}

// scanNested scans the repository in a folder, if there is one.
func (s *state) scanNested(ctx context.Context, root, folder, ignores string) error {
	inner, err := git.OpenNested(ctx, filepath.Join(root, folder))
	if inner == nil {
		return err
	}
	defer inner.Close()
	s.nested[folder], err = scan(ctx, inner, ignores)
	return err
}

// flatten adds the entries of this repository and the nested ones to one map.
func (s *state) flatten(prefix string, into map[string]Entry) {
	for file, entry := range s.entries {
		file = prefix + file
		// JSON replaces bytes outside UTF-8, which would merge different names.
		if !utf8.ValidString(file) || file[0] == '"' {
			file = strconv.Quote(file)
		}
		into[file] = entry
	}
	for folder, inner := range s.nested {
		inner.flatten(prefix+folder+"/", into)
	}
}

func (s *state) dirty() []string {
	paths := slices.Collect(maps.Keys(s.entries))
	for folder, inner := range s.nested {
		if len(inner.dirty()) > 0 {
			paths = append(paths, folder)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
