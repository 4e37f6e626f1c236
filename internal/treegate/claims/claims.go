// Package claims keeps a change inside the paths that its author said it would touch.
//
// A claim is a list of globs, called roots. Check sorts every changed path into those inside the
// claim and those outside it. A Trigger is one of the config's sensitive globs that a change, or a
// claim made before any change, overlaps.
package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
)

// Report sorts the changed paths by whether they lie inside the roots.
type Report struct {
	InClaim    []string `json:"inClaim"`
	OutOfClaim []string `json:"outOfClaim"`
	// Violation is nil if no path is out of claim.
	Violation *Violation `json:"violation"`
}

// Violation sums up the paths out of claim.
type Violation struct {
	Error string   `json:"error"`
	Files []string `json:"files"`
	// Hint explains the files that `git status` does not show.
	Hint string `json:"hint,omitempty"`
}

// Check matches each staged, unstaged or untracked path against the roots, which are globs from the
// top of the repository. Unless since is "", what HEAD has committed since it left that revision
// counts too.
func Check(ctx context.Context, repo *git.Repo, roots []string, since string) (*Report, error) {
	if err := validate(roots); err != nil {
		return nil, err
	}
	if repo.Root == "" {
		return nil, errors.New("there is no working tree here: run from one, or name its folder")
	}
	committed, err := committedSince(ctx, repo, since)
	if err != nil {
		return nil, err
	}
	paths, err := worktree.Dirty(ctx, repo)
	if err != nil {
		return nil, err
	}
	paths = append(paths, committed...)
	slices.Sort(paths)
	r := &Report{InClaim: []string{}, OutOfClaim: []string{}}
	for _, path := range slices.Compact(paths) {
		if glob.Any(roots, path) || slices.Contains(roots, ".") {
			r.InClaim = append(r.InClaim, path)
		} else {
			r.OutOfClaim = append(r.OutOfClaim, path)
		}
	}
	if len(r.OutOfClaim) > 0 {
		r.Violation = &Violation{
			Error: fmt.Sprintf("%s changed outside %s", text.Count(len(r.OutOfClaim), "file"), text.List(roots, 10)),
			Files: r.OutOfClaim, Hint: worktree.ExcludeHint(ctx, repo, r.OutOfClaim),
		}
	}
	return r, nil
}

func committedSince(ctx context.Context, repo *git.Repo, since string) ([]string, error) {
	if since == "" {
		return nil, nil
	}
	base, err := repo.Commit(ctx, since)
	if err != nil {
		return nil, err
	}
	if repo.Head == "" {
		return nil, errors.New("this branch has no commit yet: leave out --since")
	}
	mergeBase, err := repo.MergeBase(ctx, base, repo.Head)
	if err != nil {
		return nil, err
	}
	deltas, err := repo.ChangedPaths(ctx, mergeBase, repo.Head)
	return pathsOf(deltas), err
}

// pathsOf lists both ends of each delta, sorted.
func pathsOf(deltas []git.Delta) []string {
	var paths []string
	for _, d := range deltas {
		paths = append(paths, d.Old.Path, d.New.Path)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

func validate(patterns []string) error {
	for _, pattern := range patterns {
		if err := glob.Validate(pattern); err != nil {
			return err
		}
	}
	return nil
}
