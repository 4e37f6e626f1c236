package git

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/gatepost/gatepost/internal/proc"
)

// OpenEarly is Open for a caller who is about to read objects. Most of a hook's time goes into
// starting git, so it starts the reader while it asks git about the repository, and first calls
// start, which may begin other commands in the background.
//
// The Repo that start gets has none of its fields. It serves DiffIndex, DiffCommits and MergeBase
// on names such as HEAD. Away from the top of a working tree, where git could see the repository
// otherwise than the opened Repo does, nothing is started early.
func OpenEarly(ctx context.Context, dir string, start func(unopened *Repo)) (*Repo, error) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return Open(ctx, dir)
	}
	env := os.Environ()
	if dir != "" {
		env = proc.OutsideRepository(env)
	}
	early := unopened(dir, env)
	start(early)
	var starting sync.WaitGroup
	starting.Go(func() {
		// A reader that does not start is tried again, and reported, when it is needed.
		if reader, err := early.readers.take(ctx, early); err == nil {
			early.readers.put(reader)
		}
	})
	r, err := Open(ctx, dir)
	starting.Wait()
	if err != nil {
		early.Close()
		return nil, err
	}
	r.readers = early.readers
	return r, nil
}
