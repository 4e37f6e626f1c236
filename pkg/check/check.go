// Package check defines a check and runs checks on a change.
//
// A [Check] is a value with a name and a function. The function is given a [Pass], which holds the
// change and the config, and reports in an [Outcome] what it sees at the head and, if it can, at
// the base. [Run] does the rest in one way for all: the config's exclude and tuning, inline allows,
// subtracting the base, fingerprints and the verdict.
//
// Package checktest tests a check on a real repository, and package cli builds the gatepost
// command with more checks in it.
package check

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Check is a source of findings. It never prints, exits or calls GitHub.
type Check struct {
	// Name selects the check, and is the Source of its findings.
	Name string
	// Summary is one sentence for a help page.
	Summary string
	// Format is set for a model reviewer.
	Format finding.Format
	// Run returns an error if it could not check everything. The findings beside it still count.
	Run func(context.Context, *Pass) (Outcome, error)
	// Anchor, if not nil, sets the Anchor of the new findings in untouched files. It is called
	// only when commits are compared, as for a pull request. An error becomes a note.
	Anchor func(context.Context, *Pass, []finding.Finding) error

	// Parent names a check that stands for this one and its kin, as "linters" does. This one inherits
	// its tuning, and is skipped with it.
	Parent string
	// Applies, if not nil, is asked first. A check that does not apply is left out of the result.
	Applies func(context.Context, *Pass) bool

	// SnapshotOnly promises that Run only reads the change's snapshots, and starts no program that
	// the repository controls. Only such a check may judge a fork's code in a job that has secrets.
	SnapshotOnly bool
	// IgnoresExclude makes its findings count even in the files that the config excludes.
	IgnoresExclude bool
	// KeepsSeverities says that a severity on a finding comes from a more specific setting, so the
	// severity in the check's tuning goes only to the findings without one.
	KeepsSeverities bool
	// GovernedByBase gives it the config from before the change, if that turns it on, and lets no inline
	// allow cover its findings. A change then cannot excuse itself.
	GovernedByBase bool
	// Untuned is for a source that only shares its name with a check of the config, such as a report.
	Untuned bool
}

// Pass is what a run of checks works on.
type Pass struct {
	Change *change.Change
	// Config may be nil, which means the defaults. Run fills them in before a check sees it.
	Config *config.Config
	// Paths narrows the checks that judge each file alone to these files and folders.
	Paths   []string
	NoCache bool
	// OmitHashes lets Run leave out the Hashes that it does not need itself. They are for a result that
	// is saved as JSON or compared with an earlier one, and are most of the cost of a large report.
	OmitHashes bool
	// Stage makes the checks that are tuned for a later one wait. If it is empty, none waits.
	Stage config.Stage
	// Progress is told what a slow check is doing. A check may always call it.
	Progress func(activity string)

	// shared holds the values of Shared, by their type.
	shared *sync.Map
	// tuning is that of the check which was given this pass.
	tuning config.Tuning
}

// Covers reports whether a finding in a file can count: the file is within the check's own paths, and
// not excluded.
func (p *Pass) Covers(path string) bool { return !p.Config.Excludes(path) && p.tuning.Covers(path) }

// Selects reports whether a path is within Paths and the check's own paths, and not excluded.
func (p *Pass) Selects(path string) bool {
	if !p.Covers(path) {
		return false
	}
	return len(p.Paths) == 0 || slices.ContainsFunc(p.Paths, func(named string) bool {
		return named == "." || path == named || strings.HasPrefix(path, named+"/")
	})
}

// Outcome is what a check saw. In its findings the runner fills Source and Status, Kind and
// Severity if empty (a major defect), Subject if empty (the title), Hashes and Fingerprint if
// empty, and Excerpt. A severity, kind, status or floor that is none of the constants fails the check.
type Outcome struct {
	// Head counts against the change, less whatever Base holds too.
	Head []finding.Finding
	// Base has the base's paths and lines. A check that reports only what is new leaves it empty.
	Base []finding.Finding
	// Suppressed findings are listed and do not count. Each has its Status and Reason.
	Suppressed []finding.Finding

	// Skipped, if not empty, says why there was nothing to do.
	Skipped string
	// AllParents says that the check has itself compared a merge with each of Change.OtherParents.
	AllParents bool
	// Partial, Rules, Floor and Reports are as in verdict.Check.
	Partial bool
	Rules   []string
	Floor   verdict.Verdict
	Reports []string

	Dispositions []verdict.Disposition
	Notes        []string
}
