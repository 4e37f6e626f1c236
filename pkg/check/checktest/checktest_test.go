package checktest_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRunJudgesWhatIsNew(t *testing.T) {
	result := checktest.Run(t, bans.Check, checktest.Change{
		Base: checktest.Files{"old.js": "debugger\n", "moved.js": "run()\ndebugger\n", ".gatepost.yml": "exclude: [gen/**]\n"},
		Head: checktest.Files{
			"old.js": "debugger\nrun()\ndebugger\n", "lib/moved.js": "run()\ndebugger\n", "gen/a.js": "debugger;\n",
			".gitignore": "ignored.js\n", "ignored.js": "debugger; //\n",
		},
		Deleted: []string{"moved.js"},
	})
	checktest.Expect(t, result, "old.js:3:debuggers", "ignored.js:1:debuggers")
}

func TestRunInsideAHookLeavesThatRepositoryAlone(t *testing.T) {
	outer := testenv.NewRepo(t)
	head := outer.Commit(map[string]string{"kept": "1"})
	t.Setenv("GIT_DIR", filepath.Join(outer.Dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(outer.Dir, ".git", "index"))
	result := checktest.Run(t, bans.Check, checktest.Change{Base: checktest.Files{"a.js": ""}, Head: checktest.Files{"a.js": "debugger\n"}})
	checktest.Expect(t, result, "a.js:1:debuggers")
	if outer.Git("rev-parse", "HEAD") != head || outer.Git("status", "--porcelain") != "" {
		t.Error("the hook's repository has changed")
	}
}

// recorder keeps the failures that would have been a test's.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestExpectNamesEachDifference(t *testing.T) {
	twice := finding.Finding{File: "a", Line: 1, Rule: "r", Title: "Twice"}
	result := &verdict.Result{Findings: []finding.Finding{twice, twice}}
	r := &recorder{TB: t}
	checktest.Expect(r, result, "b:2:r", "a:1:r")
	if want := []string{"unexpected finding a:1:r: Twice", "missing finding b:2:r"}; !slices.Equal(r.failures, want) {
		t.Errorf("failures = %q, want %q", r.failures, want)
	}
}

func TestExpectFailsIfTheCheckCouldNotRun(t *testing.T) {
	broken := check.Check{Name: "broken", Run: func(context.Context, *check.Pass) (check.Outcome, error) {
		return check.Outcome{}, context.DeadlineExceeded
	}}
	r := &recorder{TB: t}
	checktest.Expect(r, checktest.Run(t, broken, checktest.Change{}))
	if want := []string{"broken could not check: context deadline exceeded"}; !slices.Equal(r.failures, want) {
		t.Errorf("failures = %q, want %q", r.failures, want)
	}
}
