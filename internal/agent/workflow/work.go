package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// work is a feature's change, committed or not.
type work struct {
	change *change.Change
	config *config.Config
	// code is the changed files but for the workflow's own papers, and uncommitted the paths of those that HEAD lacks.
	code        []change.File
	uncommitted []string
	close       func()
}

// openWork compares the commit on which a feature began with the files on disk. The caller must call close.
func (w *Workflow) openWork(ctx context.Context, c *Checkpoint) (_ *work, err error) {
	disk, err := change.Open(ctx, change.Spec{Dir: w.home.Repo.Root, Comparison: change.Worktree})
	if err != nil {
		return nil, err
	}
	opened := &work{change: disk, close: disk.Close}
	defer func() {
		if err != nil {
			opened.close()
		}
	}()
	for _, f := range c.codeIn(disk.Files) {
		opened.uncommitted = append(opened.uncommitted, pathOf(f))
	}
	base := w.baseOf(ctx, c, len(opened.uncommitted) > 0)
	if base != disk.Base.Commit {
		if err := opened.compareWith(ctx, base); err != nil {
			return nil, err
		}
	}
	opened.code = c.codeIn(opened.change.Files)
	opened.config, err = config.Load(ctx, opened.change)
	return opened, err
}

// compareWith gives the change another base. An empty one is nothing.
func (w *work) compareWith(ctx context.Context, base string) (err error) {
	if base != "" {
		w.change, err = w.change.Against(ctx, base)
		return err
	}
	all, err := change.Open(ctx, change.Spec{Dir: w.change.Root, Comparison: change.All})
	if err != nil {
		return err
	}
	w.close()
	w.change = all
	w.close = all.Close
	return nil
}

// trunks are the branches from which others take in work that is not their own.
var trunks = []string{"main", "master", "origin/main", "origin/master", "origin/HEAD"}

// baseOf returns the commit on which a feature began, or the later one of the trunk that its branch
// has taken in since. A revision that git cannot relate to HEAD is passed over.
func (w *Workflow) baseOf(ctx context.Context, c *Checkpoint, isDirty bool) string {
	repo := w.home.Repo
	beganOnNothing := c.Base != nil && *c.Base == ""
	if beganOnNothing || repo.Head == "" {
		return ""
	}
	base := ""
	if c.Base != nil {
		base, _ = repo.MergeBase(ctx, *c.Base, repo.Head)
	}
	if slices.Contains(trunks, w.branch) {
		return cmp.Or(base, repo.Head)
	}
	for _, trunk := range trunks {
		fork, _ := repo.MergeBase(ctx, trunk, repo.Head)
		isMerged := fork == repo.Head && !isDirty && c.Stage() >= commitStage
		if fork == "" || isMerged {
			continue
		}
		common, _ := repo.MergeBase(ctx, cmp.Or(base, fork), fork)
		if base == "" || common == base {
			base = fork
		}
	}
	return cmp.Or(base, repo.Head)
}

// records are the files in which workflows, audits and memory are kept.
var records = []string{"{.harness,.gatepost}/{state,memory,audits}/**"}

// codeIn leaves out the records and a feature's papers: its spec, its plan and its notes. c may be nil.
func (c *Checkpoint) codeIn(files []change.File) []change.File {
	var papers []string
	for _, s := range stages {
		if c != nil && !s.isCode && s.key != "schema" {
			papers = append(papers, c.Artifacts[s.key].value.Path)
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(f change.File) bool {
		file := pathOf(f)
		return glob.Any(records, file) || slices.Contains(papers, file) && isProse(file)
	})
}

// isProse keeps code and settings from passing as a paper.
func isProse(file string) bool {
	return glob.Match("**/*.{md,markdown,txt,rst,adoc}", strings.ToLower(file)) && project.PackagingOf(file) == ""
}

func pathOf(f change.File) string { return cmp.Or(f.New.Path, f.Old.Path) }

// digestOf stands for the content on both sides of some files, whether or not they are committed.
func digestOf(files []change.File) string {
	var sides []string
	for _, f := range files {
		if f.Old.Path != "" {
			sides = append(sides, fmt.Sprintf("- %q %o %s", f.Old.Path, f.Old.Mode, f.Old.ID))
		}
		if f.New.Path != "" {
			sides = append(sides, fmt.Sprintf("+ %q %o %s", f.New.Path, f.New.Mode, f.New.ID))
		}
	}
	slices.Sort(sides)
	return sum(strings.Join(sides, "\n"))
}

func (w *work) misfits(ctx context.Context, l lane.Lane) ([]string, error) {
	if l == lane.Full {
		return nil, nil
	}
	assessment, err := lane.Assess(ctx, w.change, w.code, w.config)
	return assessment.Misfits(l), err
}

// current returns this branch's latest checkpoint, or nil.
func (w *Workflow) current() *Checkpoint {
	own := onBranch(w.all, w.branch)
	if len(own) == 0 {
		return nil
	}
	return own[0]
}

// Assess judges any change's lane, and returns beside it the lane on record for this branch, if any.
func (w *Workflow) Assess(ctx context.Context, c *change.Change, cfg *config.Config) (a lane.Assessment, recorded lane.Lane, err error) {
	current := w.current()
	if current != nil {
		recorded = current.Lane
	}
	a, err = lane.Assess(ctx, c, current.codeIn(c.Files), cfg)
	return a, recorded, err
}

// RecordProof notes that a change was proven, for the fixes in progress on this branch. It counts
// for a stage only if that change is the feature's whole change; otherwise its command is run again.
func (w *Workflow) RecordProof(ctx context.Context, proven *change.Change, command string) error {
	for _, found := range onBranch(w.all, w.branch) {
		if found.Lane != lane.StabilityFix {
			continue
		}
		err := update(ctx, w.home, found.Feature, func(c *Checkpoint) error {
			return save(w.home, c, set("/proof", proof{Change: digestOf(c.codeIn(proven.Files)), Command: command}))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
