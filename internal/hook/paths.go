package hook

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
	// git gives the root with its symlinks resolved. Resolve the nearest folder that exists likewise.
	resolved, err := filepath.EvalSymlinks(abs)
	if resolved != root {
		for dir, rest := filepath.Dir(abs), filepath.Base(abs); ; dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest) {
			if resolved, err = filepath.EvalSymlinks(dir); err == nil || dir == filepath.Dir(dir) {
				resolved = filepath.Join(resolved, rest)
				break
			}
		}
	}
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(root, resolved)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository", name)
	}
	return filepath.ToSlash(rel), nil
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
		_, err = os.Lstat(name)
		for _, s := range []*change.Snapshot{c.Head, c.Base} {
			if err == nil {
				break
			}
			if entry, _ := s.Lookup(ctx, paths[i]); entry.Path != "" {
				err = nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: no such file on disk or in the change", name)
		}
	}
	return paths, nil
}
