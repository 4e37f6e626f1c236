package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is a repository, which is the current folder, on a branch off main. Its reviewer is the scripted one.
type fixture struct {
	*testenv.Repo
	t       *testing.T
	standIn *testenv.Repo
}

func newFixture(t *testing.T, base map[string]string) *fixture {
	f := &fixture{Repo: testenv.NewRepo(t), t: t}
	f.standIn = f.At(t.TempDir())
	f.must(testenv.LinkReviewers(f.standIn.Dir))
	t.Setenv("STANDIN", f.standIn.Dir)
	t.Chdir(f.Dir)
	f.Commit(base)
	f.Git("switch", "--quiet", "--create", "topic")
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func defaultConfig(context.Context, *change.Change) (*config.Config, error) {
	return config.Default(), nil
}

// plan starts a session on the branch's commits. The caller closes it.
func (f *fixture) plan() (s *Session, p *Plan, finished bool) {
	f.t.Helper()
	ctx := f.t.Context()
	c, err := change.Open(ctx, change.Spec{Comparison: change.Commits, Base: "main"})
	f.must(err)
	f.t.Cleanup(func() { c.Close() })
	s, err = StartSession(ctx, check.Pass{Change: c, Config: config.Default()}, "", "")
	f.must(err)
	p, finished, err = s.Plan(ctx, false)
	f.must(err)
	return s, p, finished
}

func (f *fixture) answer(p *Plan) {
	f.t.Helper()
	command := filepath.Join(f.standIn.Dir, "reviewer") + " {prompt} {output}"
	f.must(p.Run(f.t.Context(), modelcli.Runner{Reviewer: modelcli.Reviewer{Command: command}}))
}

// round does what `gatepost review` does, with defects as the first job's answer.
func (f *fixture) round(defects ...string) (*Plan, *verdict.Result) {
	f.t.Helper()
	f.standIn.Write(map[string]string{"hunks-01.defects": strings.Join(defects, ",")})
	s, p, finished := f.plan()
	defer s.Close()
	if !finished {
		f.answer(p)
	}
	result, err := s.Merge(f.t.Context(), p, "")
	f.must(err)
	return p, result
}

func (f *fixture) folder() Folder {
	f.t.Helper()
	folder, err := LocateHere(f.t.Context(), "", "")
	f.must(err)
	return folder
}

func (f *fixture) status() Status {
	f.t.Helper()
	status, err := f.folder().Status(f.t.Context())
	f.must(err)
	return status
}

func (f *fixture) read(path string) string {
	f.t.Helper()
	data, err := os.ReadFile(path)
	f.must(err)
	return string(data)
}

func (f *fixture) expect(result *verdict.Result, want verdict.Verdict, places ...string) {
	f.t.Helper()
	got := mapSlice(result.Findings, func(f finding.Finding) string { return fmt.Sprint(f.File, ":", f.Line) })
	if result.Verdict != want || !slices.Equal(got, places) {
		f.t.Fatalf("%s with findings at %v, want %s at %v; checks: %+v", result.Verdict, got, want, places, result.Checks)
	}
}

func fileOf(count int) string { return strings.Join(numbered(count), "\n") + "\n" }

func TestFindingIsFollowedUntilItIsResolved(t *testing.T) {
	f := newFixture(t, nil)
	first := f.Commit(map[string]string{"a.js": fileOf(20)})
	_, result := f.round(testenv.Defect("a.js", 5, "new:1-20", "Off by one"))
	f.expect(result, verdict.Fail, "a.js:5")
	fingerprint := result.Findings[0].Fingerprint

	f.Git("mv", "a.js", "b.js")
	f.Commit(map[string]string{"b.js": "top\n" + fileOf(20)})
	p, result := f.round()
	f.expect(result, verdict.Fail, "b.js:6")
	if p.Round != 2 || p.Since != first || p.Jobs[0].Hunks[0].Name != "new:1-1" || result.Findings[0].Fingerprint != fingerprint {
		t.Errorf("the second round is not about the new commit and the same finding: %+v", p)
	}

	f.Commit(map[string]string{"c.js": "fix\n"})
	f.standIn.Write(map[string]string{"resolved": "c.js guards it"})
	p, result = f.round()
	f.expect(result, verdict.Pass)
	if diff := cmp.Diff([]string{"hunks-01", "recheck-01"}, mapSlice(p.Jobs, func(j *Job) string { return j.ID })); diff != "" {
		t.Error(diff)
	}
}

func TestFinishedRoundIsJudgedAgainWithoutAReviewer(t *testing.T) {
	f := newFixture(t, nil)
	f.Commit(map[string]string{"a.js": fileOf(3)})
	_, result := f.round(testenv.Defect("a.js", 2, "new:1-3", "Off by one"))
	prefix := result.Findings[0].Fingerprint[:6]

	_, err := f.folder().Dismiss(t.Context(), prefix, Dismissal{By: "Test", Why: "intended"})
	f.must(err)
	_, result = f.round()
	f.expect(result, verdict.Pass)

	_, err = f.folder().Reopen(t.Context(), prefix)
	f.must(err)
	_, result = f.round()
	f.expect(result, verdict.Fail, "a.js:2")
	if started := f.read(filepath.Join(f.standIn.Dir, "started")); started != "hunks-01\n" {
		t.Errorf("reviewers started: %q", started)
	}
}

func TestRewrittenHistoryIsReviewedWhole(t *testing.T) {
	f := newFixture(t, nil)
	f.Commit(map[string]string{"a.js": fileOf(20)})
	f.round()
	f.Git("reset", "--quiet", "--soft", "main")
	f.Commit(map[string]string{"a.js": fileOf(21)})
	p, _ := f.round()
	if p.Since != "" || p.Jobs[0].Hunks[0].Name != "new:1-21" {
		t.Errorf("since %q, hunk %s", p.Since, p.Jobs[0].Hunks[0].Name)
	}
}

func TestPlannedRoundIsIncompleteUntilAnswered(t *testing.T) {
	f := newFixture(t, nil)
	f.Commit(map[string]string{"a.js": fileOf(3)})
	s, planned, _ := f.plan()
	s.Close()
	merge := func() *verdict.Result {
		s, p, err := ResumeSession(t.Context(), "", "", defaultConfig)
		f.must(err)
		defer s.Close()
		result, err := s.Merge(t.Context(), p, "")
		f.must(err)
		return result
	}

	f.expect(merge(), verdict.Incomplete)
	if status := f.status(); status.Pending != 1 || status.Finished || !status.NeedsWork() {
		t.Errorf("before the answer: %+v", status)
	}
	f.answer(planned)
	f.expect(merge(), verdict.Pass)
	if got := f.status().String(); got != "round 1 of topic is finished: nothing is owed\n" {
		t.Errorf("after the answer: %q", got)
	}
}

func TestEditVoidsTheRoundEvenIfUndone(t *testing.T) {
	f := newFixture(t, nil)
	f.Commit(map[string]string{"a.js": fileOf(3)})
	f.standIn.Write(map[string]string{"all.sh": "echo edited >>a.js"})
	s, p, _ := f.plan()
	defer s.Close()
	f.answer(p)
	f.Write(map[string]string{"a.js": fileOf(3)})
	result, err := s.Merge(t.Context(), p, "")
	f.must(err)
	f.expect(result, verdict.Incomplete)
	if status := f.status(); !strings.Contains(status.Void, "a.js") || status.Pending != 1 {
		t.Errorf("status %+v", status)
	}
}

func TestManifestSaysWhatBecomesOfEachFile(t *testing.T) {
	const notice = "// Code generated by gen. DO NOT EDIT.\n"
	f := newFixture(t, map[string]string{"gone.js": "bye\n", "old.js": fileOf(9), "crlf.js": "a\n", "byhand.go": "a\n"})
	f.Git("rm", "--quiet", "gone.js")
	f.Git("mv", "old.js", "new.js")
	f.Commit(map[string]string{
		"crlf.js": "a\r\n", "byhand.go": notice + "a\n", "gen.go": notice, "empty.js": "", "logo.png": "\x00\x01",
		"web/yarn.lock": "x\n", "app.min.js": "x\n", "vendor/x.go": "x\n", "src/vendor/x.go": "x\n", "web/node_modules/x.js": "x\n",
		"huge.txt": strings.Repeat(strings.Repeat("x", 999)+"\n", 2200),
	})
	p, result := f.round()
	var stored storedManifest
	f.must(readJSON(p.Path(manifestFile), &stored))
	got := mapSlice(stored.Files, func(f File) string { return fmt.Sprintf("%s %s: %s", f.Path, f.Treatment, f.Reason) })
	slices.Sort(got)
	want := []string{
		"app.min.js ignored: build output",
		"byhand.go selected: modified",
		"crlf.js skipped: only its line endings or encoding changed",
		"empty.js skipped: empty",
		"gen.go ignored: generated",
		"gone.js selected: deleted",
		"huge.txt skipped: its diff is over the limit of 1 MiB",
		"logo.png skipped: binary",
		"new.js skipped: renamed without changes",
		"src/vendor/x.go selected: added",
		"vendor/x.go ignored: vendored",
		"web/node_modules/x.js ignored: vendored",
		"web/yarn.lock ignored: lock file",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	f.expect(result, verdict.Incomplete) // because of huge.txt
}

func TestGuidanceIsChosenByPath(t *testing.T) {
	f := newFixture(t, map[string]string{
		"AGENTS.md": "Root rule.", "CLAUDE.md": "Root rule.\r\n", "db/agents.md": "Database rule.", "web/AGENTS.md": "Web rule.",
		learnings.File: "## no-orm — Write SQL\n- Scope: db/*.js\n\n## no-css — Use tokens\n- Scope: web/**\n",
	})
	f.Commit(map[string]string{"db/a.js": "query\n"})
	p, _ := f.round()
	prompt := f.read(p.Path(p.Jobs[0].Prompt))
	for words, want := range map[string]int{"Root rule.": 1, "Database rule.": 1, "Web rule.": 0, "Write SQL": 1, "Use tokens": 0} {
		if got := strings.Count(prompt, words); got != want {
			t.Errorf("the prompt has %q %d times, want %d", words, got, want)
		}
	}
	found, err := LearningsHere(t.Context(), []string{"db"})
	if err != nil || len(found) != 1 || found[0].ID != "no-orm" {
		t.Errorf("the learnings for db are %+v, %v", found, err)
	}
}

func TestFolderInOtherUseIsRefused(t *testing.T) {
	f := newFixture(t, map[string]string{"src/.gitignore": "*.o\n", "releases/current/notes.md": "x\n"})
	for _, out := range []string{".", "src", "releases"} {
		folder, err := LocateHere(t.Context(), "", out)
		f.must(err)
		_, err = folder.Lock(t.Context())
		if !strings.Contains(fmt.Sprint(err), "is in use for something else") {
			t.Errorf("--out %s: error %v", out, err)
		}
	}
}
