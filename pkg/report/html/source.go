package html

import (
	"context"
	"slices"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// SourceLines reads a Page's Lines for a saved result, from the repository around dir. An empty dir
// is the current folder.
func SourceLines(ctx context.Context, dir string, r *verdict.Result) (map[string][]string, error) {
	var files []string
	for _, f := range slices.Concat(r.Findings, r.Suppressed) {
		if f.Line > 0 {
			files = append(files, f.File)
		}
	}
	if files == nil {
		return nil, nil
	}
	if r.Head == "" {
		return uncommittedLines(ctx, dir, files)
	}
	commit, err := change.Open(ctx, change.Spec{Dir: dir, Comparison: change.Commits, Base: r.Head, Head: r.Head, ExactBase: true})
	if err != nil {
		return nil, err
	}
	defer commit.Close()
	return commit.Head.ReadLines(ctx, files)
}

// uncommittedLines leaves out a partly staged file, since a result does not say whether it judged
// the index or the disk.
func uncommittedLines(ctx context.Context, dir string, files []string) (map[string][]string, error) {
	disk, err := change.Open(ctx, change.Spec{Dir: dir, Comparison: change.Worktree})
	if err != nil {
		return nil, err
	}
	defer disk.Close()
	lines, err := disk.Head.ReadLines(ctx, files)
	if err != nil {
		return lines, err
	}
	staged, err := change.Open(ctx, change.Spec{Dir: dir})
	if err != nil {
		return nil, err
	}
	defer staged.Close()
	for _, f := range staged.Files {
		onDisk, err := disk.Head.Lookup(ctx, f.New.Path)
		if err != nil || onDisk.ID != f.New.ID {
			delete(lines, f.New.Path)
		}
	}
	return lines, nil
}
