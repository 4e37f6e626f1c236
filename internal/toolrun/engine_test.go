package toolrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// staged returns a repository in which a.txt goes from one text to another.
func staged(t *testing.T, base, head string) *testenv.Repo {
	t.Setenv("GATEPOST_CACHE", t.TempDir())
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"a.txt": base, ".gitignore": "*.ts\n"})
	r.Stage(map[string]string{"a.txt": head})
	return r
}

func passFor(t *testing.T, r *testenv.Repo) check.Pass {
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return check.Pass{Change: c, Config: config.Default()}
}

// runJobs runs each job as a check of its own.
func runJobs(t *testing.T, pass check.Pass, jobs ...Job) *verdict.Result {
	var checks []check.Check
	for _, job := range jobs {
		plan := func(context.Context, *View) ([]Job, error) { return []Job{job}, nil }
		checks = append(checks, check.Check{Name: job.Name, Run: func(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
			return Check(ctx, pass, plan, "idle")
		}})
	}
	return check.Run(t.Context(), pass, checks)
}

// lint reports each word of a.txt that starts with "bad".
func lint(_ context.Context, c *Checkout) (report Report, err error) {
	data, err := os.ReadFile(c.Path("a.txt"))
	for word := range strings.FieldsSeq(string(data)) {
		if strings.HasPrefix(word, "bad") {
			report.Findings = append(report.Findings, finding.Finding{File: "a.txt", Rule: word, Title: word})
		}
	}
	return report, err
}

func wantFindings(t *testing.T, result *verdict.Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		got = append(got, f.Title)
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\nchecks: %+v", diff, result.Checks)
	}
}

func TestOnlyTheHeadsOwnFindingsCount(t *testing.T) {
	r := staged(t, "bad1", "bad1 bad2")
	r.Write(map[string]string{"a.txt": "bad3"})
	wantFindings(t, runJobs(t, passFor(t, r), Job{Name: "lint", Run: lint}), "bad2")
}

func TestRegeneratedCodeKeepsTheBaseFromBeingSubtracted(t *testing.T) {
	r := staged(t, "", "")
	r.Stage(map[string]string{"api.proto": "edited", "api.ts": "generated"})
	job := Job{Name: "tsc", Compiles: func(string) bool { return true }, Run: func(context.Context, *Checkout) (Report, error) {
		return Report{Findings: []finding.Finding{{File: "use.ts", Title: "on both sides"}}}, nil
	}}
	wantFindings(t, runJobs(t, passFor(t, r), job), "on both sides")
}

func TestAGapIsIncompleteOnlyIfItsCauseIsOld(t *testing.T) {
	job := Job{Name: "lint", Run: func(ctx context.Context, c *Checkout) (Report, error) {
		report, err := lint(ctx, c)
		report.Gaps = GapOf("it stopped early", report.Findings)
		return report, err
	}}
	for base, want := range map[string]string{"bad1": "lint: it stopped early", "fine": ""} {
		result := runJobs(t, passFor(t, staged(t, base, "bad1 more")), job)
		if got := result.Checks[0].Reason; got != want {
			t.Errorf("base %q: got %q, want %q", base, got, want)
		}
	}
}

func TestOnlyAHarmlessJobRunsInTheWorkingTree(t *testing.T) {
	r := staged(t, "", "fine")
	inPlace := func(job Job) (was bool) {
		job.Run = func(_ context.Context, c *Checkout) (Report, error) {
			was = c.InPlace()
			return Report{}, nil
		}
		runJobs(t, passFor(t, r), job)
		return was
	}
	if !inPlace(Job{Name: "own"}) || inPlace(Job{Name: "users", Untrusted: true}) || inPlace(Job{Name: "writer", Writes: true}) {
		t.Error("on a clean tree a job ran in the wrong place")
	}
	r.Write(map[string]string{"untracked": ""})
	if inPlace(Job{Name: "own"}) {
		t.Error("a job saw an untracked file")
	}
}

// meeting lets its first n callers go on only when all of them have come.
func meeting(n int32) func() {
	var arrived atomic.Int32
	all := make(chan struct{})
	return func() {
		if arrived.Add(1) == n {
			close(all)
		}
		<-all
	}
}

// withHead gives work the head of the change, in a session of its own.
func withHead(t *testing.T, pass check.Pass, work func(head *View)) {
	head, done := Open(t.Context(), &pass)
	defer done()
	work(head)
}

func TestStepsShareOneUpdateOfTheMirror(t *testing.T) {
	pass := passFor(t, staged(t, "", "fine"))
	var updates, runs atomic.Int32
	pass.Progress = func(activity string) {
		if activity == "updating the mirror" {
			updates.Add(1)
		}
	}
	const steps = 20
	meet := meeting(steps)
	var checks []check.Check
	for i := range steps {
		checks = append(checks, check.Check{Name: fmt.Sprint("c", i), Run: func(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
			head, done := Open(ctx, pass)
			defer done()
			return check.Outcome{}, head.InMirror(ctx, Step{Name: fmt.Sprint(i), Parallel: true}, func(context.Context, *Checkout) error {
				runs.Add(1)
				meet()
				return nil
			})
		}})
	}
	check.Run(t.Context(), pass, checks)
	if updates.Load() != 1 || runs.Load() != steps {
		t.Errorf("%d updates and %d runs", updates.Load(), runs.Load())
	}
}

func TestOneToolsRewriteChangesNothingForAnother(t *testing.T) {
	r := staged(t, "", "bad1")
	var readings []string
	runBoth := func(meet func()) {
		readings = nil
		withHead(t, passFor(t, r), func(head *View) {
			var both sync.WaitGroup
			both.Go(func() {
				_ = head.InMirror(t.Context(), Step{Name: "fixer", Parallel: true}, func(_ context.Context, c *Checkout) error {
					defer meet()
					return os.WriteFile(c.Path("a.txt"), []byte("good"), 0o666)
				})
			})
			both.Go(func() {
				_ = head.InMirror(t.Context(), Step{Name: "reader", Parallel: true}, func(_ context.Context, c *Checkout) error {
					meet()
					data, err := os.ReadFile(c.Path("a.txt"))
					readings = append(readings, string(data))
					return err
				})
			})
			both.Wait()
		})
	}
	runBoth(meeting(2))
	if diff := cmp.Diff([]string{"good", "bad1"}, readings); diff != "" {
		t.Errorf("the reader must go again: %s", diff)
	}
	runBoth(func() {})
	if diff := cmp.Diff([]string{"bad1"}, readings); diff != "" {
		t.Errorf("the next run must keep the fixer apart: %s", diff)
	}
}

func TestAStepReadsBackWhatItChangedOnAnOverlay(t *testing.T) {
	r := staged(t, "old", "new")
	r.Stage(map[string]string{"a_test.txt": "test"})
	withHead(t, passFor(t, r), func(head *View) {
		test, _ := head.Snapshot.Lookup(t.Context(), "a_test.txt")
		step := Step{Name: "generate", Overlay: []change.Entry{test, {Path: ".gitignore"}}}
		err := head.Base().InMirror(t.Context(), step, func(ctx context.Context, c *Checkout) error {
			out, err := c.Shell(ctx, ".", `test ! -e .gitignore && cat "$@" | tee made.txt`, "a.txt", "a_test.txt")
			changed, changedErr := c.Changed(ctx)
			if string(out.Stdout) != "oldtest" || !slices.Equal(changed, []string{"made.txt"}) {
				t.Errorf("printed %q and changed %v", out.Stdout, changed)
			}
			return errors.Join(err, changedErr)
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestResultsAreCachedUnderAllTheirInputs(t *testing.T) {
	r := staged(t, "", "fine")
	version := "1"
	runs := 0
	job := Job{
		Name: "lint", Untrusted: true, UsesGit: true,
		CacheKey: func(context.Context) ([]string, error) { return []string{version}, nil },
		Run: func(context.Context, *Checkout) (Report, error) {
			runs++
			return Report{}, nil
		},
	}
	for _, step := range []struct {
		what string
		do   func()
	}{
		{"nothing yet", func() {}},
		{"the version", func() { version = "2" }},
		{"the snapshot", func() { r.Stage(map[string]string{"b.txt": ""}) }},
		{"an ignored file", func() { r.Write(map[string]string{"gen.ts": ""}) }},
		{"line endings", func() { r.Git("config", "core.autocrlf", "true") }},
		{"the base", func() { r.Git("commit", "--message=part", "b.txt") }},
	} {
		step.do()
		runs = 0
		runJobs(t, passFor(t, r), job)
		runJobs(t, passFor(t, r), job)
		if runs != 1 {
			t.Errorf("after a change of %s it ran %d times in two runs", step.what, runs)
		}
	}
}

func TestAStepThatOutlastsItsTimeoutFails(t *testing.T) {
	job := Job{Name: "slow", Timeout: time.Millisecond, Run: func(ctx context.Context, c *Checkout) (Report, error) {
		_, err := c.Run(ctx, ".", nil, "sleep", "600")
		return Report{}, err
	}}
	result := runJobs(t, passFor(t, staged(t, "", "fine")), job)
	if reason := result.Checks[0].Reason; !strings.Contains(reason, "timed out after 1ms") {
		t.Error(reason)
	}
}

func TestThePoolHasRoomByCores(t *testing.T) {
	for cores, want := range map[int64][2]int{1: {1, 1}, 2: {2, 2}, 16: {16, 4}} {
		fit := func(p *pool, size int64) (n int) {
			for p.room.TryAcquire(size) {
				n++
			}
			p.room.Release(size * int64(n))
			return n
		}
		p := poolFor(cores)
		got := [2]int{fit(p, p.small), fit(p, p.large)}
		if got != want {
			t.Errorf("%d cores: room for %v small and large, want %v", cores, got, want)
		}
	}
}

func TestExcerptKeepsBothEnds(t *testing.T) {
	var output strings.Builder
	for i := range 100 {
		fmt.Fprintf(&output, "%d\r\n\n", i)
	}
	const want = "0 1 2 3 4 5 6 7 8 9 (80 more lines) 90 91 92 93 94 95 96 97 98 99"
	if got := strings.Join(excerpt([]byte(output.String())), " "); got != want {
		t.Error(got)
	}
}

func TestAnEditDuringARunInPlaceSendsItToTheMirror(t *testing.T) {
	r := staged(t, "", "bad1")
	job := Job{Name: "lint", Run: func(ctx context.Context, c *Checkout) (Report, error) {
		r.Write(map[string]string{"a.txt": "mended meanwhile"})
		return lint(ctx, c)
	}}
	wantFindings(t, runJobs(t, passFor(t, r), job), "bad1")
}
