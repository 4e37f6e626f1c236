// Package home finds the folder that holds a repository's workflow and memory files.
//
// That is .harness where a repository has one, so that the scripts of CCC-MAGI and Gatepost share
// their files, and otherwise .gatepost. The layout below the two is the same.
package home

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
)

// The folders that can be a home, from the root of the repository.
const (
	harness  = ".harness"
	gatepost = ".gatepost"
)

// Home is the folder for one working tree.
type Home struct {
	Repo *git.Repo
	// Name is its path from the root.
	Name string
}

// Of returns the home of a repository. It need not exist yet.
func Of(repo *git.Repo) (Home, error) {
	if repo.Root == "" {
		return Home{}, errors.New("there is no working tree here: run from one")
	}
	info, err := os.Stat(filepath.Join(repo.Root, harness))
	if err == nil && info.IsDir() && !staysOwn(repo.Root) {
		return Home{Repo: repo, Name: harness}, nil
	}
	return Home{Repo: repo, Name: gatepost}, nil
}

// staysOwn reports whether .gatepost is in use, and .harness holds only what `gatepost auditor` writes.
func staysOwn(root string) bool {
	holds := func(folder string, matches func(name string) bool) bool {
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return matches(entry.Name()) })
	}
	isLayout := func(name string) bool { return name == "state" || name == "memory" }
	return holds(gatepost, isLayout) &&
		!holds(harness, func(name string) bool { return name != "state" && name != "audits" }) &&
		!holds(harness+"/state", func(name string) bool { return name != "auditor-approvals" })
}

// IsShared reports whether the home is another tool's too.
func (h Home) IsShared() bool { return h.Name == harness }

// Path returns where a file of the home lies on disk.
func (h Home) Path(file string) string { return filepath.Join(h.Repo.Root, h.Name, file) }

// Display returns a file's path from the root, for a message.
func (h Home) Display(file string) string { return h.Name + "/" + file }

// Ignore has git ignore all of a folder in the home, unless the folder already has a .gitignore.
func (h Home) Ignore(folder string) error {
	return store.Ignore(h.Path(folder), "# Gatepost's state\n*\n")
}

// Lock waits for the right to change one kind of file. The lock lies in the git folder, so that
// taking it leaves the working tree as it is.
func (h Home) Lock(ctx context.Context, kind string) (unlock func(), err error) {
	return store.Lock(ctx, filepath.Join(h.Repo.GitDir, "gatepost", kind+".lock"))
}
