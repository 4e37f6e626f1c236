package moves

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/git"
)

// sides is the repository before and after a move: at least the two folders, and whatever has the
// new one's name in another letter case.
type sides struct {
	commit        string
	before, after listing
}

func loadSides(ctx context.Context, repo *git.Repo, req Request) (s *sides, err error) {
	if repo.Root == "" && (req.To == Worktree || req.To == Staged) {
		return nil, errors.New("there is no working tree here: run from one, or name a revision with --to")
	}
	s = &sides{commit: repo.Head}
	if req.From != "HEAD" {
		if s.commit, err = repo.Commit(ctx, req.From); err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
	} else if s.commit == "" {
		return nil, errors.New("there is no commit yet, so nothing can have moved")
	}
	switch req.To {
	case Worktree:
		return s, s.loadDisk(ctx, repo, req.Move)
	case Staged:
		// A name in the index is on disk too or, if the disk cannot hold it, in the last commit.
		return s, s.loadStored(ctx, repo, req.Move, s.commit, diskNeighbours(repo.Root, req.New), repo.StagedFiles)
	}
	target, err := repo.Commit(ctx, req.To)
	if err != nil {
		return nil, fmt.Errorf("--to takes worktree, staged or a revision: %w", err)
	}
	return s, s.loadStored(ctx, repo, req.Move, target, nil, func(ctx context.Context, under ...string) ([]git.Entry, error) {
		return repo.Files(ctx, target, under...)
	})
}

// lister lists the files at or below some paths.
type lister func(ctx context.Context, under ...string) ([]git.Entry, error)

// loadStored takes the after side from a commit or the index. It looks for other spellings of the
// new folder among the known names and in the names commit.
func (s *sides) loadStored(ctx context.Context, repo *git.Repo, m Move, names string, known []string, list lister) error {
	var before, after []git.Entry
	var neighbours []string
	load := func(roots []string, beside func() error) error {
		var group errgroup.Group
		group.Go(func() (err error) { after, err = list(ctx, roots...); return })
		group.Go(func() (err error) { before, err = repo.Files(ctx, s.commit, roots...); return })
		return cmp.Or(beside(), group.Wait())
	}
	err := load([]string{m.Old, m.New}, func() (err error) {
		neighbours, err = repo.NamesIn(ctx, names, lineage(path.Dir(m.New)))
		return err
	})
	if variants := m.respelt(append(neighbours, known...)); err == nil && len(variants) > 0 {
		err = load(append(variants, m.Old, m.New), func() error { return nil })
	}
	s.before, s.after = newListing(before), newListing(after)
	return err
}

// loadDisk takes the after side from the files on disk that git tracks or would add.
func (s *sides) loadDisk(ctx context.Context, repo *git.Repo, m Move) error {
	roots := append(m.respelt(diskNeighbours(repo.Root, m.New)), m.Old, m.New)
	found := make([][]git.Entry, len(roots))
	listBefore := sync.OnceValue(func() error {
		before, err := repo.Files(ctx, s.commit, roots...)
		s.before = newListing(before)
		return err
	})
	var group errgroup.Group
	for i, root := range roots {
		if slices.ContainsFunc(roots, func(other string) bool { return other != root && within(other, root) }) {
			continue
		}
		group.Go(func() error {
			visible, err := repo.VisibleUnder(ctx, root)
			if err = cmp.Or(err, listBefore()); err != nil {
				return err
			}
			examined, err := s.examine(ctx, repo, m, visible.Doubtful)
			found[i] = append(visible.Settled, examined...)
			return err
		})
	}
	err := cmp.Or(listBefore(), group.Wait())
	s.after = newListing(slices.Concat(found...))
	return err
}

// examine finds out what the disk holds at some paths. Only the files that the move should have
// brought are hashed.
func (s *sides) examine(ctx context.Context, repo *git.Repo, m Move, doubtful []git.IndexEntry) (files []git.Entry, err error) {
	sparse := false
	if slices.ContainsFunc(doubtful, func(e git.IndexEntry) bool { return e.Skipped }) {
		if sparse, err = repo.IsSparse(ctx); err != nil {
			return nil, err
		}
	}
	var expected, others []string
	isExpected := make([]bool, len(doubtful))
	for i, e := range doubtful {
		if isExpected[i] = within(m.New, e.Path) && s.before.has(m.origin(e.Path)); isExpected[i] {
			expected = append(expected, e.Path)
		} else {
			others = append(others, e.Path)
		}
	}
	hashed, err := repo.DiskEntries(ctx, expected)
	if err != nil {
		return nil, err
	}
	kinds, err := repo.DiskKinds(others)
	files = make([]git.Entry, 0, len(hashed))
	for i, e := range doubtful {
		var disk git.Entry
		if isExpected[i] {
			disk, hashed = hashed[0], hashed[1:]
		} else {
			disk, kinds = git.Entry{Path: e.Path, Mode: kinds[0]}, kinds[1:]
		}
		switch {
		// What was rightly never checked out is as the index has it.
		case disk.Mode == 0 && e.Skipped && sparse, isExpected[i] && disk.Mode == git.Folder && e.Mode == git.Submodule:
			files = append(files, e.Entry)
		case disk.Mode == git.Folder && (isExpected[i] || s.before.find(e.Path).Mode.IsFile()):
			// A folder has taken the place of a file.
		case disk.Mode != 0:
			files = append(files, disk)
		}
	}
	return files, err
}

// diskNeighbours lists what lies beside a path and beside each folder above it.
func diskNeighbours(root, file string) (names []string) {
	for _, name := range lineage(file) {
		// A folder that is not there has no neighbours to clash with.
		children, _ := os.ReadDir(filepath.Join(root, path.Dir(name)))
		for _, child := range children {
			names = append(names, path.Join(path.Dir(name), child.Name()))
		}
	}
	return names
}
