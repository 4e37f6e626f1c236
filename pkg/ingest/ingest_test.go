package ingest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ingest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

// save writes a report outside the repository and returns its argument.
func save(t *testing.T, format, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "report")
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return format + name
}

// judge compares main with the branch pr.
func judge(t *testing.T, repo *testenv.Repo, r ingest.Reports, others ...check.Check) *verdict.Result {
	t.Helper()
	c, err := change.Open(t.Context(), change.Spec{Dir: repo.Dir, Comparison: change.Commits, Base: "main", Head: "pr"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	r.Dir = repo.Dir
	checks, err := r.Checks(others...)
	if err != nil {
		t.Fatal(err)
	}
	return check.Run(t.Context(), check.Pass{Change: c, Config: config.Default()}, checks)
}

func of(arguments ...string) ingest.Reports { return ingest.Reports{Findings: arguments} }

func expect(t *testing.T, findings []finding.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		s := fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Title)
		if f.Suggestion != nil {
			s += " => " + *f.Suggestion
		}
		got = append(got, s)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func numbered(word string, n int) (s string) {
	for i := range n {
		s += fmt.Sprintf("%s(%d)\n", word, i+1)
	}
	return s
}

// pullRequest adds line 11 to a.js and leaves b.js alone.
func pullRequest(t *testing.T) *testenv.Repo {
	repo := testenv.NewRepo(t)
	repo.Commit(files{"a.js": numbered("old", 10), "b.js": "b()\n"})
	repo.Git("checkout", "--quiet", "-b", "pr")
	repo.Commit(files{"a.js": numbered("old", 10) + "added()\n"})
	return repo
}

func TestWithoutABaselineOnlyWhatIsShownToBeElsewhereIsSetAside(t *testing.T) {
	repo := pullRequest(t)
	r := judge(t, repo, of(save(t, "", "a.js:11: changed\na.js:3: unchanged\na.js:99: past the end\na.js: error: whole file\n"+
		"b.js:1: untouched\nb.js: error: untouched file\ngone.js:1: no such file\nerror TS1: no place\n")))
	expect(t, r.Findings, ":0 no place", "a.js:0 whole file", "a.js:11 changed", "a.js:99 past the end", "gone.js:1 no such file")
	expect(t, r.Suppressed, "a.js:3 unchanged", "b.js:0 untouched file", "b.js:1 untouched")

	for report, want := range map[string]verdict.Verdict{"b.js:1: error: x\n": verdict.Concerns, "b.js:1: note: x\n": verdict.Pass} {
		if got := judge(t, repo, of(save(t, "", report))).Verdict; got != want {
			t.Errorf("%q: %s, want %s", report, got, want)
		}
	}
}

func TestABaselineFindsWhatIsNewInUntouchedFiles(t *testing.T) {
	repo := pullRequest(t)
	repo.Git("mv", "a.js", "moved.js")
	repo.Commit(nil)
	r := of(save(t, "text:", "moved.js:3: debt\nb.js:1: broken by the change\n"))
	r.Baseline = []string{save(t, "", "/elsewhere/checkout/a.js:3: debt\n")}
	result := judge(t, repo, r)
	expect(t, result.Findings, "b.js:1 broken by the change")
	expect(t, result.Suppressed, "moved.js:3 debt")

	r.Baseline = []string{save(t, "", "")}
	expect(t, judge(t, repo, r).Findings, "b.js:1 broken by the change", "moved.js:3 debt")

	named := of(save(t, "", `{"source": {"name": "vet"}, "diagnostics": [{"message": "broken", "location": {"path": "b.js"}}]}`))
	named.Baseline = []string{save(t, "", `{"diagnostics": []}`)}
	expect(t, judge(t, repo, named).Findings, "b.js:0 broken")

	r.Baseline = []string{"missing.txt"}
	if got := judge(t, repo, r).Verdict; got != verdict.Incomplete {
		t.Errorf("with a missing baseline: %s", got)
	}
}

func TestLinesOfTheTestMergeAreMappedToTheHead(t *testing.T) {
	repo := pullRequest(t)
	repo.Git("checkout", "--quiet", "main")
	repo.Git("mv", "a.js", "renamed.js")
	repo.Commit(files{"renamed.js": numbered("up", 4) + numbered("old", 10), "theirs.js": "theirs()\n"})
	repo.Git("checkout", "--quiet", "--detach")
	repo.Git("merge", "--quiet", "--no-ff", "--no-edit", "pr")
	merge := repo.Git("rev-parse", "HEAD")

	record := func(path string, line int, message string) string {
		return fmt.Sprintf(`{"message": %q, "location": {"path": %q, "range": {"start": {"line": %d}}}, `+
			`"suggestions": [{"range": {"start": {"line": %[3]d}}, "text": "fixed()"}]}`+"\n", message, path, line)
	}
	old := record("renamed.js", 2, "theirs") + record("renamed.js", 11, "twin") + record("theirs.js", 1, "their file")
	r := of(save(t, "", old+record("renamed.js", 15, "twin")+record("renamed.js", 3, "clash")))
	checkedOut := judge(t, repo, r)
	expect(t, checkedOut.Findings, "a.js:11 twin => fixed()")
	expect(t, checkedOut.Suppressed, "a.js:0 clash", "a.js:0 theirs", "a.js:7 twin => fixed()", "theirs.js:1 their file => fixed()")

	repo.Git("checkout", "--quiet", "pr")
	r.Revision = merge
	if diff := cmp.Diff(checkedOut, judge(t, repo, r)); diff != "" {
		t.Errorf("with the revision named:\n%s", diff)
	}
	r.Baseline = []string{save(t, "", old)}
	expect(t, judge(t, repo, r).Findings, "a.js:0 clash", "a.js:11 twin => fixed()")

	r.Revision = "no-such-commit"
	if got := judge(t, repo, r).Checks[0]; got.Status != verdict.Failed || !strings.Contains(got.Reason, "no-such-commit") {
		t.Errorf("an unknown revision gives %+v", got)
	}
}

func TestSources(t *testing.T) {
	repo := pullRequest(t)
	const line = "a.js:11: wrong\n"
	own := check.Check{Name: "eslint", Run: func(context.Context, *check.Pass) (check.Outcome, error) { return check.Outcome{}, nil }}
	r := judge(t, repo, of(
		save(t, "", line), save(t, "TEXT:", line), save(t, "mypy=text:", line), " ", save(t, "errorformat=%f:%l: %m:", ""),
		save(t, "eslint:", "[]"), save(t, "", `{"runs": [{"tool": {"driver": {"name": "B"}}, "results": []}, {"tool": {"driver": {"name": "A 1"}}, "results": []}]}`),
	), own)
	var names []string
	for _, c := range r.Checks {
		names = append(names, c.Name+" "+string(c.Status))
	}
	if want := []string{"a-1 ok", "b ok", "errorformat ok", "eslint ok", "eslint-report ok", "mypy ok", "text ok"}; !slices.Equal(names, want) {
		t.Errorf("checks %q, want %q", names, want)
	}
	expect(t, r.Findings, "a.js:11 wrong", "a.js:11 wrong")
}

func TestBadUsage(t *testing.T) {
	for want, r := range map[string]ingest.Reports{
		"only one report":           {Findings: []string{"-"}, Baseline: []string{"text:-"}},
		"a baseline needs findings": {Baseline: []string{"a.txt"}},
		"errorformat=PATTERN:FILE":  of("errorformat=%f:%l: %m"),
		"FORMAT:FILE":               of("sarif:"),
		"E376":                      of("errorformat=%f%y:a.txt"),
	} {
		if _, err := r.Checks(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestAnOldErrorThatStopsTheLinterHidesNothing(t *testing.T) {
	repo := pullRequest(t)
	for report, want := range map[string]verdict.Verdict{
		`[{"filePath": "a.js", "messages": [{"fatal": true, "line": 1, "message": "Parsing error"}]}]`:   verdict.Incomplete,
		`[{"filePath": "b.js", "messages": [{"fatal": true, "line": 1, "message": "Parsing error"}]}]`:   verdict.Pass,
		`{"Issues": [{"FromLinter": "typecheck", "Text": "x", "Pos": {"Filename": "b.js", "Line": 1}}]}`: verdict.Incomplete,
	} {
		both := []string{save(t, "", report)}
		if got := judge(t, repo, ingest.Reports{Findings: both, Baseline: both}).Verdict; got != want {
			t.Errorf("%s: %s, want %s", report, got, want)
		}
	}
}
