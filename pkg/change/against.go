package change

import (
	"context"

	"github.com/gatepost/gatepost/internal/git"
)

// OpenIn is Open in a repository that is open already, for this module's own use. It ignores
// spec.Dir, and closing the change leaves the repository open.
func OpenIn(ctx context.Context, repo git.Handle, spec Spec) (*Change, error) {
	return openIn(ctx, git.From(repo), spec, nil)
}

// Against compares the head of c with another revision. The result lives as long as c.
func (c *Change) Against(ctx context.Context, revision string) (*Change, error) {
	repo := git.From(c.Git)
	if c.Comparison == Commits {
		return compareCommits(ctx, repo, Spec{Base: revision, Head: c.Head.Commit, ExactBase: true}, nil)
	}
	base, err := repo.Commit(ctx, revision)
	if err != nil {
		return nil, err
	}
	return compare(ctx, repo, c.Comparison, base, func() ([]File, error) { return repo.DiffIndex(ctx, base) })
}
