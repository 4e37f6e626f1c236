package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/agent/workflow/prove"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Advance ends a feature's present stage if its rules allow, and says what comes next. file is the
// stage's artifact as the user named it, or empty for the one on record.
func (w *Workflow) Advance(ctx context.Context, feature, file string) ([]string, error) {
	c, err := w.findOne(feature)
	if err != nil {
		return nil, err
	}
	g := gate{Workflow: w, checkpoint: c}
	if file != "" {
		g.file, err = git.RepositoryPath(w.home.Repo.Root, file)
		if err != nil {
			return nil, err
		}
	}
	// A kill may have come between the end of the last stage and the archive.
	if !c.hasEnded(c.Stage()) {
		err = g.check(ctx)
		g.edits = append(g.edits, set("/stages_completed/-", c.Stage()))
	}
	if err != nil {
		return nil, fmt.Errorf("%s stays at %s: %w", c.Feature, c.stage(), err)
	}
	return w.endStage(ctx, c, g.edits, append(g.lines, fmt.Sprintf("Ended %s.", c.stage())))
}

// Skip ends a feature's present stage on a person's word.
func (w *Workflow) Skip(ctx context.Context, feature, reason string) ([]string, error) {
	if !text.IsReason(reason) {
		return nil, errors.New("--skip needs a reason")
	}
	c, err := w.findOne(feature)
	if err != nil {
		return nil, err
	}
	edits := append(skipStage(c.Stage(), reason), c.decide(fmt.Sprintf("skipped %s: %s", c.stage(), reason)))
	return w.endStage(ctx, c, edits, []string{fmt.Sprintf("Skipped %s.", c.stage())})
}

// endStage records the end of the stage at which a checkpoint was when it was judged. Judging
// takes no lock, since tests may run for minutes.
func (w *Workflow) endStage(ctx context.Context, judged *Checkpoint, edits []edit, lines []string) ([]string, error) {
	ended := judged.Stage()
	edits = append(edits, set("/current_stage", min(ended+1, lastStage)), set[*progress]("/stage_in_progress", nil), set("/branch", w.branch))
	if judged.Branch != w.branch {
		lines = append(lines, fmt.Sprintf("%s moves from the branch %s to %s.", judged.Feature, judged.Branch, w.branch))
	}
	err := update(ctx, w.home, judged.Feature, func(c *Checkpoint) error {
		if c.Stage() != ended || c.Lane != judged.Lane || len(c.Audits) != len(judged.Audits) {
			return refuse("someone else has worked on it meanwhile: %s", statusOf(w.home, c).Headline())
		}
		if err := save(w.home, c, edits...); err != nil {
			return err
		}
		if ended < lastStage {
			lines = append(lines, statusOf(w.home, c).Lines()...)
			return nil
		}
		file, err := archive(w.home, c.Feature)
		lines = append(lines, fmt.Sprintf("%s is finished. Its checkpoint is now %s.", c.Feature, file))
		return err
	})
	return lines, err
}

// gate decides whether a checkpoint's present stage may end.
type gate struct {
	*Workflow
	checkpoint *Checkpoint
	// file is the artifact, from the root.
	file string
	// isDry keeps it from running tests. owesProof then says that it would have.
	isDry, owesProof bool

	// edits and lines are what to record and to say if the stage ends.
	edits []edit
	lines []string
}

// check returns a Refusal that says what the stage lacks, if anything.
func (g *gate) check(ctx context.Context) error {
	s := g.checkpoint.stage()
	if g.file == "" && !s.isCode {
		g.file = g.checkpoint.Artifacts[s.key].value.Path
	}
	if g.file != "" || !s.isCode {
		if err := g.checkFile(s); err != nil {
			return err
		}
	}
	if s.isCode {
		return g.checkCode(ctx, s)
	}
	if s.focus == "" {
		return nil
	}
	content, err := fence.ReadFile(g.onDisk())
	if err != nil {
		return err
	}
	target := sum(content)
	return g.checkVerdict(g.file, func(a audit) bool { return a.Target == target })
}

func (g *gate) onDisk() string {
	if filepath.IsAbs(g.file) {
		return g.file
	}
	return filepath.Join(g.home.Repo.Root, g.file)
}

func (g *gate) checkFile(s stage) error {
	if g.file == "" {
		return refuse("the stage has no artifact: name its file with --artifact")
	}
	info, err := os.Stat(g.onDisk())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refuse("the artifact %s does not exist", g.file)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return refuse("the artifact %s is not a file", g.file)
	}
	data, err := os.ReadFile(g.onDisk())
	if err != nil {
		return err
	}
	if strings.TrimSpace(string(text.Decode(data))) == "" {
		return refuse("the artifact %s is empty", g.file)
	}
	key := "/artifacts/" + s.key
	g.edits = append(g.edits, set(key+"/path", g.file), set(key+"/sha256", sum(string(data))), set(key+"/exists", true))
	return nil
}

// checkVerdict goes by the latest verdict on the content that is there now.
func (g *gate) checkVerdict(subject string, isOnContent func(audit) bool) error {
	command := g.checkpoint.auditCommand(g.file)
	latest, found := g.checkpoint.latestAudit(isOnContent)
	if !found {
		return refuse("the auditor has given no verdict on %s as it is now: run `%s`", subject, command)
	}
	if !slices.Contains([]verdict.Verdict{verdict.Pass, verdict.Concerns, verdict.Waived}, latest.Verdict) {
		return refuse("the auditor's verdict on %s is %s: mend it, and run `%s`", subject, latest.Verdict, command)
	}
	g.lines = append(g.lines, fmt.Sprintf("The auditor's verdict on %s is %s.", subject, latest.Verdict))
	return nil
}

func (g *gate) checkCode(ctx context.Context, s stage) error {
	work, err := g.openWork(ctx, g.checkpoint)
	if err != nil {
		return err
	}
	defer work.close()
	if len(work.code) == 0 {
		return refuse("no code has changed since the feature began")
	}
	if err := g.checkLane(ctx, work); err != nil {
		return err
	}
	if s.number == testsStage {
		if err := g.checkHasTest(ctx, work); err != nil {
			return err
		}
	}
	if s.number == commitStage && len(work.uncommitted) > 0 {
		return refuse("not committed yet: %s", text.List(work.uncommitted, listed))
	}
	digest := digestOf(work.code)
	if err := g.checkVerdict("the change", func(a audit) bool { return a.Change == digest }); err != nil {
		return err
	}
	if s.number < testsStage {
		return nil
	}
	return g.checkProof(ctx, work)
}

func (g *gate) checkLane(ctx context.Context, work *work) error {
	c := g.checkpoint
	misfits, err := work.misfits(ctx, c.Lane)
	if err != nil || len(misfits) == 0 {
		return err
	}
	return refuse("the change does not fit the %s lane (%s): make it fit, or run `gatepost workflow start %s --lane full --why REASON`",
		c.Lane, strings.Join(misfits, "; "), proc.Word(c.Feature))
}

// checkHasTest takes a file that the user names for a test, whatever it is called.
func (g *gate) checkHasTest(ctx context.Context, work *work) error {
	if g.checkpoint.Lane == lane.Trivial || !work.config.Workflow.RequiresTests() || g.file != "" {
		return nil
	}
	hasTest, err := prove.HasTest(ctx, work.change, work.code)
	if err == nil && !hasTest {
		return refuse("the change adds or alters no test")
	}
	return err
}

// checkProof proves a fix, unless this very change has been proven or a person has skipped its tests.
func (g *gate) checkProof(ctx context.Context, work *work) error {
	c := g.checkpoint
	isDue := c.Lane == lane.StabilityFix && work.config.Workflow.RequiresTests() && !slices.Contains(c.Skipped, testsStage)
	digest := digestOf(work.code)
	g.owesProof = isDue && c.Proof.Change != digest
	if !g.owesProof || g.isDry {
		return nil
	}
	result, err := prove.Run(ctx, &check.Pass{Change: work.change, Config: work.config}, c.Proof.Command)
	if err != nil {
		return err
	}
	if !result.Proven {
		return Refusal(result.Message)
	}
	g.lines = append(g.lines, strings.Split(result.Message, "\n")...)
	g.edits = append(g.edits, set("/proof", proof{Change: digest, Command: c.Proof.Command}))
	return nil
}
