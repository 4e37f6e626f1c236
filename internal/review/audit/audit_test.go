package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// fixture is a project with one commit, an open audit and a clock that the test sets.
type fixture struct {
	*Project
	t        *testing.T
	repo     *testenv.Repo
	worktree string
	clock    time.Time
}

func openAudit(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, repo: testenv.NewRepo(t), clock: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.repo.Commit(map[string]string{"db.js": "query()\n", "a.js": "", "b.js": "", "c.js": ""})
	p, err := Find(t.Context(), f.repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Release)
	p.Now = func() time.Time { return f.clock }
	opened, err := p.Open(t.Context(), filepath.Join(t.TempDir(), "tree"))
	if err != nil {
		t.Fatal(err)
	}
	f.Project = p
	f.worktree = opened.Worktree
	return f
}

func fault(file, severity, summary string) string {
	return fmt.Sprintf(`{"file_path":%q,"severity":%q,"summary":%q,"confidence":0.5,`+
		`"failure_scenario":{"inputs":"in","expected":"good","actual":"bad"}}`, file, severity, summary)
}

func (f *fixture) tryReport(axis string, faults ...string) (*Recorded, error) {
	return f.Record(f.t.Context(), axis, func() ([]byte, error) {
		return []byte("[" + strings.Join(faults, ",") + "]"), nil
	})
}

// report records faults, and returns the fingerprints of those that were raised.
func (f *fixture) report(axis string, faults ...string) []string {
	f.t.Helper()
	recorded, err := f.tryReport(axis, faults...)
	if err != nil {
		f.t.Fatal(err)
	}
	return recorded.Appended
}

func (f *fixture) decide(d Decision) {
	f.t.Helper()
	if _, err := f.Decide(f.t.Context(), d); err != nil {
		f.t.Fatal(err)
	}
}

func expectRefusal(t *testing.T, err error, want evidence.Code) {
	t.Helper()
	refusal, ok := errors.AsType[*evidence.Refusal](err)
	if !ok || refusal.Code != want {
		t.Errorf("error %v, want %s", err, want)
	}
}

func TestFindingGoesFromRaisedToFixedAndComesBack(t *testing.T) {
	f := openAudit(t)
	injection := fault("db.js", "S2-major", "Input reaches the query")
	id := f.report("security", injection)[0]
	if again := f.report("security", injection); len(again) != 0 {
		t.Errorf("a known finding was raised again: %v", again)
	}
	f.decide(Decision{Fingerprint: id[:6], Verb: "Accept"})
	epic, err := f.Cut(t.Context(), "E1", "Harden")
	if err != nil {
		t.Fatal(err)
	}
	wantMilestone := "## Harden\n\n- id: `E1`\n- status: planned\n- goal: fix 1 accepted finding from the audit (1 S2-major)\n"
	if epic.Milestone != wantMilestone || !strings.Contains(epic.Spec, "**Must happen:** good") {
		t.Errorf("epic:\n%s", epic)
	}
	_, err = f.Cut(t.Context(), "E2", "More")
	expectRefusal(t, err, nothingAccepted)
	if _, err := f.Resolve(t.Context(), "E1"); err != nil {
		t.Fatal(err)
	}
	expect(t, f.Project, id+" fixed E1")
	f.report("security", injection)
	expect(t, f.Project, id+" raised")
}

func TestDeclineHoldsForNinetyDaysUnlessWorse(t *testing.T) {
	f := openAudit(t)
	id := f.report("security", fault("db.js", "S3-minor", "Slow hash"))[0]
	for _, test := range []struct {
		days     int
		severity string
		raised   int
	}{{90, "S3-minor", 0}, {1, "S4-nit", 0}, {91, "S3-minor", 1}, {1, "S2-major", 1}} {
		f.decide(Decision{Fingerprint: id, Verb: "decline"})
		f.clock = f.clock.AddDate(0, 0, test.days)
		raised := f.report("security", fault("db.js", test.severity, "Slow hash"))
		if len(raised) != test.raised {
			t.Errorf("%+v: raised %v", test, raised)
		}
	}
}

func TestConsolidateRanksFilesAndSuggestsMerges(t *testing.T) {
	f := openAudit(t)
	security := f.report("security",
		fault("a.js", "S3-minor", "Logs a token"),
		fault("b.js", "S3-minor", "The cache grows without bound"),
		fault("c.js", "S1-stop-the-line", "Deletes the backups"))
	performance := f.report("performance", fault("b.js", "S4-nit", "Cache grows without any bound"))
	c, err := f.Consolidate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, cluster := range c.Clusters {
		files = append(files, cluster.File)
	}
	if diff := cmp.Diff([]string{"c.js", "b.js", "a.js"}, files); diff != "" {
		t.Fatal(diff)
	}
	if diff := cmp.Diff([]Merge{{Fingerprint: performance[0], SameAs: security[1]}}, c.Clusters[1].Merges); diff != "" {
		t.Error(diff)
	}
	f.decide(Decision{Fingerprint: performance[0], Verb: "merge", SameAs: security[1]})
	_, err = f.Decide(t.Context(), Decision{Fingerprint: security[1], Verb: "merge", SameAs: performance[0]})
	expectRefusal(t, err, mergeIntoSelf)
}

func TestChangedWorktreeIsRefusedUntilForced(t *testing.T) {
	f := openAudit(t)
	_, err := f.Open(t.Context(), filepath.Join(t.TempDir(), "second"))
	expectRefusal(t, err, alreadyOpen)
	f.repo.At(f.worktree).Write(map[string]string{"db.js": "edited\n"})
	_, err = f.tryReport("security", fault("db.js", "S2-major", "Anything"))
	expectRefusal(t, err, worktreeMoved)
	expect(t, f.Project)
	_, err = f.Close(t.Context(), false)
	expectRefusal(t, err, worktreeMoved)

	closed, err := f.Close(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	if !closed.Verified || closed.Unchanged || len(closed.Drift) != 1 || closed.Drift[0].Path != "db.js" {
		t.Errorf("closed: %+v", closed)
	}
	if _, err := os.Stat(f.worktree); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the worktree is still there: %v", err)
	}
}

func TestRunAsksAgainOnlyForWhatFailed(t *testing.T) {
	f := openAudit(t)
	standIn := f.repo.At(t.TempDir())
	if err := testenv.LinkReviewers(standIn.Dir); err != nil {
		t.Fatal(err)
	}
	t.Setenv("STANDIN", standIn.Dir)
	standIn.Write(map[string]string{"auditor.answer": "[" + fault("db.js", "S2-major", "Unbounded query") + "]"})
	command := filepath.Join(standIn.Dir, "reviewer") + " {prompt} {output}"
	run := func(command string) (statuses []string, err error) {
		ran, err := f.Run(t.Context(), &modelcli.Runner{Reviewer: modelcli.Reviewer{Command: command}})
		if ran == nil {
			t.Fatal(err)
		}
		for _, axis := range ran.Axes {
			statuses = append(statuses, fmt.Sprint(axis.Status, len(axis.Appended)))
		}
		return statuses, err
	}

	got, err := run("test {job} != security && " + command)
	if fmt.Sprint(got) != "[recorded1 recorded1 recorded1 failed0]" || !strings.HasPrefix(fmt.Sprint(err), "no valid answer for security:") {
		t.Errorf("first run: %v, %v", got, err)
	}
	got, err = run(command)
	if fmt.Sprint(got) != "[earlier0 earlier0 earlier0 recorded1]" || err != nil {
		t.Errorf("second run: %v, %v", got, err)
	}
}

func TestWalkStoresEachAnswer(t *testing.T) {
	f := openAudit(t)
	ids := f.report("security", fault("a.js", "S2-major", "One"), fault("b.js", "S2-major", "Two"), fault("c.js", "S2-major", "Three"))
	// An unknown word and a refused merge are asked again, and the end of the input quits.
	answers := "what\nmerge\nA soon\nm " + ids[0] + "\n"
	if err := f.Walk(t.Context(), terminal.Streams{In: strings.NewReader(answers), Out: io.Discard}); err != nil {
		t.Fatal(err)
	}
	expect(t, f.Project, ids[0]+" accepted soon", ids[1]+" merged "+ids[0], ids[2]+" raised")
}

func TestRefusalExitsOneAndWritesNothing(t *testing.T) {
	repo := testenv.NewRepo(t)
	var out, warnings bytes.Buffer
	in := Invocation{Dir: repo.Dir, JSON: true, Streams: terminal.Streams{Out: &out, Err: &warnings}}
	err := Invoke(t.Context(), in, func(p *Project) (*Resolved, error) { return p.Resolve(t.Context(), "E1") })
	if !errors.Is(err, terminal.Exit(1)) {
		t.Errorf("error %v, want exit code 1", err)
	}
	if !strings.Contains(out.String(), `"code": "audit.unknown-epic"`) || !strings.HasPrefix(warnings.String(), "gatepost: audit.unknown-epic: ") {
		t.Errorf("printed %s and %s", &out, &warnings)
	}
	if _, err := os.Stat(filepath.Join(repo.Dir, ".gatepost")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the refusal made a state folder: %v", err)
	}
}
