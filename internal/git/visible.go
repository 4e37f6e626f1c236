package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Visible is what `git add` would look at in a part of the working tree.
type Visible struct {
	// Settled files are on disk, under exactly that name, as the index has them: none need be read.
	Settled []Entry
	// Doubtful has the index's other entries and, without a mode, the untracked files and nested
	// repositories that are not ignored.
	Doubtful []IndexEntry
}

// VisibleUnder lists what is Visible at or below a literal path. If the path is not on disk, that
// is nothing, except in a sparse checkout.
func (r *Repo) VisibleUnder(ctx context.Context, root string) (Visible, error) {
	info, err := os.Lstat(filepath.Join(r.Root, root))
	exists := err == nil
	if !exists {
		sparse, err := r.IsSparse(ctx)
		if !sparse {
			return Visible{}, err
		}
	}
	list := func(repo *Repo, args ...string) ([]string, error) {
		return repo.literal().fields(ctx, slices.Concat(distrustConfig, []string{"ls-files", "-z"}, args)...)
	}
	others := []string{"--others", "--exclude-standard", "--", root}
	if !exists || !info.IsDir() {
		index, err := r.IndexEntries(ctx, root)
		if err != nil {
			return Visible{}, err
		}
		untracked, err := list(r, others...)
		return Visible{Doubtful: appendUntracked(index, untracked)}, err
	}

	var rows, onDisk []string
	var group errgroup.Group
	// With --modified, git looks on disk for all that shares the folders of its paths. So it is
	// given one path, which the slash makes a folder.
	group.Go(func() (err error) {
		rows, err = list(r, "-v", "--stage", "--modified", "--", root+"/")
		return err
	})
	// Given an index, git would first hash the name of every file in the repository.
	group.Go(func() (err error) {
		onDisk, err = list(r.withoutIndex(), others...)
		return err
	})
	if err := group.Wait(); err != nil {
		return Visible{}, err
	}
	v, untracked, err := classifyRows(rows, onDisk)
	if err != nil {
		return Visible{}, err
	}
	// Only the index tells where a submodule starts, or holds a .gitignore that is not checked out.
	hasNestedRepository := slices.ContainsFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	indexKnowsMore := slices.ContainsFunc(v.Doubtful, func(e IndexEntry) bool { return e.Mode == Submodule || e.Skipped })
	if hasNestedRepository || len(untracked) > 0 && indexKnowsMore {
		untracked, err = list(r, others...)
	}
	v.Doubtful = appendUntracked(v.Doubtful, untracked)
	return v, err
}

// classifyRows sorts the rows of `ls-files -v --stage --modified` by the sorted paths on disk, and returns
// those of the paths that have no row.
func classifyRows(rows, onDisk []string) (v Visible, untracked []string, err error) {
	v.Settled = make([]Entry, 0, len(rows))
	for i := 0; i < len(rows); i++ {
		e, err := parseIndexRow(rows[i])
		if err != nil {
			return v, nil, err
		}
		// A modified file has a second row, with the tag C.
		modified := i+1 < len(rows) && strings.EqualFold(rows[i+1][:1], "C")
		if modified {
			i++
		}
		for ; len(onDisk) > 0 && onDisk[0] < e.Path; onDisk = onDisk[1:] {
			untracked = append(untracked, onDisk[0])
		}
		found := len(onDisk) > 0 && onDisk[0] == e.Path
		if found {
			onDisk = onDisk[1:]
		}
		comparedByGit := !e.Conflict && !e.Assumed && !e.Skipped && e.Mode != Submodule
		if found && comparedByGit && !modified {
			v.Settled = append(v.Settled, e.Entry)
		} else {
			v.Doubtful = append(v.Doubtful, e)
		}
	}
	return v, append(untracked, onDisk...), nil
}

func appendUntracked(entries []IndexEntry, paths []string) []IndexEntry {
	entries = slices.Grow(entries, len(paths))
	for _, path := range paths {
		entries = append(entries, IndexEntry{Entry: Entry{Path: strings.TrimSuffix(path, "/")}})
	}
	return entries
}

// withoutIndex returns r with an empty index, which spares git the loading of a large one.
func (r *Repo) withoutIndex() *Repo {
	return r.with("GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "gatepost-no-index"))
}
