package claims

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
	"github.com/gatepost/gatepost/pkg/change"
)

// Trigger is a sensitive glob with the changed paths, or the given globs, that overlap it.
type Trigger struct {
	Glob    string   `json:"glob"`
	Matches []string `json:"matches"`
}

// Sensitive returns, in their own order, the globs that a change overlaps. Deleted files count, and
// so do both ends of a rename.
func Sensitive(sensitive []string, c *change.Change) []string {
	globs := []string{}
	for _, trigger := range ChangeTriggers(sensitive, c) {
		globs = append(globs, trigger.Glob)
	}
	return globs
}

// ChangeTriggers is Sensitive with the paths behind each glob.
func ChangeTriggers(sensitive []string, c *change.Change) []Trigger {
	return pathTriggers(sensitive, pathsOf(c.Files))
}

// DirtyTriggers is ChangeTriggers for the paths that Check sees: staged, unstaged and untracked.
func DirtyTriggers(ctx context.Context, repo *git.Repo, sensitive []string) ([]Trigger, error) {
	paths, err := worktree.Dirty(ctx, repo)
	return pathTriggers(sensitive, paths), err
}

func pathTriggers(sensitive, paths []string) []Trigger {
	triggers := []Trigger{}
	for _, pattern := range sensitive {
		matches := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !glob.Match(pattern, path) })
		if len(matches) > 0 {
			triggers = append(triggers, Trigger{pattern, matches})
		}
	}
	return triggers
}

// GlobTriggers returns the sensitive globs that share a path, existing or not, with a given glob.
// The working tree at root tells whether a glob without wildcards is a file or a folder.
func GlobTriggers(root string, sensitive, given []string) ([]Trigger, error) {
	if err := validate(given); err != nil {
		return nil, err
	}
	triggers := []Trigger{}
	for _, pattern := range sensitive {
		var matches []string
		for _, claim := range given {
			overlap, err := glob.Overlap(widen(root, pattern), widen(root, claim))
			if err != nil {
				return nil, err
			}
			// A path such as app/[id]/page.tsx is also meant as it is spelt.
			if overlap || glob.Match(claim, glob.Clean(pattern)) && glob.IsLiteral(pattern) || glob.Match(pattern, glob.Clean(claim)) && exists(root, claim) {
				matches = append(matches, claim)
			}
		}
		if len(matches) > 0 {
			triggers = append(triggers, Trigger{pattern, matches})
		}
	}
	return triggers, nil
}

func exists(root, pattern string) bool {
	_, err := os.Lstat(filepath.Join(root, glob.Clean(pattern)))
	return err == nil
}

// widen makes a glob that names a folder cover what is in it. A name that is not on disk yet is
// taken for a file if it has an extension.
func widen(root, pattern string) string {
	if !glob.IsLiteral(pattern) {
		return pattern
	}
	info, err := os.Lstat(filepath.Join(root, glob.Clean(pattern)))
	if err == nil && info.IsDir() || err != nil && path.Ext(pattern) == "" {
		return pattern + "/"
	}
	return pattern
}
