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

func loadSides(ctx context.Context, repo *git.Repo, req Request) (*sides, error) {
	if repo.Root == "" && (req.To == Worktree || req.To == Staged) {
		return nil, errors.New("there is no working tree here: run from one, or name a revision with --to")
	}
	commit, err := resolveFrom(ctx, repo, req.From)
	if err != nil {
		return nil, err
	}
	s := &sides{commit: commit}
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

func resolveFrom(ctx context.Context, repo *git.Repo, revision string) (string, error) {
	if revision == "HEAD" {
		if repo.Head == "" {
			return "", errors.New("there is no commit yet, so nothing can have moved")
		}
		return repo.Head, nil
	}
	commit, err := repo.Commit(ctx, revision)
	if err != nil {
		return "", fmt.Errorf("--from: %w", err)
	}
	return commit, nil
}

// lister lists the files at or below some paths.
type lister func(ctx context.Context, under ...string) ([]git.Entry, error)

// loadStored takes the after side from a commit or the index. It looks for case variants of the new
// folder in neighbourCommit and among knownNeighbours. Variants are rare, so it lists the two
// folders meanwhile, and lists again only if there are any.
func (s *sides) loadStored(ctx context.Context, repo *git.Repo, m Move, neighbourCommit string, knownNeighbours []string, listAfter lister) error {
	var group errgroup.Group
	group.Go(func() error { return s.listBoth(ctx, repo, listAfter, []string{m.Old, m.New}) })
	neighbours, namesErr := repo.NamesIn(ctx, neighbourCommit, withParents(path.Dir(m.New)))
	if err := cmp.Or(namesErr, group.Wait()); err != nil {
		return err
	}
	variants := m.caseVariants(append(neighbours, knownNeighbours...))
	if len(variants) == 0 {
		return nil
	}
	return s.listBoth(ctx, repo, listAfter, append(variants, m.Old, m.New))
}

// listBoth fills both sides with the files under some roots.
func (s *sides) listBoth(ctx context.Context, repo *git.Repo, listAfter lister, roots []string) error {
	var group errgroup.Group
	group.Go(func() error {
		after, err := listAfter(ctx, roots...)
		s.after = newListing(after)
		return err
	})
	group.Go(func() error { return s.listBefore(ctx, repo, roots) })
	return group.Wait()
}

func (s *sides) listBefore(ctx context.Context, repo *git.Repo, roots []string) error {
	before, err := repo.Files(ctx, s.commit, roots...)
	s.before = newListing(before)
	return err
}

// loadDisk takes the after side from the files on disk that git tracks or would add.
func (s *sides) loadDisk(ctx context.Context, repo *git.Repo, m Move) error {
	roots := append(m.caseVariants(diskNeighbours(repo.Root, m.New)), m.Old, m.New)
	found := make([][]git.Entry, len(roots))
	awaitBefore := sync.OnceValue(func() error { return s.listBefore(ctx, repo, roots) })
	var group errgroup.Group
	for i, root := range roots {
		isInsideOther := slices.ContainsFunc(roots, func(other string) bool { return other != root && within(other, root) })
		if isInsideOther {
			continue
		}
		group.Go(func() error {
			visible, listErr := repo.VisibleUnder(ctx, root)
			if err := cmp.Or(listErr, awaitBefore()); err != nil {
				return err
			}
			read, err := s.readDisk(ctx, repo, m, visible.Doubtful)
			found[i] = append(visible.Settled, read...)
			return err
		})
	}
	err := cmp.Or(awaitBefore(), group.Wait())
	s.after = newListing(slices.Concat(found...))
	return err
}

// readDisk returns what the disk holds at the paths for which the index may be out of date. It
// hashes only the files that the move should have brought. Of the others it needs just the mode.
func (s *sides) readDisk(ctx context.Context, repo *git.Repo, m Move, entries []git.IndexEntry) ([]git.Entry, error) {
	sparse, err := isSparse(ctx, repo, entries)
	if err != nil {
		return nil, err
	}
	var expected, others []git.IndexEntry
	for _, e := range entries {
		if within(m.New, e.Path) && s.before.has(m.origin(e.Path)) {
			expected = append(expected, e)
		} else {
			others = append(others, e)
		}
	}
	hashed, err := repo.DiskEntries(ctx, pathsOf(expected))
	if err != nil {
		return nil, err
	}
	modes, err := repo.DiskKinds(pathsOf(others))
	if err != nil {
		return nil, err
	}

	// What git rightly did not check out counts as the index has it.
	files := make([]git.Entry, 0, len(hashed))
	for i, e := range expected {
		disk := hashed[i]
		outsideSparseCheckout := disk.Mode == 0 && e.Skipped && sparse
		emptySubmodule := disk.Mode == git.Folder && e.Mode == git.Submodule
		switch {
		case outsideSparseCheckout, emptySubmodule:
			files = append(files, e.Entry)
		case disk.Mode != 0 && disk.Mode != git.Folder:
			files = append(files, disk)
		}
	}
	for i, e := range others {
		outsideSparseCheckout := modes[i] == 0 && e.Skipped && sparse
		replacedByFolder := modes[i] == git.Folder && s.before.find(e.Path).Mode.IsFile()
		switch {
		case outsideSparseCheckout:
			files = append(files, e.Entry)
		case modes[i] != 0 && !replacedByFolder:
			files = append(files, git.Entry{Path: e.Path, Mode: modes[i]})
		}
	}
	return files, nil
}

// isSparse reports whether the checkout is sparse. It asks git only if that matters to an entry.
func isSparse(ctx context.Context, repo *git.Repo, entries []git.IndexEntry) (bool, error) {
	if !slices.ContainsFunc(entries, func(e git.IndexEntry) bool { return e.Skipped }) {
		return false, nil
	}
	return repo.IsSparse(ctx)
}

func pathsOf(entries []git.IndexEntry) []string {
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.Path
	}
	return paths
}

// diskNeighbours lists what lies beside a path and beside each folder above it.
func diskNeighbours(root, file string) (names []string) {
	for _, name := range withParents(file) {
		// A folder that is not there has no neighbours to clash with.
		children, _ := os.ReadDir(filepath.Join(root, path.Dir(name)))
		for _, child := range children {
			names = append(names, path.Join(path.Dir(name), child.Name()))
		}
	}
	return names
}
