// Package mirror lays a snapshot out as real files, for programs that cannot read it from git.
//
// Each working tree has one mirror in the cache. It is a git repository that borrows the user's
// objects, with the snapshot as its index and its files. Beside these it holds extras: the ignored
// files and installed packages that a build needs, copied if small and else linked.
//
// A Sync first plans a layout, a tree of nodes, and then walks the mirror and mends whatever differs
// from it. So nothing depends on how the last user left the mirror: killed half way, partly deleted,
// or written to by a tool. The same walk, without mending, tells what tools have written since.
package mirror

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/store/cache"
)

// Home is the part of the cache that belongs to one working tree.
type Home struct {
	dir string
	// owner is the working tree, or the git folder of a bare repository.
	owner string
}

// maxIdle is how long an unused Home is kept.
const maxIdle = 30 * 24 * time.Hour

// OpenHome makes the Home of a repository's working tree, or marks it as in use.
func OpenHome(repo *git.Repo) (*Home, error) {
	parent, err := cache.Dir("mirrors")
	if err != nil {
		return nil, err
	}
	h := &Home{owner: repo.Root}
	if h.owner == "" {
		h.owner = repo.GitDir
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, fmt.Errorf("make the cache folder (GATEPOST_CACHE moves it): %w", err)
	}
	// Tools print resolved paths, which must be recognised as ours.
	parent, err = filepath.EvalSymlinks(parent)
	if err != nil {
		return nil, err
	}
	h.dir = filepath.Join(parent, cache.Key(h.owner)[:16])
	label := filepath.Join(h.dir, "owner")
	info, err := os.Stat(label)
	if err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return h, nil
	}
	if err := store.WriteScratch(label, []byte(h.owner)); err != nil {
		return nil, err
	}
	prune(parent)
	return h, nil
}

// prune removes the homes whose working tree is gone or that have lain idle.
func prune(parent string) {
	homes, _ := os.ReadDir(parent)
	for _, home := range homes {
		label := filepath.Join(parent, home.Name(), "owner")
		info, err := os.Stat(label)
		if err != nil {
			continue
		}
		owner, _ := os.ReadFile(label)
		_, err = os.Stat(string(owner))
		if os.IsNotExist(err) || time.Since(info.ModTime()) > maxIdle {
			_ = removeAll(filepath.Dir(label))
		}
	}
}

// State returns a place, which may not exist yet, for something that lasts from run to run.
func (h *Home) State(name string) string { return filepath.Join(h.dir, "state", name) }

// Mirror is a locked mirror.
type Mirror struct {
	// Root stands for the top of the working tree.
	Root string
	// Top holds Root and stand-ins for the folders above it.
	Top string

	home   *Home
	unlock func()
	// synced is nil until a Sync has succeeded.
	synced *synced
}

// Lock waits until no one else uses the mirror. The caller must Unlock it.
func (h *Home) Lock(ctx context.Context) (*Mirror, error) {
	unlock, err := store.Lock(ctx, filepath.Join(h.dir, "lock"))
	if err != nil {
		return nil, err
	}
	top := filepath.Join(h.dir, "tree")
	_, below := ancestry(h.owner)
	return &Mirror{Root: filepath.Join(top, filepath.Join(below...)), Top: top, home: h, unlock: unlock}, nil
}

// Unlock lets the next user in.
func (m *Mirror) Unlock() { m.unlock() }

// levelsAbove is how far a path such as ../../shared may climb out of the repository.
const levelsAbove = 3

// ancestry returns the highest folder above root that the mirror imitates, and the names that
// lead from there down to root.
func ancestry(root string) (top string, names []string) {
	for top = root; len(names) < levelsAbove && filepath.Dir(top) != top; top = filepath.Dir(top) {
		names = append([]string{filepath.Base(top)}, names...)
	}
	return top, names
}

// Within returns path from root, with forward slashes, if it is root or lies below it.
func Within(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), root != "" && err == nil && filepath.IsLocal(rel)
}

// removeAll is os.RemoveAll for trees with read-only folders too, such as Go's module cache.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
