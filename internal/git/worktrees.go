package git

import (
	"context"
	"os"
)

// AddWorktree checks a commit out, whole and detached, in a new linked worktree. It runs no hook.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit string) error {
	// --force takes over the entry of an earlier worktree at dir whose folder was deleted.
	_, err := r.run(ctx, nil, "-c", "core.hooksPath="+os.DevNull, "-c", "core.sparseCheckout=false",
		"worktree", "add", "--quiet", "--force", "--detach", "--", dir, commit)
	return err
}

// RemoveWorktree deletes a linked worktree of r with all that is in it, and refuses any other folder.
func (r *Repo) RemoveWorktree(ctx context.Context, dir string) error {
	_, err := r.run(ctx, nil, "worktree", "remove", "--force", "--", dir)
	return err
}
