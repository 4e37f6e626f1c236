// Package linter makes jobs of the catalog's linters.
//
// At the head a linter gets the changed files, and all its files where the change alters its config.
// Between commits it also gets the importers of the changed files, if its rules look across files. At the
// base it gets only the files that may hold the earlier selves of the head's findings.
package linter

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/catalog"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// finders holds the Finder of each snapshot, for all the linters of a run.
type finders struct{ bySnapshot sync.Map }

// FinderOf returns the Finder of one of the snapshots of a pass.
func FinderOf(ctx context.Context, pass *check.Pass, snapshot *change.Snapshot) (*catalog.Finder, error) {
	all := check.Shared(pass, func() *finders { return &finders{} })
	find := sync.OnceValues(func() (*catalog.Finder, error) {
		return catalog.NewFinder(ctx, snapshot, pass.Change.Root, pass.Config)
	})
	known, _ := all.bySnapshot.LoadOrStore(snapshot, find)
	return known.(func() (*catalog.Finder, error))()
}

// Run is one linter's run on one change.
type Run struct {
	Linter *catalog.Linter
	Turn   catalog.Turn
	// ChangedOnly keeps it to the changed files, whatever the change and the config call for.
	ChangedOnly bool

	pass     *check.Pass
	settings config.Linter
	// given are the files of the head's jobs, found what those reported, and ignored what they left out.
	given, ignored []string
	found          []finding.Finding
	notes          []string
	// isPartial is set if a linter that need not be installed is not.
	isPartial bool
}

// Check runs the linter, and gives each finding its link and its hint.
func (r Run) Check(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	r.pass = pass
	r.settings, _ = pass.Config.Linters.Of(r.Linter.Name)
	outcome, err := toolrun.Check(ctx, pass, r.plan, "the change touches none of its files")
	for i := range outcome.Head {
		r.advise(&outcome.Head[i])
	}
	if len(r.ignored) > 0 {
		slices.Sort(r.ignored)
		r.notes = append(r.notes, fmt.Sprintf("%s leaves out %s, as its settings say", r.Linter.Name, text.List(r.ignored, 3)))
	}
	if r.isPartial && outcome.Skipped != "" {
		outcome.Skipped = "it is not installed"
	}
	outcome.Partial = outcome.Partial || r.isPartial
	outcome.Notes = append(outcome.Notes, r.notes...)
	return outcome, err
}

func (r *Run) plan(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
	finder, err := FinderOf(ctx, r.pass, v.Snapshot)
	if err != nil {
		return nil, err
	}
	if v.IsHead() {
		return r.planHead(ctx, v, finder)
	}
	return r.planBase(ctx, v, finder)
}

func (r *Run) planHead(ctx context.Context, v *toolrun.View, finder *catalog.Finder) ([]toolrun.Job, error) {
	files, err := r.concerned(ctx, v, finder)
	if err != nil {
		return nil, err
	}
	uses, err := r.uses(ctx, finder, r.Turn, files)
	if err != nil {
		return nil, err
	}
	importers := sync.OnceValues(func() ([]catalog.Use, error) { return r.importers(ctx, v, finder) })
	if r.followsImports(v) {
		uses, err = r.withImporters(uses, importers)
	}
	errs := []error{err}
	var jobs []toolrun.Job
	for _, use := range uses {
		switch {
		case use.Program == "" && use.Optional:
			r.isPartial = true
			r.notes = append(r.notes, fmt.Sprintf("%s did not run: the project has %s, but it is not installed (%s)", use.Name, use.Reason, use.Install))
			continue
		case use.Program == "":
			errs = append(errs, use.Missing())
			continue
		}
		job := r.job(ctx, v, finder, use)
		job.Observe = func(report toolrun.Report) { r.observe(v, report) }
		if r.followsImports(v) && r.Linter.Alone != "" {
			job.Files.Importers = func(context.Context) ([]string, error) { return filesLike(use, importers) }
		}
		r.given = append(r.given, use.Files...)
		jobs = append(jobs, job)
	}
	return jobs, errors.Join(slices.CompactFunc(errs, sameError)...)
}

func sameError(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) }

func (r *Run) observe(v *toolrun.View, report toolrun.Report) {
	r.found = append(r.found, report.Findings...)
	for _, ignored := range report.Ignored {
		isChanged := v.Touches(ignored) || r.Linter.Scope != config.FileScope
		if isChanged {
			r.ignored = append(r.ignored, ignored)
		}
	}
}

// concerned lists the files that the change calls for, among them some that the linter does not take.
func (r *Run) concerned(ctx context.Context, v *toolrun.View, finder *catalog.Finder) ([]string, error) {
	files := slices.Clone(v.Touched)
	if r.ChangedOnly || v.Change.Comparison == change.All {
		return files, nil
	}
	base := func() (*catalog.Finder, error) { return FinderOf(ctx, r.pass, v.Change.Base) }
	dirs, err := finder.Reconfigured(ctx, r.Linter, v.Touched, base)
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		files = append(files, finder.Below(dir)...)
	}
	if r.scope() == config.FileScope {
		return files, err
	}
	// What is left of a package may have been used only by a file that is gone.
	var emptied []string
	for _, file := range v.Touched {
		if r.Linter.Takes(file) && v.Removes(ctx, file) {
			emptied = append(emptied, file)
		}
	}
	return append(files, neighbours(finder, emptied)...), err
}

// scope is the wider of what the linter needs and what the config asks for.
func (r *Run) scope() config.Scope {
	for _, scope := range []config.Scope{config.ProjectScope, config.PackageScope} {
		if r.Linter.Scope == scope || r.settings.Scope == scope && !r.ChangedOnly {
			return scope
		}
	}
	return config.FileScope
}

// uses sorts files into the linter's uses, with as many more as its scope asks for.
func (r *Run) uses(ctx context.Context, finder *catalog.Finder, turn catalog.Turn, files []string) ([]catalog.Use, error) {
	uses, err := finder.Uses(ctx, r.Linter, turn, r.selected(files))
	if err != nil || r.scope() == r.Linter.Scope {
		return uses, err
	}
	var wider []string
	for _, use := range uses {
		if r.scope() == config.ProjectScope {
			wider = append(wider, finder.Below(use.Dir)...)
		} else {
			wider = append(wider, neighbours(finder, use.Files)...)
		}
	}
	return finder.Uses(ctx, r.Linter, turn, r.selected(wider))
}

func (r *Run) selected(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !r.pass.Selects(file) })
}

// neighbours lists what is in the folders of some files.
func neighbours(finder *catalog.Finder, files []string) (all []string) {
	for _, dir := range foldersOf(files) {
		all = append(all, slices.DeleteFunc(finder.Below(dir), func(file string) bool { return path.Dir(file) != dir })...)
	}
	return all
}

func foldersOf(files []string) []string {
	dirs := make([]string, len(files))
	for i, file := range files {
		dirs[i] = path.Dir(file)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// followsImports reports whether the importers of the changed files may have to be checked: from the push on.
func (r *Run) followsImports(v *toolrun.View) bool {
	looksAcross := r.Linter.Reads == catalog.ReadsImports && r.scope() != config.ProjectScope
	return looksAcross && !r.ChangedOnly && v.Change.Comparison == change.Commits && slices.ContainsFunc(v.Touched, r.Linter.Takes)
}

// importers sorts into uses the files that import a changed one, directly or not.
func (r *Run) importers(ctx context.Context, v *toolrun.View, finder *catalog.Finder) ([]catalog.Use, error) {
	scans := importgraph.OpenStore(v.Change, r.pass.NoCache)
	defer scans.Save(ctx)
	graph, err := importgraph.Open(ctx, v.Snapshot, scans, v.Config)
	if err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(slices.Clone(v.Touched), func(file string) bool { return !r.Linter.Takes(file) })
	files, err := graph.Dependants(ctx, changed)
	if err != nil {
		return nil, err
	}
	return r.uses(ctx, finder, r.Turn, files)
}

// withImporters adds the importers to the uses. A linter that will tell whether it looks across files is
// first asked with the changed ones, so the uses that have such files stay as they are.
func (r *Run) withImporters(uses []catalog.Use, importers func() ([]catalog.Use, error)) ([]catalog.Use, error) {
	more, err := importers()
	for _, other := range more {
		i := slices.IndexFunc(uses, func(use catalog.Use) bool { return use.Like(&other) })
		switch {
		case i >= 0 && r.Linter.Alone == "":
			uses[i].Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(uses[i].Files, other.Files))))
		case i < 0 && r.Linter.Alone != "":
			// One file is enough to ask with.
			other.Files = other.Files[:1]
			uses = append(uses, other)
		case i < 0:
			uses = append(uses, other)
		}
	}
	return uses, err
}

// filesLike lists the importers that belong to a use and are not yet among its files.
func filesLike(use catalog.Use, importers func() ([]catalog.Use, error)) ([]string, error) {
	all, err := importers()
	i := slices.IndexFunc(all, func(other catalog.Use) bool { return use.Like(&other) })
	if i < 0 {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(all[i].Files), func(file string) bool {
		_, isGiven := slices.BinarySearch(use.Files, file)
		return isGiven
	}), nil
}
