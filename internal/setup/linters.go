package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/toolrun/catalog"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check/linters"
	"github.com/gatepost/gatepost/pkg/config"
)

func findLinters(ctx context.Context, c *change.Change, cfg *config.Config) ([]catalog.Use, error) {
	finder, err := catalog.NewFinder(ctx, c.Head, c.Root, cfg)
	if err != nil {
		return nil, err
	}
	return finder.Survey(ctx)
}

// stagedLinters lists the linters that `linters: auto` would run on what is staged in a working tree.
func stagedLinters(ctx context.Context, root string) ([]catalog.Use, error) {
	c, err := change.Open(ctx, change.Spec{Dir: root})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return findLinters(ctx, c, nil)
}

func linterNames(uses []catalog.Use) string {
	var names []string
	for _, use := range uses {
		names = append(names, use.Name)
	}
	return strings.Join(slices.Compact(names), ", ")
}

// diagnoseLinters says whether the linters that the project configures would run.
func diagnoseLinters(ctx context.Context, c *change.Change, cfg *config.Config) []Observation {
	const subject = "linters"
	if cfg.TuningOf(subject).Off {
		return nil
	}
	if err := linters.Validate(cfg); err != nil {
		return []Observation{{Fail, subject, err.Error(), "correct the config"}}
	}
	uses, err := findLinters(ctx, c, cfg)
	switch {
	case err != nil:
		return []Observation{{Warn, subject, err.Error(), "gatepost linters"}}
	case len(uses) == 0:
		return nil
	case !cfg.TurnsOn(subject):
		return []Observation{{Tip, subject, "the project configures " + linterNames(uses) + ", which Gatepost does not run", "gatepost linters"}}
	}
	var found []Observation
	installed := slices.DeleteFunc(slices.Clone(uses), func(use catalog.Use) bool { return use.Program == "" })
	if len(installed) > 0 {
		found = append(found, Observation{OK, subject, linterNames(installed), ""})
	}
	for _, use := range catalog.Missing(uses) {
		found = append(found, Observation{Warn, use.Name, use.Run[0] + " is not installed, so a commit that needs it is INCOMPLETE", use.Install})
	}
	return found
}

// noteMissingLinters warns now of what would make the first commit INCOMPLETE.
func (in *Installer) noteMissingLinters(uses []catalog.Use) {
	for _, use := range catalog.Missing(uses) {
		in.Say("note: " + use.Name + " is configured but not installed: " + use.Install)
	}
}

// needsNPM reports whether one of the linters is installed with the project's packages.
func (p *layout) needsNPM() bool {
	return slices.ContainsFunc(p.linters, func(use catalog.Use) bool { return !use.Optional && strings.HasPrefix(use.Install, "npm ") })
}

// linterSteps are the steps of a workflow that install the linters that come with neither npm's packages nor Go.
func (p *layout) linterSteps() (lines []string) {
	for _, use := range p.linters {
		step := "- run: " + strings.Replace(use.Install, "go install", "GOBIN=~/.local/bin go install", 1)
		comesAlong := strings.HasPrefix(use.Install, "npm ") || use.Run[0] == "go"
		if !use.Optional && !comesAlong && !slices.Contains(lines, step) {
			lines = append(lines, step)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{"# The project's linters. Pin them to the versions that you use."}, lines...)
}
