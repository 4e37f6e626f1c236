package compilertest

import (
	"context"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

// Planner is a compiler's Plan function.
type Planner func(context.Context, *toolrun.View, *importgraph.Store) ([]toolrun.Job, error)

// WithoutImports makes a Planner of a Plan function that does not ask the import graph.
func WithoutImports(plan toolrun.Planner) Planner {
	return func(ctx context.Context, v *toolrun.View, _ *importgraph.Store) ([]toolrun.Job, error) {
		return plan(ctx, v)
	}
}

// WantJobs commits the files and tries each change on them in turn. A change is a path to add a line to,
// "path=content", or "-" and a path to delete. It maps to the names of the jobs that it calls for, with commas between.
func WantJobs(t *testing.T, plan Planner, files, changes map[string]string) {
	t.Helper()
	r := testenv.NewRepo(t)
	r.Commit(files)
	for edit, want := range changes {
		if file, deletes := strings.CutPrefix(edit, "-"); deletes {
			r.Git("rm", "--quiet", file)
		} else if file, content, replaces := strings.Cut(edit, "="); replaces {
			r.Stage(map[string]string{file: content})
		} else {
			r.Stage(map[string]string{file: files[file] + "\n"})
		}
		if got := jobNames(t, r, plan); got != want {
			t.Errorf("%s: the jobs are %q, want %q", edit, got, want)
		}
		r.Git("reset", "--quiet", "--hard")
	}
}

// jobNames plans for the staged change, and runs nothing.
func jobNames(t *testing.T, r *testenv.Repo, plan Planner) string {
	t.Helper()
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir, Comparison: change.Staged})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var names []string
	record := func(ctx context.Context, v *toolrun.View) ([]toolrun.Job, error) {
		jobs, err := plan(ctx, v, importgraph.OpenStore(c, true))
		for _, job := range jobs {
			if !job.Spared {
				names = append(names, job.Name)
			}
		}
		return nil, err
	}
	pass := &check.Pass{Change: c, Config: config.Default(), NoCache: true}
	if _, err := toolrun.Check(t.Context(), pass, record, "no jobs"); err != nil {
		t.Fatal(err)
	}
	return strings.Join(names, ", ")
}
