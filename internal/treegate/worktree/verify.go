package worktree

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
)

// Kind is a way in which a working tree drifted.
type Kind string

// The kinds of drift.
const (
	HeadMoved      Kind = "head-moved"
	BranchSwitched Kind = "branch-switched"
	Dirtied        Kind = "dirtied"  // newly differs from HEAD
	Reverted       Kind = "reverted" // no longer differs from HEAD
	Modified       Kind = "modified" // differs from HEAD in another way than it did
)

// Drift is one difference between two fingerprints. Before and After are two commits or two
// branches, with no Path, or else the path's status and hash, empty where it equalled HEAD.
type Drift struct {
	Kind   Kind   `json:"kind"`
	Path   string `json:"path"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// String is one printable line.
func (d Drift) String() string {
	if d.Path != "" {
		return string(d.Kind) + " " + text.Printable(d.Path)
	}
	return text.Printable(string(d.Kind) + " " + cmp.Or(d.Before, "(none)") + " -> " + cmp.Or(d.After, "(none)"))
}

// Report is the outcome of Verify.
type Report struct {
	Unchanged bool    `json:"unchanged"`
	Drift     []Drift `json:"drift"`
	// Violation is nil if the tree is Unchanged.
	Violation *Violation `json:"violation"`
}

// Violation sums up the drift.
type Violation struct {
	Error string   `json:"error"`
	Paths []string `json:"paths"`
	// Hint is the ExcludeHint for the paths.
	Hint string `json:"hint,omitempty"`
}

// Verify compares the working tree that holds dir with an earlier fingerprint of it. Drift is in
// the report; an error means that the tree could not be read. skip is as for Take.
func Verify(ctx context.Context, dir string, before *Fingerprint, skip ...os.FileInfo) (*Report, error) {
	repo, err := open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return VerifyIn(ctx, repo, before, skip...)
}

// VerifyIn is Verify for a repository that has just been opened.
func VerifyIn(ctx context.Context, repo *git.Repo, before *Fingerprint, skip ...os.FileInfo) (*Report, error) {
	after, err := take(ctx, repo, before.Ignores)
	if err != nil {
		return nil, err
	}
	report := compare(before.without(repo.Root, skip), after.without(repo.Root, skip))
	if report.Violation != nil {
		report.Violation.Hint = ExcludeHint(ctx, repo, report.Violation.Paths)
	}
	return report, nil
}

// ExcludeHint explains why some of the paths count although `git status` does not show them. It is
// empty if info/exclude covers none, or if git cannot tell.
func ExcludeHint(ctx context.Context, repo *git.Repo, paths []string) string {
	sources, _ := repo.IgnoredOnDisk(ctx, paths)
	hidden := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasSuffix(sources[path], "info/exclude") })
	if len(hidden) == 0 {
		return ""
	}
	return ".git/info/exclude lists " + text.List(hidden, 3) + ", but hides nothing from this gate: " +
		"move the patterns for your own files to a .gitignore or to core.excludesFile"
}

func compare(before, after *Fingerprint) *Report {
	drift := []Drift{}
	if before.Head != after.Head {
		drift = append(drift, Drift{Kind: HeadMoved, Before: before.Head, After: after.Head})
	}
	if before.Branch != after.Branch {
		drift = append(drift, Drift{Kind: BranchSwitched, Before: before.Branch, After: after.Branch})
	}
	paths := []string{}
	for _, d := range compareEntries(before.Entries, after.Entries) {
		drift = append(drift, d)
		paths = append(paths, d.Path)
	}
	if len(drift) == 0 {
		return &Report{Unchanged: true, Drift: drift}
	}
	lines := make([]string, len(drift))
	for i, d := range drift {
		lines[i] = d.String()
	}
	return &Report{Drift: drift, Violation: &Violation{Error: "the working tree changed: " + text.List(lines, 10), Paths: paths}}
}

// compareEntries returns the drift of each path, in the order of the paths.
func compareEntries(before, after map[string]Entry) []Drift {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	var drift []Drift
	for _, path := range slices.Compact(paths) {
		was, now := before[path], after[path]
		kind := Modified
		switch {
		case was == now:
			continue
		case was == Entry{}:
			kind = Dirtied
		case now == Entry{}:
			kind = Reverted
		}
		drift = append(drift, Drift{Kind: kind, Path: path, Before: was.summary(), After: now.summary()})
	}
	return drift
}

func (e Entry) summary() string {
	parts := []string{e.Status, e.Mode, e.Hash}
	if e.Staged != "" {
		parts = append(parts, "staged", e.Staged)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
