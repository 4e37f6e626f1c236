// Package lane says how much process a change needs.
//
// [Assess] lists what about a change rules out a lighter lane. Size, a new source file and a
// sensitive path rule out the trivial lane. A schema change and a new dependency rule out the
// stability-fix lane too. That lane is never computed, since only its author knows a change to be a fix.
package lane

import (
	"context"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/project/manifest"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// Lane is a way through the stages.
type Lane string

// The lanes.
const (
	Trivial      Lane = "trivial"
	StabilityFix Lane = "stability-fix"
	Full         Lane = "full"
)

// All lists the lanes from the lightest to the strictest.
var All = []Lane{Trivial, StabilityFix, Full}

// IsLighterThan reports whether l asks for less than other does.
func (l Lane) IsLighterThan(other Lane) bool { return slices.Index(All, l) < slices.Index(All, other) }

// lineLimit is the number of changed lines from which a change is not trivial.
const lineLimit = 20

// listed is the most names that a reason gives.
const listed = 5

// Assessment is what a change is like, as far as lanes care.
type Assessment struct {
	// Lines counts the added and the removed lines.
	Lines int
	// notTrivial rule out the trivial lane, and notFix both short lanes.
	notTrivial, notFix []string
}

// Lane returns the change's own lane: Trivial or Full.
func (a Assessment) Lane() Lane {
	if len(a.Misfits(Trivial)) == 0 {
		return Trivial
	}
	return Full
}

// Reasons says why the change has its lane.
func (a Assessment) Reasons() []string {
	if a.Lane() == Full {
		return a.Misfits(Trivial)
	}
	return []string{text.Count(a.Lines, "changed line") + ", and nothing else that needs the full lane"}
}

// Misfits says why the change does not fit a lane. It is empty if it does.
func (a Assessment) Misfits(l Lane) []string {
	switch l {
	case Trivial:
		return slices.Concat(a.notTrivial, a.notFix)
	case StabilityFix:
		return a.notFix
	default:
		return nil
	}
}

// Assess judges some files of a change. Where the change edits the config, the paths that
// either version marks as sensitive or as a schema count.
func Assess(ctx context.Context, c *change.Change, files []change.File, cfg *config.Config) (Assessment, error) {
	var sources, sensitive, schemas, dependencies, huge []string
	var size tally
	edits, err := measure(ctx, c, files)
	if err != nil {
		return Assessment{}, err
	}
	for _, e := range edits {
		size.add(e)
		dependencies = append(dependencies, e.newDependencies...)
		isAdded := e.Old.Path == ""
		if isAdded && project.IsSource(e.path()) {
			sources = append(sources, e.path())
		}
		if isAdded && e.New.Mode == git.Submodule {
			dependencies = append(dependencies, "the submodule "+e.path())
		}
		if e.isTooLarge {
			huge = append(huge, e.path())
		}
		if e.touches(cfg, isSensitive) {
			sensitive = append(sensitive, e.path())
		}
		if e.touches(cfg, IsSchema) {
			schemas = append(schemas, e.path())
		}
	}
	a := Assessment{Lines: size.lines()}
	if a.Lines >= lineLimit {
		a.notTrivial = []string{fmt.Sprintf("%d changed lines: trivial is under %d", a.Lines, lineLimit)}
	}
	a.notTrivial = slices.Concat(a.notTrivial,
		reason("too large to count its lines", huge), reason("new source file", sources), reason("sensitive path", sensitive))
	a.notFix = slices.Concat(reason("schema change", schemas), reason("new dependency", dependencies))
	return a, nil
}

func reason(what string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{what + ": " + text.List(names, listed)}
}

func isSensitive(cfg *config.Config, file string) bool { return glob.Any(cfg.Sensitive, file) }

// IsSchema reports whether a file defines stored data: by the config's globs, or else by its name.
func IsSchema(cfg *config.Config, file string) bool {
	if cfg.Workflow.Schema != nil {
		return glob.Any(cfg.Workflow.Schema, file)
	}
	return project.IsDataSchema(file)
}

// touches reports whether either path of a file is marked, before or after the change.
func (e edit) touches(cfg *config.Config, marks func(*config.Config, string) bool) bool {
	return slices.ContainsFunc([]string{e.Old.Path, e.New.Path}, func(file string) bool {
		return file != "" && (marks(cfg, file) || cfg.Base != nil && marks(cfg.Base, file))
	})
}

// newDependencies lists the packages that a manifest names now and did not before.
func newDependencies(f change.File, before, after []byte) (added []string, err error) {
	if project.IsForeign(f.New.Path) || project.InTestFolder(f.New.Path) {
		return nil, nil
	}
	now, err := manifest.Dependencies(f.New.Path, after)
	if err != nil {
		return nil, fmt.Errorf("read the dependencies in %s: %w", f.New.Path, err)
	}
	// A change may be the repair of a manifest. All that it names is then new.
	old, _ := manifest.Dependencies(f.Old.Path, before)
	for _, name := range now {
		if !slices.Contains(old, name) {
			added = append(added, name+" in "+f.New.Path)
		}
	}
	return added, nil
}
