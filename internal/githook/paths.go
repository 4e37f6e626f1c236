package githook

import (
	"context"
	"fmt"
	"os"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
)

// narrowTo turns file names into paths. A name that is nowhere is an error, since checking
// nothing would pass.
func narrowTo(ctx context.Context, c *change.Change, names []string) ([]string, error) {
	paths := make([]string, len(names))
	for i, name := range names {
		path, err := git.RepositoryPath(c.Root, name)
		if err != nil {
			return nil, err
		}
		paths[i] = path
		holds := func(s *change.Snapshot) bool {
			entry, _ := s.Lookup(ctx, path)
			return entry.Path != ""
		}
		_, err = os.Lstat(name)
		if err != nil && !holds(c.Head) && !holds(c.Base) {
			return nil, fmt.Errorf("%s: no such file on disk or in the change", name)
		}
	}
	return paths, nil
}
