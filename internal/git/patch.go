package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Patch is the unified diff from one set of entries to another. Their paths are shown after the
// two prefixes. The files at the fromDisk paths are read for the content that is not stored yet.
func (r *Repo) Patch(ctx context.Context, from, to []Entry, prefixes [2]string, fromDisk []string) (string, error) {
	s, err := r.NewScratch()
	if err != nil {
		return "", err
	}
	defer s.Close()
	if len(fromDisk) > 0 {
		if err := s.stagePaths(ctx, fromDisk); err != nil {
			return "", err
		}
	}
	args := []string{"-c", "core.quotePath=false", "diff-tree", "-r", "-p", "--no-renames", "--no-color", "--ignore-submodules=none",
		"--src-prefix=" + prefixes[0], "--dst-prefix=" + prefixes[1]}
	for i, entries := range [][]Entry{from, to} {
		tree, err := s.with(fmt.Sprintf("GIT_INDEX_FILE=%s.%d", s.indexFile, i)).writeTree(ctx, entries)
		if err != nil {
			return "", err
		}
		args = append(args, tree)
	}
	out, err := s.run(ctx, nil, args...)
	return string(out), err
}

// writeTree stores entries as a tree, by way of r's index, which must be a new scratch one.
func (r *Repo) writeTree(ctx context.Context, entries []Entry) (string, error) {
	var records strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&records, "%o %s\t%s\x00", e.Mode, e.ID, e.Path)
	}
	// The paths are not from the top, so a sparse checkout's patterns do not apply to them.
	config := slices.Concat(scratchConfig, []string{"-c", "core.sparseCheckout=false"})
	if _, err := r.run(ctx, strings.NewReader(records.String()), slices.Concat(config, []string{"update-index", "-z", "--index-info"})...); err != nil {
		return "", err
	}
	return r.line(ctx, slices.Concat(config, []string{"write-tree", "--missing-ok"})...)
}
