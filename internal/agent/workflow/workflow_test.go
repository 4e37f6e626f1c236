package workflow

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

const cartFile = ".gatepost/state/workflow-checkpoints/cart.json"

// desk is a repository in which the feature cart is worked on.
type desk struct {
	*testenv.Repo
	t *testing.T
}

func newDesk(t *testing.T, base files) desk {
	d := desk{testenv.NewRepo(t), t}
	d.Commit(base)
	t.Chdir(d.Dir)
	return d
}

// startAt begins cart on a lane, and skips to a stage.
func startAt(t *testing.T, l lane.Lane, stage int) desk {
	d := newDesk(t, files{"a.sh": "echo 1\n"})
	_, err := d.open().Start(t.Context(), "cart", l, "new-feature")
	d.must(err)
	for range stage - firstStageOf(l) {
		_, err := d.open().Skip(t.Context(), "", "agreed with the team")
		d.must(err)
	}
	return d
}

func (d desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// open reads the workflow anew, as each command does.
func (d desk) open() *Workflow {
	repo, err := git.Open(d.t.Context(), d.Dir)
	d.must(err)
	d.t.Cleanup(repo.Close)
	w, err := Open(d.t.Context(), repo)
	d.must(err)
	return w
}

func (d desk) read(file string) string {
	data, _ := os.ReadFile(filepath.Join(d.Dir, file)) // a missing file is empty
	return string(data)
}

// audit records a verdict on a target's text, and returns what the auditor was told and the notes on its answer.
func (d desk) audit(stage, target string, v verdict.Verdict) (brief, notes string) {
	part, err := d.open().Audit(d.t.Context(), "cart", stage)
	d.must(err)
	lines, err := part.Record(d.t.Context(), target, &answer.Auditor{Verdict: v})
	d.must(err)
	return part.Brief, strings.Join(lines, "\n")
}

func (d desk) advance(file string) error {
	_, err := d.open().Advance(d.t.Context(), "", file)
	return err
}

func (d desk) next() Status {
	status, err := d.open().Next(d.t.Context(), "")
	d.must(err)
	return status
}

func wantRefusal(t *testing.T, err error, part string) {
	t.Helper()
	var refusal Refusal
	if !errors.As(err, &refusal) || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want a refusal with %q", err, part)
	}
}

func wantPart(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("missing %q in %q", part, text)
	}
}

func TestAFileNeedsAPassingVerdictOnItsPresentContent(t *testing.T) {
	d := startAt(t, lane.Full, planStage)
	wantRefusal(t, d.advance("plan.md"), "does not exist")
	d.Write(files{"plan.md": "one\n"})
	wantRefusal(t, d.advance("plan.md"), "no verdict")
	d.audit("2", "one\n", verdict.Pass)
	wantRefusal(t, d.advance("plan.md"), "no verdict")
	d.audit("4", "one\n", verdict.Pass)
	d.audit("4", "one\n", verdict.Fail)
	wantRefusal(t, d.advance("plan.md"), "is FAIL")
	d.audit("4", "two\n", verdict.Concerns)
	d.Write(files{"plan.md": "three\n"})
	wantRefusal(t, d.advance("plan.md"), "no verdict")
	d.Write(files{"plan.md": "two\n"})
	d.must(d.advance("plan.md"))
	d.Write(files{"plan.md": "four\n"})
	wantPart(t, strings.Join(d.next().Notes, "\n"), "plan.md, has changed since stage 4")
}

func TestCodeNeedsAPassingVerdictOnItsPresentContent(t *testing.T) {
	d := startAt(t, lane.Full, 5)
	wantRefusal(t, d.advance(""), "no code has changed")
	d.Write(files{"a.sh": "echo 2\n"})
	brief, _ := d.audit("5", "", verdict.Fail)
	wantPart(t, brief, "echo 2")
	wantRefusal(t, d.advance(""), "is FAIL")
	d.audit("5", "", verdict.Pass)
	d.Write(files{"untracked.sh": "echo 3\n"})
	wantRefusal(t, d.advance(""), "no verdict")
	d.audit("5-fix", "", verdict.Pass)
	d.Commit(nil)
	d.must(d.advance(""))
	wantRefusal(t, d.advance(""), "no test")
}

func TestNextSaysWhatIsMissingAndChangesNothing(t *testing.T) {
	d := startAt(t, lane.Full, 5)
	d.Write(files{"a.sh": "echo 2\n"})
	before := d.read(cartFile)
	status := d.next()
	wantPart(t, status.Missing, "gatepost auditor review cart 5")
	if status.Stage != 5 || len(status.Commands) != 2 || d.read(cartFile) != before {
		t.Errorf("%+v, or the checkpoint has changed", status)
	}
	d.audit("5", "", verdict.Pass)
	status = d.next()
	if status.Stage != 5 || status.Missing != "" || !slices.Equal(status.Commands, []string{"gatepost workflow advance"}) {
		t.Errorf("after a PASS: %+v", status)
	}
}

func TestTheTrivialLaneNarrowsTheAuditor(t *testing.T) {
	d := startAt(t, lane.Trivial, 5)
	d.Write(files{"a.sh": "echo 2\n"})
	brief, notes := d.audit("5", "", verdict.Pass)
	if !strings.Contains(brief, blockingOnly) || notes != "" {
		t.Errorf("brief %q, notes %q", brief, notes)
	}
	_, notes = d.audit("5", "", verdict.Fail)
	wantPart(t, notes, "the trivial lane looks wrong: the auditor's verdict is FAIL")
	d.Write(files{"a.sh": strings.Repeat("echo 2\n", 19)})
	brief, notes = d.audit("5", "", verdict.Pass)
	if strings.Contains(brief, blockingOnly) || d.next().Lane != lane.Trivial {
		t.Errorf("an outgrown lane narrows the question, or has been changed: %q", brief)
	}
	wantPart(t, notes, "20 changed lines")
	wantRefusal(t, d.advance(""), "does not fit the trivial lane")
}

func (d desk) review() review.Lane {
	w := d.open()
	work, err := w.openCurrent(d.t.Context())
	d.must(err)
	defer work.close()
	part, err := w.Review(d.t.Context(), check.Pass{Change: work.change, Config: work.config})
	d.must(err)
	return part
}

func TestTheTrivialLaneNarrowsAReview(t *testing.T) {
	d := startAt(t, lane.Trivial, planStage)
	d.Write(files{"a.sh": "echo 2\n"})
	part := d.review()
	if part.Narrowing != blockingOnly || len(part.Doubts(nil)) > 0 {
		t.Errorf("narrowing %q, doubts %q", part.Narrowing, part.Doubts(nil))
	}
	wantPart(t, fmt.Sprint(part.Doubts([]finding.Finding{{Kind: finding.Defect, Status: finding.Open}})), "the review found a defect")
	d.Write(files{"b.go": "package b\n"})
	part = d.review()
	wantPart(t, fmt.Sprint(part.Doubts(nil)), "new source file: b.go")
	if part.Narrowing != "" {
		t.Error("an outgrown lane narrows the review")
	}
	_, err := d.open().ChangeLane(t.Context(), "cart", lane.Full, "it grew")
	d.must(err)
	if d.review().Doubts != nil {
		t.Error("the full lane has a part in the review")
	}
}

func TestALaneChangesOnlyToAStricterOneWithAReason(t *testing.T) {
	d := startAt(t, lane.Trivial, planStage)
	d.Write(files{"plan.md": "one\n"})
	d.audit("4", "one\n", verdict.Pass)
	d.must(d.advance("plan.md"))
	_, err := d.open().Start(t.Context(), "Cart", lane.Full, "new-feature")
	wantRefusal(t, err, "on the trivial lane")
	_, err = d.open().ChangeLane(t.Context(), "cart", lane.Full, " ")
	wantPart(t, fmt.Sprint(err), "needs a reason")
	_, err = d.open().ChangeLane(t.Context(), "cart", lane.StabilityFix, "it is a bug")
	d.must(err)
	// The plan's verdict was asked for only what blocks.
	wantRefusal(t, d.advance(""), "no verdict")
	_, err = d.open().ChangeLane(t.Context(), "cart", lane.Trivial, "less work")
	wantRefusal(t, err, "only move to a stricter one")
	status, err := d.open().Pickup(t.Context(), "")
	d.must(err)
	wantPart(t, strings.Join(status.History, "\n"), "moved from the trivial lane to the stability-fix lane: it is a bug")
}

// Both have read the checkpoint before either writes, and they share nothing but the files, as two processes would.
func TestOfTwoWhoAdvanceAtOnceOneEndsTheStage(t *testing.T) {
	for _, stage := range []int{draftStage, lastStage} {
		d := startAt(t, lane.Full, stage)
		d.Write(files{"notes.md": "one\n"})
		rivals := []*Workflow{d.open(), d.open()}
		errs := make([]error, len(rivals))
		var group sync.WaitGroup
		for i, w := range rivals {
			group.Go(func() { _, errs[i] = w.Advance(t.Context(), "", "notes.md") })
		}
		group.Wait()
		if !slices.Contains(errs, nil) {
			t.Fatalf("neither ended stage %d: %v", stage, errs)
		}
		wantRefusal(t, errors.Join(errs...), "meanwhile")
		if stage == draftStage && !slices.Equal(d.open().current().Completed, []int{draftStage}) {
			t.Errorf("the checkpoint is %s", d.read(cartFile))
		}
	}
}

func TestAHandWrittenCheckpointAdvances(t *testing.T) {
	for _, artifacts := range []string{``, `"artifacts": null,`, `"artifacts": {"spec": "spec.md"},`} {
		d := newDesk(t, files{"spec.md": "one\n"})
		d.Write(files{cartFile: `{` + artifacts + `"branch": "main", "current_stage": 1, "owner": "web"}`})
		d.must(d.advance("spec.md"))
		wantPart(t, d.read(cartFile), `"owner": "web"`)
		wantPart(t, d.read(cartFile), `"path": "spec.md"`)
	}
}

func TestMigrated(t *testing.T) {
	testenv.Need(t, "sh", "cat")
	config := func(second string) string {
		return "workflow:\n  migrated:\n    - {name: cache, run: echo 1 >> steps.log}\n    - {name: reload, run: " + second + "}\n" +
			"generated:\n  - {name: types, run: cat schema.sql > types.txt, inputs: [schema.sql], outputs: [types.txt]}\n"
	}
	d := newDesk(t, files{".gatepost.yml": config("exit 3"), "schema.sql": "new\n", "types.txt": "old\n"})
	var log strings.Builder
	_, err := d.open().Migrated(t.Context(), &log)
	wantRefusal(t, err, "step 2 of 4 (reload) failed: it exited with code 3")
	if d.read("types.txt") != "old\n" {
		t.Error("the generator ran after a step had failed")
	}

	d.Commit(files{".gatepost.yml": config("echo 2 >> steps.log"), "steps.log": ""})
	_, err = d.open().Migrated(t.Context(), &log)
	d.must(err)
	if d.read("steps.log") != "1\n2\n" || d.read("types.txt") != "new\n" {
		t.Errorf("the steps wrote %q, and the generator %q", d.read("steps.log"), d.read("types.txt"))
	}
	wantPart(t, log.String(), "updated types.txt\nstep 4 of 4 (typecheck)")

	d.Git("rm", "--quiet", "schema.sql")
	_, err = d.open().Migrated(t.Context(), &log)
	wantPart(t, fmt.Sprint(err), "step 3 of 4 (generated) failed")
}

func FuzzParseCheckpoint(f *testing.F) {
	stored, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		string(stored), "\ufeff" + string(stored) + "\r\n", "", "null", "[]", `{"current_stage": 10}`, `{"schema_version": 2}`,
		`{"current_stage": 9, "stages_completed": [9], "lane": " Trivial", "audits": [1, null], "stage_in_progress": "x"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := parseCheckpoint("cart", data)
		if err != nil {
			return
		}
		stage := c.stage()
		c.history()
		c.commands()
		if c.apply(c.decide("go on")) == nil && c.stage() != stage {
			t.Errorf("a decision moved it from %s to %s", stage, c.stage())
		}
	})
}
