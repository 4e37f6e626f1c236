package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/git"
)

// Sync makes the mirror hold a snapshot's files, the working tree's extras and nothing else but
// tools' caches. A file that is already right keeps its modification time.
func (m *Mirror) Sync(ctx context.Context, repo *git.Repo, files []git.Entry, extras []Extra) error {
	l := m.newLayout(repo.Root)
	defer l.close()
	if err := l.addTracked(ctx, repo, "", files); err != nil {
		return err
	}
	l.addExtras("", extras)

	manifest := filepath.Join(m.home.dir, "manifest")
	s := &syncer{layout: l, known: readStamps(manifest)}
	s.group.SetLimit(runtime.GOMAXPROCS(0))
	err := os.MkdirAll(m.Top, 0o700)
	if err == nil {
		err = errors.Join(s.inspect(ctx, m.Top, l.top), s.group.Wait())
	}
	if err == nil {
		err = s.writeMissing(ctx)
	}
	if err == nil && (len(s.missing) > 0 || len(s.stamps) != len(s.known)) {
		err = writeStamps(manifest, s.stamps)
	}
	if err != nil {
		return fmt.Errorf("update the mirror in %s: %w", m.home.dir, err)
	}
	return nil
}

// syncer is one sync: a walk that removes what is wrong and notes what is missing, then the writes.
type syncer struct {
	*layout
	known stampSet
	group errgroup.Group

	mu      sync.Mutex
	stamps  []stamp
	missing []placed
}

// placed is a node and its full name in the mirror.
type placed struct {
	*node
	name string
}

// inspect brings one folder's list of entries into line, and goes on to its subfolders.
func (s *syncer) inspect(ctx context.Context, dir string, want *node) error {
	present, err := listFolder(dir)
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return err
	}
	stamps := make([]stamp, 0, len(present))
	right := make(map[string]bool, len(present))
	for _, info := range present {
		n := want.children[info.Name()]
		switch {
		case n == nil && isCache(filepath.Join(dir, info.Name()), info):
			continue
		case n == nil:
		case n.mode == git.Folder:
			right[info.Name()] = info.IsDir()
		case n.target != "":
			target, _ := os.Readlink(filepath.Join(dir, info.Name()))
			right[info.Name()] = target == n.target
		default:
			if mark := stampOf(dir, n, info); s.known.has(mark) {
				stamps, right[info.Name()] = append(stamps, mark), true
			}
		}
		if !right[info.Name()] {
			if err := removeAll(filepath.Join(dir, info.Name())); err != nil {
				return err
			}
		}
	}
	var missing []placed
	for name, n := range want.children {
		if n.mode == git.Folder {
			if err := s.descend(ctx, filepath.Join(dir, name), n, right[name]); err != nil {
				return err
			}
		} else if !right[name] {
			missing = append(missing, placed{n, filepath.Join(dir, name)})
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stamps, s.missing = append(s.stamps, stamps...), append(s.missing, missing...)
	return nil
}

func (s *syncer) descend(ctx context.Context, dir string, want *node, present bool) error {
	if !present {
		if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s differs from another folder only in letter case, which this file system cannot hold", filepath.Base(dir))
		} else if err != nil {
			return err
		}
	}
	if inspect := func() error { return s.inspect(ctx, dir, want) }; !s.group.TryGo(inspect) {
		return inspect()
	}
	return nil
}

func listFolder(name string) ([]fs.FileInfo, error) {
	dir, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(-1)
}
