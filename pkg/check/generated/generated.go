// Package generated finds generated files that are out of date.
//
// Each entry of `generated:` in the config names a command with its inputs and outputs. When a change
// touches one of those, the command runs on a copy of the head, and each output that it alters, adds or
// removes is a finding.
package generated

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/generator"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Check is the generated check. It starts programs that the repository controls. The config's
// exclude does not hide an output, since generated code is what is most often excluded.
var Check = check.Check{
	Name: "generated", Summary: "Stop generated files that are out of date.",
	Run: run, Anchor: anchor, IgnoresExclude: true,
}

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	// A merge can leave an output stale that is fresh in each of its parents.
	out := check.Outcome{Partial: len(pass.Paths) > 0, AllParents: true}
	entries := slices.DeleteFunc(slices.Clone(pass.Config.Generated), func(entry config.Generator) bool {
		return !generator.Concerns(pass, entry)
	})
	if len(entries) == 0 {
		out.Skipped = "the change touches no generator's inputs or outputs"
		return out, nil
	}
	var errs []error
	for _, entry := range entries {
		errs = append(errs, generator.Run(ctx, pass, entry, func(c *toolrun.Checkout, stale []string) error {
			for _, file := range stale {
				out.Head = append(out.Head, finding.Finding{
					Rule: entry.Name, File: file, Subject: "stale", Title: title(ctx, c, entry, file), Hint: pass.FixHint(),
				})
			}
			return nil
		}))
	}
	return out, errors.Join(errs...)
}

func title(ctx context.Context, c *toolrun.Checkout, entry config.Generator, file string) string {
	command := text.Clip(entry.Run, 80)
	_, err := os.Lstat(c.Path(file))
	switch {
	case err != nil:
		return fmt.Sprintf("No longer generated: `%s` removes it", command)
	case !c.Has(ctx, file):
		return fmt.Sprintf("Missing: `%s` generates it", command)
	}
	return fmt.Sprintf("Out of date: `%s` changes it", command)
}

// anchor points a finding in an untouched output at the first changed file of its entry.
func anchor(ctx context.Context, pass *check.Pass, findings []finding.Finding) error {
	for _, entry := range pass.Config.Generated {
		triggers := slices.DeleteFunc(generator.Triggers(pass, entry), func(file string) bool {
			now, _ := pass.Change.Head.Lookup(ctx, file)
			return now.Path == ""
		})
		for i, f := range findings {
			if f.Rule == entry.Name && len(triggers) > 0 && !slices.Contains(triggers, f.File) {
				findings[i].Anchor = finding.Anchor{File: triggers[0]}
			}
		}
	}
	return nil
}
