package workflow

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/auditor"
	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const (
	blockingOnly = "This change is on the trivial lane. Report only what must block it, and give no advice. " +
		"If it alters intent or behaviour by more than a trivial change should, report that as blocking."
	wrongLane = "the trivial lane looks wrong: %s. It stays on record until `gatepost workflow start %s --lane full --why REASON`"
)

// Audit returns the workflow's part in a call of the auditor, which is none unless the feature is in
// progress and the stage is one of the nine. A stage may have a suffix, as in 6-fix.
func (w *Workflow) Audit(ctx context.Context, feature, stageName string) (auditor.Stage, error) {
	digits, _, _ := strings.Cut(stageName, "-")
	number, _ := strconv.Atoi(digits) // 0 if it is no number
	at := slices.IndexFunc(w.all, func(c *Checkpoint) bool { return c.Feature == feature })
	if at < 0 || number < 1 || number > lastStage {
		return auditor.Stage{}, nil
	}
	call := &auditCall{Workflow: w, checkpoint: w.all[at], entry: audit{Stage: number}}
	brief := ""
	if stages[number-1].isCode {
		var err error
		brief, err = call.showChange(ctx)
		if err != nil {
			return auditor.Stage{}, err
		}
	}
	if call.checkpoint.Lane == lane.Trivial && len(call.misfits) == 0 {
		brief += blockingOnly + "\n\n"
		call.entry.Narrowed = true
	}
	return auditor.Stage{Brief: brief, Record: call.record}, nil
}

// auditCall is one question to the auditor about a feature in progress.
type auditCall struct {
	*Workflow
	checkpoint *Checkpoint
	entry      audit
	// base and misfits are those of the change, if it is shown.
	base    *string
	misfits []string
}

// showChange returns the feature's change for a prompt, and notes what it was.
func (a *auditCall) showChange(ctx context.Context) (string, error) {
	work, err := a.openWork(ctx, a.checkpoint)
	if err != nil {
		return "", err
	}
	defer work.close()
	a.entry.Change = digestOf(work.code)
	a.base = &work.change.Base.Commit
	a.misfits, err = work.misfits(ctx, a.checkpoint.Lane)
	if err != nil {
		return "", err
	}
	diff, err := diffOf(ctx, work.change, work.code)
	return fence.Notice + "\n\n" + fence.Wrap(fence.Diff, "the feature's change", diff) + "\n", err
}

// diffOf shows each file's edits. Lock files and binary files are only named.
func diffOf(ctx context.Context, c *change.Change, files []change.File) (string, error) {
	var oldPaths, newPaths []string
	for _, f := range files {
		if f.Old.Path != "" && !project.IsGeneratedLock(f.Old.Path) {
			oldPaths = append(oldPaths, f.Old.Path)
		}
		if f.New.Path != "" && !project.IsGeneratedLock(f.New.Path) {
			newPaths = append(newPaths, f.New.Path)
		}
	}
	before, err := c.Base.ReadLines(ctx, oldPaths)
	if err != nil {
		return "", err
	}
	after, err := c.Head.ReadLines(ctx, newPaths)
	if err != nil {
		return "", err
	}
	var diff strings.Builder
	for _, f := range files {
		fmt.Fprintf(&diff, "=== %s\n", text.Printable(pathOf(f)))
		if f.New.Path == "" {
			diff.WriteString("deleted\n")
		} else if f.Old.Path != "" && f.Old.Path != f.New.Path {
			fmt.Fprintf(&diff, "was %s\n", text.Printable(f.Old.Path))
		}
		diff.WriteString(review.Diff(before[f.Old.Path], after[f.New.Path]))
		if diff.Len() > change.MaxFileSize {
			return "", fmt.Errorf("the feature's change is over %d MiB, which is too much to show the auditor", change.MaxFileSize>>20)
		}
	}
	return diff.String(), nil
}

func (a *auditCall) record(ctx context.Context, target string, report *answer.Auditor) (notes []string, err error) {
	a.entry.Verdict = report.Verdict
	a.entry.Risk = report.RiskScore
	a.entry.At = now()
	if target != "" {
		a.entry.Target = sum(target)
	}
	err = update(ctx, a.home, a.checkpoint.Feature, func(c *Checkpoint) error {
		edits := []edit{set("/audits/-", a.entry)}
		// Another tool's checkpoint gets its base now, or the change would vanish when it is committed.
		if c.Base == nil && a.base != nil {
			edits = append(edits, set("/base_commit", a.base))
		}
		return save(a.home, c, edits...)
	})
	doubts := a.misfits
	if report.Verdict != verdict.Pass {
		doubts = append(doubts, "the auditor's verdict is "+string(report.Verdict))
	}
	return a.checkpoint.doubtLane(doubts), err
}

// doubtLane says that the trivial lane looks wrong, if that is the lane and there is cause.
func (c *Checkpoint) doubtLane(causes []string) []string {
	if c == nil || c.Lane != lane.Trivial || len(causes) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(wrongLane, strings.Join(causes, "; "), c.Feature)}
}

// Review returns the lane's part in a review of a change. That is none unless this branch's one
// feature is on the trivial lane, and a change that has outgrown the lane is reviewed in full.
func (w *Workflow) Review(ctx context.Context, pass check.Pass) (review.Lane, error) {
	c := w.current()
	isStricter := func(other *Checkpoint) bool { return other.Lane != lane.Trivial }
	if c == nil || slices.ContainsFunc(onBranch(w.all, w.branch), isStricter) {
		return review.Lane{}, nil
	}
	assessment, _, err := w.Assess(ctx, pass.Change, pass.Config)
	if err != nil {
		return review.Lane{}, err
	}
	misfits := assessment.Misfits(lane.Trivial)
	part := review.Lane{Doubts: func(found []finding.Finding) []string {
		isDefect := func(f finding.Finding) bool { return f.Kind == finding.Defect && f.Status == finding.Open }
		if slices.ContainsFunc(found, isDefect) {
			return c.doubtLane(append(slices.Clone(misfits), "the review found a defect"))
		}
		return c.doubtLane(misfits)
	}}
	if len(misfits) == 0 {
		part.Narrowing = blockingOnly
	}
	return part, nil
}
