package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Errors that a caller may mend by fetching.
var (
	ErrUnknownRevision = errors.New("unknown revision")
	ErrNoMergeBase     = errors.New("no merge base")
)

// Commit resolves a revision to a commit id.
func (r *Repo) Commit(ctx context.Context, revision string) (string, error) {
	if revision != "" && revision == r.Head {
		return revision, nil
	}
	id, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if exitedWith(err, 1) || exitedWith(err, 128) || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("%w %q: check the spelling, or fetch it first", ErrUnknownRevision, revision)
	}
	return id, err
}

// MergeBase returns the best common ancestor of a revision and a commit id.
func (r *Repo) MergeBase(ctx context.Context, revision, commit string) (string, error) {
	id, err := r.line(ctx, "merge-base", "--end-of-options", revision, commit)
	if err == nil {
		return id, nil
	}
	other, unknown := r.Commit(ctx, revision)
	if unknown != nil {
		return "", unknown
	}
	if exitedWith(err, 1) {
		return "", fmt.Errorf("%w of %.12s and %.12s: if the clone is shallow, run `git fetch --unshallow`", ErrNoMergeBase, other, commit)
	}
	return "", err
}

// RecordedParents returns the parents that a commit names, even those that a shallow clone lacks.
func (r *Repo) RecordedParents(ctx context.Context, commit string) ([]string, error) {
	object, err := r.line(ctx, "cat-file", "commit", commit)
	headers, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(headers, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, id)
		}
	}
	return parents, err
}

// FirstParent returns the first of RecordedParents, or "" if there is none.
func (r *Repo) FirstParent(ctx context.Context, commit string) (string, error) {
	parents, err := r.RecordedParents(ctx, commit)
	if len(parents) == 0 {
		return "", err
	}
	return parents[0], err
}

// MergeHeads returns the commits being merged into HEAD, if a merge is under way.
func (r *Repo) MergeHeads() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.Fields(string(data)), err
	}
	// git runs pre-merge-commit before it writes MERGE_HEAD, but names each head in a variable.
	var heads []string
	for _, variable := range r.env {
		name, _, _ := strings.Cut(variable, "=")
		id, ok := strings.CutPrefix(name, "GITHEAD_")
		if ok && len(id) == len(r.Head) && id != r.Head {
			heads = append(heads, id)
		}
	}
	slices.Sort(heads)
	return heads, nil
}

// treeish names the tree of a commit id, where "" stands for the empty tree.
func (r *Repo) treeish(commit string) string {
	switch {
	case commit != "":
		return commit
	case r.sha256:
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}
