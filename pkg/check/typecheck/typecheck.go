// Package typecheck runs a repository's own compilers on exactly what is being committed.
package typecheck

import (
	"context"
	"errors"

	"github.com/gatepost/gatepost/internal/importgraph/blame"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/command"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/cargo"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/golang"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/python"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/typescript"
	"github.com/gatepost/gatepost/pkg/check"
)

// Check reports the compiler errors that a change causes, in untouched files too. It starts
// programs that the repository controls.
var Check = check.Check{Name: "typecheck", Summary: "Typecheck exactly what is being committed.", Run: run, Anchor: blame.Anchor}

// hint stands in for the usual offer of an inline allow, which makes no code compile.
const hint = "fix it; if it compiles for you, look in `git status` for what is missing from the change"

// wayOut is for someone who never asked for a detected project to be checked.
const wayOut = "typecheck finds projects by itself: `exclude` in the config leaves a folder out, and `typecheck:` replaces detection"

func run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	plan := toolrun.Planner(detect)
	if entries := pass.Config.Typecheck; len(entries) > 0 {
		plan = command.Plan(entries...)
	} else if entries != nil {
		return check.Outcome{Skipped: "it is off in the config"}, nil
	}
	outcome, err := toolrun.Check(ctx, pass, plan, "the change touches no checked project")
	if err != nil && pass.Config.Typecheck == nil {
		outcome.Notes = append(outcome.Notes, wayOut)
	}
	for i := range outcome.Head {
		outcome.Head[i].Hint = hint
	}
	return outcome, err
}

func detect(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
	var all []toolrun.Job
	var errs []error
	for _, plan := range []toolrun.Planner{golang.Plan, typescript.Plan, python.Plan, cargo.Plan} {
		jobs, err := plan(ctx, v)
		all, errs = append(all, jobs...), append(errs, err)
	}
	return all, errors.Join(errs...)
}
