// Package checktest tests a check as a commit hook would run it.
//
// A test describes a [Change] by its files before and after. [Run] commits the first in a temporary
// repository, stages the second and runs the check through [check.Run], so the base is subtracted and
// allows apply. [Expect] then holds the result to exactly the findings that the test names:
//
//	result := checktest.Run(t, todo.Check, checktest.Change{
//		Base: checktest.Files{"a.go": "// TODO old\n"},
//		Head: checktest.Files{"a.go": "// TODO old\n// TODO new\n"},
//	})
//	checktest.Expect(t, result, "a.go:2:todo")
//
// It needs git on PATH. It leaves the process's environment and folder alone, so tests may run in
// parallel, and inside a git hook.
package checktest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Files maps paths, with forward slashes from the root, to their content.
type Files map[string]string

// Change is a repository before and after an edit. A .gatepost.yml among its files is the config.
type Change struct {
	// Base is committed. Without it, the change is the repository's first commit.
	Base Files
	// Head is added to Base or replaces its files, and is staged.
	Head Files
	// Deleted lists the files of Base that go. To rename a file, also give its content in Head.
	Deleted []string
}

// Run runs one check on a change and returns the result.
func Run(t testing.TB, c check.Check, edit Change) *verdict.Result {
	t.Helper()
	repo := repository{dir: t.TempDir()}
	if err := repo.build(t.Context(), edit); err != nil {
		t.Fatalf("checktest: %v", err)
	}
	staged, err := change.Open(t.Context(), change.Spec{Dir: repo.dir})
	if err != nil {
		t.Fatalf("checktest: %v", err)
	}
	defer staged.Close()
	cfg, err := config.Load(t.Context(), staged)
	if err != nil {
		t.Fatalf("checktest: %v", err)
	}
	return check.Run(t.Context(), check.Pass{Change: staged, Config: cfg, NoCache: true}, []check.Check{c})
}

// Expect fails the test unless every check could run and the findings that count are exactly those
// wanted, in any order. Each is written FILE:LINE:RULE, with line 0 for a whole file.
func Expect(t testing.TB, result *verdict.Result, want ...string) {
	t.Helper()
	for _, c := range result.Checks {
		if c.Status == verdict.Failed {
			t.Errorf("%s could not check: %s", c.Name, c.Reason)
		}
	}
	missing := slices.Clone(want)
	for _, f := range result.Findings {
		got := fmt.Sprintf("%s:%d:%s", f.File, f.Line, f.Rule)
		i := slices.Index(missing, got)
		if i < 0 {
			t.Errorf("unexpected finding %s: %s", got, f.Title)
			continue
		}
		missing = slices.Delete(missing, i, i+1)
	}
	for _, wanted := range missing {
		t.Errorf("missing finding %s", wanted)
	}
}
