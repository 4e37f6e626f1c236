package moves

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
)

// The targets that are not revisions.
const (
	Worktree = "worktree"
	Staged   = "staged"
)

// Request names a move to verify.
type Request struct {
	Move
	// From is the revision that has the old folder. To is Worktree, Staged or a revision.
	From, To string
	// Allow has globs for paths inside the moved folder.
	Allow []string
}

// Report is the outcome of Verify.
type Report struct {
	OldRef  string `json:"old_ref"`
	OldRoot string `json:"old_root"`
	NewRoot string `json:"new_root"`
	// Checked counts the old folder's files, less those with an excused fault.
	Checked int `json:"checked"`
	// Allowed has the paths, inside the moved folder, of the Excused.
	Allowed  []string `json:"allowed"`
	Findings []Fault  `json:"findings"`
	Warnings []string `json:"warnings,omitempty"`
	// Diff is left for the caller to fill.
	Diff string `json:"diff,omitempty"`

	Excused []Fault `json:"-"`
	// Commit is what OldRef resolved to.
	Commit string `json:"-"`
}

// Verify compares the old folder in one revision with the new folder in the target. It is an
// error if that would check no file.
func Verify(ctx context.Context, repo *git.Repo, req Request) (*Report, error) {
	for _, pattern := range req.Allow {
		if err := glob.Validate(pattern); err != nil {
			return nil, fmt.Errorf("--allow: %w", err)
		}
	}
	s, err := loadSides(ctx, repo, req)
	if err != nil {
		return nil, err
	}
	sources := req.sources(s.before, s.after)
	if len(sources) == 0 {
		return nil, nothingToMove(ctx, repo, req, s.commit)
	}
	checksAny := slices.ContainsFunc(sources, func(e git.Entry) bool { return !glob.Any(req.Allow, req.inside(e.Path)) })
	if !checksAny {
		return nil, fmt.Errorf("--allow covers every file of %s, which leaves nothing to check: narrow it", req.Old)
	}
	faults := req.compare(sources, s.before, s.after)
	if req.To == Worktree || req.To == Staged {
		if err := MarkIgnored(ctx, repo, faults); err != nil {
			return nil, err
		}
	}
	r := &Report{OldRef: req.From, OldRoot: req.Old, NewRoot: req.New, Commit: s.commit, Checked: len(sources)}
	r.excuse(req.Allow, faults)
	replaced := req.replaced(sources, s.before, s.after)
	if len(replaced) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the move replaced %s that %s already had: %s",
			text.Count(len(replaced), "file"), req.New, text.List(replaced, 10)))
	}
	return r, nil
}

// sources lists the files that were to move. When a folder moves into a subfolder, that one's own
// files stay where they are, unless they are seen to have gone along.
func (m Move) sources(before, after listing) listing {
	if !m.isIntoSubfolder() {
		return before.under(m.Old)
	}
	return slices.DeleteFunc(slices.Clone(before.under(m.Old)), func(e git.Entry) bool {
		return within(m.New, e.Path) && !after.has(m.destination(e.Path))
	})
}

// compare returns, sorted, all that went wrong in a move of the sources.
func (m Move) compare(sources, before, after listing) []Fault {
	faults := m.compareArrivals(sources, before, after)
	faults = append(faults, m.leftovers(sources, after)...)
	faults = append(faults, m.clashes(before, after, caseGroups(after))...)
	sortFaults(faults)
	return faults
}

// compareArrivals walks the sources and the new folder side by side. Both are in the order of the
// paths inside their folders.
func (m Move) compareArrivals(sources, before, after listing) (faults []Fault) {
	reportIfNew := func(now git.Entry) {
		if !before.has(now.Path) {
			faults = append(faults, m.fault(Extra, git.Entry{}, now))
		}
	}
	arrivals := after.under(m.New)
	for _, was := range sources {
		to := m.destination(was.Path)
		for len(arrivals) > 0 && arrivals[0].Path < to {
			reportIfNew(arrivals[0])
			arrivals = arrivals[1:]
		}
		var now git.Entry
		if len(arrivals) > 0 && arrivals[0].Path == to {
			now = arrivals[0]
			arrivals = arrivals[1:]
		}
		kind := faultKind(was, now)
		if kind != "" {
			faults = append(faults, m.fault(kind, was, now))
		}
	}
	for _, now := range arrivals {
		reportIfNew(now)
	}
	return faults
}

// leftovers reports the sources that are still at their old paths.
func (m Move) leftovers(sources, after listing) (faults []Fault) {
	for _, left := range after.under(m.Old) {
		was := sources.find(left.Path)
		isDestination := within(m.New, left.Path) && sources.has(m.origin(left.Path))
		if was.Mode != 0 && !isDestination {
			faults = append(faults, m.fault(Leftover, was, git.Entry{}))
		}
	}
	return faults
}

// replaced lists the new folder's own files that a moved one overwrote.
func (m Move) replaced(sources, before, after listing) (paths []string) {
	for _, was := range before.under(m.New) {
		now := after.find(was.Path)
		changed := now.Mode != 0 && now.ID != was.ID
		if changed && sources.has(m.origin(was.Path)) && !sources.has(was.Path) {
			paths = append(paths, was.Path)
		}
	}
	return paths
}

// MarkIgnored turns Missing into Ignored for each file that is on disk where git ignores it.
func MarkIgnored(ctx context.Context, repo *git.Repo, faults []Fault) error {
	var missing []string
	for _, f := range faults {
		if f.Kind == Missing {
			missing = append(missing, f.NewPath)
		}
	}
	ignored, err := repo.IgnoredOnDisk(ctx, missing)
	for i, f := range faults {
		if f.Kind == Missing && ignored[f.NewPath] != "" {
			faults[i].Kind = Ignored
		}
	}
	return err
}

// excuse sorts the faults into findings and the excused, and warns of each glob that excused none.
func (r *Report) excuse(allow []string, faults []Fault) {
	r.Findings = []Fault{}
	r.Allowed = []string{}
	excusedSources := map[string]bool{}
	for _, f := range faults {
		if !glob.Any(allow, f.Inside) {
			r.Findings = append(r.Findings, f)
			continue
		}
		r.Excused = append(r.Excused, f)
		r.Allowed = append(r.Allowed, f.Inside)
		if f.Was.Path != "" {
			excusedSources[f.Path] = true
		}
	}
	r.Checked -= len(excusedSources)
	slices.Sort(r.Allowed)
	r.Allowed = slices.Compact(r.Allowed)
	for _, pattern := range allow {
		used := slices.ContainsFunc(r.Allowed, func(file string) bool { return glob.Match(pattern, file) })
		if !used {
			r.Warnings = append(r.Warnings, unusedAllowWarning(pattern, faults))
		}
	}
}

// unusedAllowWarning says that a glob excused nothing and, where the faults show it, why.
func unusedAllowWarning(pattern string, faults []Fault) string {
	warning := fmt.Sprintf("--allow %q excused nothing", pattern)
	matchesWholePath := func(f Fault) bool { return glob.Match(pattern, f.Path) || glob.Match(pattern, f.NewPath) }
	matchesName := func(f Fault) bool { return glob.Match(pattern, path.Base(f.Inside)) }
	switch {
	case slices.ContainsFunc(faults, matchesWholePath):
		return warning + ": it is matched against paths inside the moved folder"
	case slices.ContainsFunc(faults, matchesName):
		return warning + ": start it with **/ to match in subfolders"
	}
	return warning
}

// nothingToMove explains an empty old folder, with the revision that still had it if there is one.
func nothingToMove(ctx context.Context, repo *git.Repo, req Request, commit string) error {
	problem := fmt.Sprintf("%s has no files to move in %s, so there is nothing to check", req.Old, req.From)
	last, err := repo.LastChange(ctx, commit, req.Old)
	if err != nil {
		return err
	}
	if last == "" {
		return errors.New(problem + "\ncheck the spelling and the letter case: paths start from the current folder")
	}
	return fmt.Errorf("%s\nif the move is already committed, use --from %.12s~1", problem, last)
}
