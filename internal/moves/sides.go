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
	var (
		index     []git.IndexEntry
		untracked []string
		expected  listing
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		index, untracked, err = repo.VisiblePaths(groupCtx, roots)
		return err
	})
	// Hashing need not wait for git to say which files it sees.
	group.Go(func() error {
		before, err := repo.Files(groupCtx, s.commit, roots...)
		if err != nil {
			return err
		}
		s.before = newListing(before)
		paths := make([]string, 0, len(before))
		for _, was := range s.before.under(m.Old) {
			paths = append(paths, m.destination(was.Path))
		}
		files, err := repo.DiskEntries(groupCtx, paths)
		expected = slices.DeleteFunc(files, func(e git.Entry) bool { return e.Mode == 0 })
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return s.gather(ctx, repo, expected, index, untracked)
}

// gather builds the after side from the paths that git sees. Only the expected ones are hashed.
func (s *sides) gather(ctx context.Context, repo *git.Repo, expected listing, index []git.IndexEntry, untracked []string) (err error) {
	sparse := false
	if slices.ContainsFunc(index, func(e git.IndexEntry) bool { return e.Skipped }) {
		if sparse, err = repo.IsSparse(ctx); err != nil {
			return err
		}
	}
	for _, file := range untracked {
		index = append(index, git.IndexEntry{Entry: git.Entry{Path: file}})
	}
	files := make([]git.Entry, 0, len(index))
	var rest []string
	for _, e := range index {
		switch disk := expected.find(e.Path); {
		// What was rightly never checked out is as the index has it.
		case disk.Mode == 0 && e.Skipped && sparse, disk.Mode == git.Folder && e.Mode == git.Submodule:
			files = append(files, e.Entry)
		case disk.Mode == 0:
			rest = append(rest, e.Path)
		case disk.Mode != git.Folder:
			files = append(files, disk)
		}
	}
	kinds, err := repo.DiskKinds(rest)
	for i, kind := range kinds {
		replacedByFolder := kind == git.Folder && s.before.find(rest[i]).Mode.IsFile()
		if kind != 0 && !replacedByFolder {
			files = append(files, git.Entry{Path: rest[i], Mode: kind})
		}
	}
	s.after = newListing(files)
	return err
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
