package git

import "context"

// ChangedPaths compares a commit with another, or with the index if head is "", path by path: it
// pairs no renames.
func (r *Repo) ChangedPaths(ctx context.Context, base, head string) ([]Delta, error) {
	args := []string{"diff-tree", r.treeish(base), head}
	if head == "" {
		args = []string{"diff-index", "--cached", "--ita-invisible-in-index", r.treeish(base)}
	}
	fields, err := r.fields(ctx, append(args, "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--")...)
	if err != nil {
		return nil, err
	}
	return parseRawDiff(fields)
}
