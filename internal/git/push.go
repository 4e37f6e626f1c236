package git

import (
	"context"
	"slices"
	"strings"
)

// Unpublished looks at the history of tip that neither a remote-tracking branch nor the commit
// known holds. It reports whether there is any, and returns the published commits that it builds
// on, none of them an ancestor of another. known may be empty, or an id that was never fetched.
func (r *Repo) Unpublished(ctx context.Context, tip, known string) (bases []string, found bool, err error) {
	args := []string{"rev-list", "--boundary", "--ignore-missing", tip, "--not", "--remotes"}
	if known != "" {
		args = append(args, known)
	}
	out, err := r.line(ctx, append(args, "--")...)
	if err != nil || out == "" {
		return nil, false, err
	}
	for line := range strings.SplitSeq(out, "\n") {
		if id, ok := strings.CutPrefix(line, "-"); ok {
			bases = append(bases, id)
		}
	}
	if len(bases) > 1 {
		out, err = r.line(ctx, append([]string{"merge-base", "--independent"}, bases...)...)
		bases = strings.Fields(out)
	}
	// What the remote branch holds now is the most telling base, so it goes first.
	if i := slices.Index(bases, known); i > 0 {
		bases[0], bases[i] = bases[i], bases[0]
	}
	return bases, true, err
}

// ObjectType returns the type of an object or, for a tag, of what it points to.
func (r *Repo) ObjectType(ctx context.Context, revision string) (string, error) {
	return r.line(ctx, "cat-file", "-t", "--", revision+"^{}")
}
