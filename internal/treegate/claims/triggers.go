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
			overlap, err := overlaps(root, pattern, claim)
			if err != nil {
				return nil, err
			}
			if overlap {
				matches = append(matches, claim)
			}
		}
		if len(matches) > 0 {
			triggers = append(triggers, Trigger{pattern, matches})
		}
	}
	return triggers, nil
}

// overlaps reports whether some path matches both a sensitive glob and a claim.
func overlaps(root, sensitive, claim string) (bool, error) {
	overlap, err := glob.Overlap(withContents(root, sensitive), withContents(root, claim))
	if err != nil || overlap {
		return overlap, err
	}
	// A path such as app/[id]/page.tsx is a glob, but is also meant as it is spelt.
	sensitivePathIsClaimed := glob.IsLiteral(sensitive) && glob.Match(claim, glob.Clean(sensitive))
	claimedPathIsSensitive := glob.Match(sensitive, glob.Clean(claim)) && exists(root, claim)
	return sensitivePathIsClaimed || claimedPathIsSensitive, nil
}

func exists(root, pattern string) bool {
	_, err := os.Lstat(filepath.Join(root, glob.Clean(pattern)))
	return err == nil
}

// withContents makes a glob that names a folder cover what is in it.
func withContents(root, pattern string) string {
	if glob.IsLiteral(pattern) && isFolder(root, pattern) {
		return pattern + "/"
	}
	return pattern
}

// isFolder takes a name that is not on disk yet for a folder unless it has an extension.
func isFolder(root, name string) bool {
	info, err := os.Lstat(filepath.Join(root, glob.Clean(name)))
	if err != nil {
		return path.Ext(name) == ""
	}
	return info.IsDir()
}
