package githook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/pkg/change"
)

// RepositoryPath turns a name from the command line into a path from the root. The file need
// not exist, and is not followed if it is a symlink.
func RepositoryPath(root, name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if root == "" {
		return "", fmt.Errorf("%s: there is no working tree here: run from one", name)
	}
	if resolved(abs) == root {
		return ".", nil
	}
	rel, err := filepath.Rel(root, filepath.Join(resolved(filepath.Dir(abs)), filepath.Base(abs)))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository", name)
	}
	return filepath.ToSlash(rel), nil
}

// resolved follows the symlinks in as much of a path as exists, as git has done for the root.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

// narrowTo turns file names into paths. A name that is nowhere is an error, since checking
// nothing would pass.
func narrowTo(ctx context.Context, c *change.Change, names []string) ([]string, error) {
	paths := make([]string, len(names))
	for i, name := range names {
		var err error
		if paths[i], err = RepositoryPath(c.Root, name); err != nil {
			return nil, err
		}
		holds := func(s *change.Snapshot) bool {
			entry, _ := s.Lookup(ctx, paths[i])
			return entry.Path != ""
		}
		if _, err := os.Lstat(name); err != nil && !holds(c.Head) && !holds(c.Base) {
			return nil, fmt.Errorf("%s: no such file on disk or in the change", name)
		}
	}
	return paths, nil
}
