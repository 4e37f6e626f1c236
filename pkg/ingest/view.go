package ingest

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// view is the files as a tool saw them, and the way from there to one side of the change.
type view struct {
	origin diagnostic.Origin
	target *change.Snapshot
	// renames maps paths that the tool saw to those of the target.
	renames map[string]string
	// isDisk is true if the tool saw the files on disk, and the target is the index.
	isDisk bool
	close  func()
}

func (r *Reports) newView(c *change.Change, target *change.Snapshot) *view {
	dir := r.Dir
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		dir = resolved
	}
	return &view{origin: diagnostic.Origin{Root: c.Root, Dir: dir, Snapshot: target}, target: target, close: func() {}}
}

// described returns the view of the reports on the head. The caller must close it.
func (r *Reports) described(ctx context.Context, c *change.Change) (*view, error) {
	v := r.newView(c, c.Head)
	checkedOut := git.From(c.Git).Head
	switch {
	case r.Revision != "":
		return v, v.lookAt(ctx, c, r.Revision)
	case c.Comparison == change.Commits && c.Root != "" && checkedOut != "":
		return v, v.lookAt(ctx, c, checkedOut)
	case c.Comparison == change.Staged:
		disk, err := change.Open(ctx, change.Spec{Dir: c.Root, Comparison: change.Worktree})
		if err != nil {
			return nil, err
		}
		v.origin.Snapshot = disk.Head
		v.isDisk = true
		v.close = disk.Close
	}
	return v, nil
}

// describedByBaseline returns the view of the reports on the base.
func (r *Reports) describedByBaseline(ctx context.Context, c *change.Change, head *view) (*view, error) {
	v := r.newView(c, c.Base)
	seen := head.origin.Snapshot.Commit
	if seen != "" && seen != c.Head.Commit {
		merged, err := git.From(c.Git).Commit(ctx, seen+"^2")
		if err == nil && merged == c.Head.Commit {
			return v, v.lookAt(ctx, c, seen+"^1")
		}
	}
	return v, nil
}

// lookAt makes a commit what the tool saw.
func (v *view) lookAt(ctx context.Context, c *change.Change, revision string) error {
	if revision == v.target.Commit {
		return nil
	}
	seen, err := c.At(ctx, revision)
	if err != nil {
		return fmt.Errorf("find the revision that the report describes: %w", err)
	}
	v.origin.Snapshot = seen
	if v.target.Commit == "" {
		return nil
	}
	files, err := git.From(c.Git).DiffCommits(ctx, seen.Commit, v.target.Commit)
	v.renames = (&change.Change{Files: files}).Renames()
	return err
}

// unstaged warns of staged files that the tool saw with other content: an unstaged fix would hide
// a staged fault from it.
func (v *view) unstaged(ctx context.Context, c *change.Change) string {
	if !v.isDisk {
		return ""
	}
	var files []string
	for _, f := range c.Files {
		seen, _ := v.origin.Snapshot.Lookup(ctx, f.New.Path)
		if f.New.Path != "" && seen.ID != f.New.ID {
			files = append(files, f.New.Path)
		}
	}
	if files == nil {
		return ""
	}
	return "saw the files on disk, which differ from what is staged: " + text.List(files, 3)
}

// gather locates the findings of a source's runs on the target. What a second report repeats,
// as the jobs of a build matrix do, counts once.
func (v *view) gather(ctx context.Context, runs []*diagnostic.Run) (located, error) {
	type sameness struct {
		file, rule, title, subject string
		line, column               int
		severity                   finding.Severity
		status                     finding.Status
	}
	var all located
	firstIn := map[sameness]int{}
	var taken finding.Fingerprints
	for n, run := range runs {
		findings, err := run.Locate(ctx, v.origin)
		if err != nil {
			return located{}, err
		}
		if len(runs) > 1 && run.Reviewer == "" {
			fresh := findings[:0]
			for _, f := range findings {
				key := sameness{f.File, f.Rule, f.Title, cmp.Or(f.Subject, f.Hashes.Subject), f.Line, f.Column, f.Severity, f.Status}
				first, seen := firstIn[key]
				if seen && first != n {
					continue
				}
				firstIn[key] = n
				if f.Fingerprint != "" {
					f.Fingerprint = taken.Claim(f.Fingerprint)
				}
				fresh = append(fresh, f)
			}
			findings = fresh
		}
		added := all.add(findings)
		// One of our results has the lines of the head already.
		if run.Saved == nil {
			if err := v.carry(ctx, added); err != nil {
				return located{}, err
			}
		}
	}
	return all, nil
}
