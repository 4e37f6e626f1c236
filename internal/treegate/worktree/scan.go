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

// survey is git's first look at a repository: which paths may differ from HEAD.
type survey struct {
	index                     []git.IndexEntry
	staged                    []git.Delta
	touched, untracked, masks []string
	sparse                    bool
}

func scan(ctx context.Context, repo *git.Repo, ignores string) (*state, error) {
	var v survey
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if v.index, err = repo.IndexEntries(groupCtx); slices.ContainsFunc(v.index, func(e git.IndexEntry) bool { return e.Skipped }) {
			v.sparse, err = repo.IsSparse(groupCtx)
		}
		return err
	})
	group.Go(func() (err error) { v.staged, err = repo.StagedPaths(groupCtx, repo.Head); return })
	group.Go(func() (err error) { v.touched, err = repo.TouchedPaths(groupCtx); return })
	group.Go(func() (err error) { v.untracked, v.masks, err = repo.UntrackedPaths(groupCtx, ignores); return })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	paths := v.suspects()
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
		index := v.indexed(file)
		head, staged := committed[file]
		if !staged {
			head = index.Entry
		}
		if entry, differs := describe(head, index, v.present(index, disk[i])); differs {
			s.entries[file] = entry
		}
		if disk[i].Mode == git.Submodule || disk[i].Mode == git.Folder {
			if err := s.descend(ctx, repo.Root, file, ignores); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// suspects lists every path that git sees as changed or has been told not to look at.
func (v *survey) suspects() []string {
	paths := slices.Concat(v.touched, v.untracked)
	for _, d := range v.staged {
		paths = append(paths, cmp.Or(d.New.Path, d.Old.Path))
	}
	for _, e := range v.index {
		if e.Assumed || e.Skipped || e.Conflict || e.Mode == git.Submodule {
			paths = append(paths, e.Path)
		}
	}
	// A folder that ignores itself is a cache, unless it holds tracked files.
	for _, mask := range v.masks {
		folder, _ := path.Split(mask)
		if i := v.position(folder); folder == "" || i < len(v.index) && strings.HasPrefix(v.index[i].Path, folder) {
			paths = append(paths, mask)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (v *survey) position(file string) int {
	i, _ := slices.BinarySearchFunc(v.index, file, func(e git.IndexEntry, file string) int { return cmp.Compare(e.Path, file) })
	return i
}

func (v *survey) indexed(file string) git.IndexEntry {
	if i := v.position(file); i < len(v.index) && v.index[i].Path == file {
		return v.index[i]
	}
	return git.IndexEntry{}
}

// present is what stands for a path on disk. What was rightly never checked out is unchanged.
func (v *survey) present(index git.IndexEntry, disk git.Entry) git.Entry {
	switch {
	case disk.Mode == git.Folder && index.Mode == git.Submodule, disk.Mode == 0 && index.Skipped && v.sparse:
		return index.Entry
	case disk.Mode == git.Folder && index.Mode != 0:
		return git.Entry{}
	}
	return disk
}

func describe(head git.Entry, index git.IndexEntry, disk git.Entry) (entry Entry, differs bool) {
	entry = Entry{Status: letter(head, index.Entry) + letter(index.Entry, disk), Hash: disk.ID}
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

func letter(from, to git.Entry) string {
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

// descend scans the repository in a folder, if there is one.
func (s *state) descend(ctx context.Context, root, folder, ignores string) error {
	inner, err := git.OpenNested(ctx, filepath.Join(root, folder))
	if inner == nil {
		return err
	}
	defer inner.Close()
	s.nested[folder], err = scan(ctx, inner, ignores)
	return err
}

func (s *state) flatten(prefix string, into map[string]Entry) {
	for file, entry := range s.entries {
		// JSON would make one name of all those that differ only in bytes outside UTF-8.
		if file = prefix + file; !utf8.ValidString(file) || file[0] == '"' {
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
