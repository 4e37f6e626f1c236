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
		return s, s.loadStored(ctx, repo, req.Move, "")
	}
	target, err := repo.Commit(ctx, req.To)
	if err != nil {
		return nil, fmt.Errorf("--to takes worktree, staged or a revision: %w", err)
	}
	return s, s.loadStored(ctx, repo, req.Move, target)
}

// loadStored takes the after side from a commit, or from the index if target is "".
func (s *sides) loadStored(ctx context.Context, repo *git.Repo, m Move, target string) error {
	var deltas []git.Delta
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		deltas, err = repo.ChangedPaths(ctx, s.commit, target)
		return err
	})
	group.Go(func() error {
		neighbours, err := repo.NamesIn(ctx, s.commit, lineage(path.Dir(m.New)))
		if err != nil {
			return err
		}
		return s.loadBefore(ctx, repo, append(m.respelt(neighbours), m.Old, m.New))
	})
	if err := group.Wait(); err != nil {
		return err
	}
	s.after = s.before.edited(deltas)
	return nil
}

func (s *sides) loadBefore(ctx context.Context, repo *git.Repo, roots []string) error {
	files, err := repo.Files(ctx, s.commit, roots...)
	s.before = newListing(files)
	return err
}

// edited applies deltas that pair no renames.
func (l listing) edited(deltas []git.Delta) listing {
	files := make([]git.Entry, 0, len(l))
	for _, d := range deltas {
		i, found := l.search(cmp.Or(d.New.Path, d.Old.Path))
		if files = append(files, l[:i]...); found {
			i++
		}
		if l = l[i:]; d.New.Path != "" {
			files = append(files, d.New)
		}
	}
	return append(files, l...)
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
		if err := s.loadBefore(groupCtx, repo, roots); err != nil {
			return err
		}
		var paths []string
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
	return s.gather(repo, expected, index, untracked)
}

// gather builds the after side from the paths that git sees. Only the expected ones are hashed.
func (s *sides) gather(repo *git.Repo, expected listing, index []git.IndexEntry, untracked []string) error {
	var files []git.Entry
	var rest []string
	add := func(file string) {
		if e := expected.find(file); e.Mode == 0 {
			rest = append(rest, file)
		} else if e.Mode != git.Folder {
			files = append(files, e)
		}
	}
	for _, e := range index {
		// What was rightly never checked out is as the index has it.
		onDisk := expected.find(e.Path).Mode
		if e.Skipped && onDisk == 0 || e.Mode == git.Submodule && onDisk == git.Folder {
			files = append(files, e.Entry)
		} else {
			add(e.Path)
		}
	}
	for _, file := range untracked {
		add(file)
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
