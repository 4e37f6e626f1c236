package linters

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun/catalog"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

// fixture is a small project that configures one linter. In its archive, a line that starts with + is added by
// the change. The comment has a line "new FILE:LINE:RULE" for each fault that this brings, and "fixed FILE" if
// the linter's fix alters that file. There must be an old fault too.
type fixture struct {
	base, head   files
	fresh, fixed []string
}

func readFixture(t *testing.T, name string) fixture {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(testenv.Root(), "internal/toolrun/catalog/testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{base: files{}, head: files{}}
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "new":
			f.fresh = append(f.fresh, value)
		case "fixed":
			f.fixed = append(f.fixed, value)
		}
	}
	for _, file := range archive.Files {
		for line := range strings.Lines(string(file.Data)) {
			added, isNew := strings.CutPrefix(line, "+")
			f.head[file.Name] += added
			if !isNew {
				f.base[file.Name] += line
			}
		}
	}
	return f
}

// lint runs the linters that a repository's config lets run.
func lint(t *testing.T, repo *testenv.Repo, spec change.Spec) *verdict.Result {
	t.Helper()
	c, cfg := open(t, repo, spec)
	return check.Run(t.Context(), check.Pass{Change: c, Config: cfg, Stage: config.Commit}, Checks(cfg))
}

func open(t *testing.T, repo *testenv.Repo, spec change.Spec) (*change.Change, *config.Config) {
	t.Helper()
	spec.Dir = repo.Dir
	c, err := change.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	cfg, err := config.Load(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return c, cfg
}

// expect holds a result to exactly these blocking findings, with every check complete.
func expect(t *testing.T, result *verdict.Result, want ...string) {
	t.Helper()
	for _, row := range result.Checks {
		if row.Status == verdict.Failed {
			t.Errorf("%s failed: %s", row.Name, row.Reason)
		}
	}
	var got []string
	for _, f := range result.Findings {
		if f.Blocks(finding.Major) {
			got = append(got, fmt.Sprintf("%s:%d:%s", f.File, f.Line, f.Rule))
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("findings (-want +got):\n%s\nnotes: %q", diff, result.Notes)
	}
}

func TestEachLinterWithItsRealProgram(t *testing.T) {
	for _, l := range catalog.All() {
		t.Run(l.Name, func(t *testing.T) {
			testenv.Need(t, "node", "go", "rustc", "cargo-clippy", l.Run[0])
			t.Parallel()
			f := readFixture(t, l.Name)
			repo := testenv.NewRepo(t)
			repo.Commit(f.base)
			repo.Stage(f.head)
			c, cfg := open(t, repo, change.Spec{})
			own := slices.DeleteFunc(Checks(cfg), func(c check.Check) bool { return c.Name != l.Name })
			result := check.Run(t.Context(), check.Pass{Change: c, Config: cfg}, own)
			expect(t, result, f.fresh...)
			if !slices.ContainsFunc(result.Suppressed, func(f finding.Finding) bool { return f.Status == finding.Preexisting }) {
				t.Errorf("no old fault was subtracted; notes: %q", result.Notes)
			}
			for _, found := range result.Findings {
				if !strings.Contains(found.Hint, "silence it with") || strings.Contains(found.Hint, "{") && found.Suggestion == nil {
					t.Errorf("the hint is %q", found.Hint)
				}
			}
			if status := repo.Git("status", "--porcelain", "--ignored"); strings.Contains(status, "??") || repo.Git("diff") != "" {
				t.Errorf("the check wrote in the working tree:\n%s", status)
			}
			if len(l.Fix) > 0 {
				expectFixes(t, repo, c, l, f)
			}
		})
	}
}

func expectFixes(t *testing.T, repo *testenv.Repo, c *change.Change, l *catalog.Linter, f fixture) {
	t.Helper()
	finder, err := catalog.NewFinder(t.Context(), c.Head, c.Root, nil)
	if err != nil {
		t.Fatal(err)
	}
	uses, err := finder.Uses(t.Context(), l, catalog.WhereFound, slices.Concat(f.fixed, []string{f.faultyFile()}))
	if err != nil || len(uses) == 0 {
		t.Fatalf("uses = %v, %v", uses, err)
	}
	cache := t.TempDir()
	for _, args := range uses[0].FixCommands(c.Root, cache) {
		env := append(os.Environ(), uses[0].Environment(cache)...)
		ended, err := proc.Run(t.Context(), proc.Command{Args: args, Dir: filepath.Join(c.Root, uses[0].Dir), Env: env})
		if err != nil || ended.Code != 0 && !slices.Contains(l.Exits, ended.Code) {
			t.Errorf("%q: %v, code %d\n%s", args, err, ended.Code, ended.Stderr)
		}
	}
	if got := repo.Git("diff", "--name-only"); got != strings.Join(f.fixed, "\n") {
		t.Errorf("the fix altered %q", got)
	}
}

// faultyFile is the file of the fixture's first new fault.
func (f fixture) faultyFile() string {
	file, _, _ := strings.Cut(f.fresh[0], ":")
	return file
}
