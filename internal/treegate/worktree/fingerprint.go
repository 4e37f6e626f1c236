// Package worktree proves that a reviewer or a build step left a working tree alone: Take a
// Fingerprint before it and Verify afterwards. A Fingerprint holds HEAD, the branch and a hash of
// each path that differs from HEAD, so its size follows the uncommitted work. Each difference
// between two fingerprints is a Drift.
//
// What a .gitignore or the user's own ignore file covers is not looked at. That includes a folder
// of untracked files that ignores itself, as caches and Gatepost's state folders do. Neither
// assume-unchanged, skip-worktree nor info/exclude hides a file.
package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
)

// version is that of the stored fingerprint.
const version = 1

// untracked is the Status of a file that neither HEAD nor the index has.
const untracked = "??"

// Fingerprint is the state of a working tree, held as its difference from HEAD. It is stored as JSON.
type Fingerprint struct {
	Version int `json:"version"`
	// Head is empty before the first commit, and Branch while HEAD is detached.
	Head   string `json:"head"`
	Branch string `json:"branch"`
	// Entries has each path that differs from HEAD on disk or in the index, inside submodules
	// too. A path that is not UTF-8, or starts with a quote, is in quotes with Go's escapes.
	Entries map[string]Entry `json:"entries"`
	// Ignores is the user's own ignore file as it was, so that adding to it hides nothing.
	Ignores string `json:"ignores,omitempty"`
}

// Entry is the state of one path.
type Entry struct {
	// Status is the two letters of `git status --short`.
	Status string `json:"status"`
	// Hash and Mode are what git would store for the file on disk; empty if there is none.
	Hash string `json:"hash"`
	Mode string `json:"mode,omitempty"`
	// Staged is the index's mode and hash, where they are neither HEAD's nor the disk's.
	Staged string `json:"staged,omitempty"`
}

// Take fingerprints the whole working tree that holds dir; "" is the current folder. It writes
// nothing to the repository. The files in skip, such as the one that will hold the fingerprint,
// are left out if they are untracked.
func Take(ctx context.Context, dir string, skip ...os.FileInfo) (*Fingerprint, error) {
	repo, err := open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return TakeIn(ctx, repo, skip...)
}

// TakeIn is Take for a repository that has just been opened.
func TakeIn(ctx context.Context, repo *git.Repo, skip ...os.FileInfo) (*Fingerprint, error) {
	ignores, err := repo.PersonalIgnores(ctx)
	if err != nil {
		return nil, err
	}
	f, err := take(ctx, repo, ignores)
	if err != nil {
		return nil, err
	}
	return f.without(repo.Root, skip), nil
}

// Dirty lists, sorted, the paths of a repository that differ from HEAD on disk or in the index.
// A submodule with any change inside is one path.
func Dirty(ctx context.Context, repo *git.Repo) ([]string, error) {
	ignores, err := repo.PersonalIgnores(ctx)
	if err != nil {
		return nil, err
	}
	s, err := scan(ctx, repo, ignores)
	if err != nil {
		return nil, err
	}
	return s.dirty(), nil
}

func open(ctx context.Context, dir string) (*git.Repo, error) {
	repo, err := git.Open(ctx, dir)
	if err == nil && repo.Root == "" {
		return nil, errors.New("there is no working tree here: run from one, or name its folder")
	}
	return repo, err
}

func take(ctx context.Context, repo *git.Repo, ignores string) (*Fingerprint, error) {
	branch, err := repo.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	s, err := scan(ctx, repo, ignores)
	if err != nil {
		return nil, err
	}
	f := &Fingerprint{Version: version, Head: repo.Head, Branch: branch, Entries: map[string]Entry{}, Ignores: ignores}
	s.flatten("", f.Entries)
	return f, nil
}

// without returns f less those of its untracked files that are among the given ones.
func (f *Fingerprint) without(root string, files []os.FileInfo) *Fingerprint {
	rest := *f
	rest.Entries = maps.Clone(f.Entries)
	maps.DeleteFunc(rest.Entries, func(path string, entry Entry) bool {
		return entry.Status == untracked && slices.ContainsFunc(files, func(file os.FileInfo) bool {
			info, err := os.Lstat(filepath.Join(root, path))
			return err == nil && os.SameFile(info, file)
		})
	})
	return &rest
}

// Parse reads a stored fingerprint.
func Parse(data []byte) (*Fingerprint, error) {
	const remedy = "write one with `gatepost worktree fingerprint`"
	f := &Fingerprint{Version: version}
	if err := json.Unmarshal(text.Decode(data), f); err != nil {
		return nil, fmt.Errorf("not a fingerprint: %w: %s", err, remedy)
	}
	switch {
	case f.Version != version:
		return nil, fmt.Errorf("the fingerprint has version %d, and this Gatepost reads version %d", f.Version, version)
	case f.Entries == nil:
		return nil, fmt.Errorf(`not a fingerprint: it has no "entries": %s`, remedy)
	case f.Head == "" && f.Branch == "":
		return nil, fmt.Errorf(`not a fingerprint: it has neither "head" nor "branch": %s`, remedy)
	}
	return f, nil
}
