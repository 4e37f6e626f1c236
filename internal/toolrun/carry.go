package toolrun

import (
	"context"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
)

// A result that a change cannot alter is carried over from the base to the head. It is then in the cache
// for the next change, whose base this head is.

// carryOverSpared carries over the results of the spared jobs, and returns the other jobs.
func (v *View) carryOverSpared(ctx context.Context, jobs []Job) (left []Job) {
	for _, job := range jobs {
		if !job.Spared {
			left = append(left, job)
			continue
		}
		t := &task{Job: job}
		report, isKnown := v.recallAtBase(ctx, job)
		if isKnown && v.setKeys(ctx, t) == nil {
			t.Report = report
			v.rememberReport(t)
			v.markOwnPackages(ctx, t)
		}
	}
	return left
}

// carryOverUnread answers a task of the head with the base's result, if the change only edits files that the
// tool did not read then.
func (v *View) carryOverUnread(ctx context.Context, t *task) bool {
	if !v.IsHead() || t.MattersIfRead == nil {
		return false
	}
	report, isKnown := v.recallAtBase(ctx, t.Job)
	if !isKnown || len(report.Read) == 0 {
		return false
	}
	isInput := func(e change.Entry) bool {
		return e.Path != "" && (t.Inputs == nil || !e.Mode.IsFile() || t.Inputs(e.Path))
	}
	for _, f := range v.Change.Files {
		// A file that comes or goes may alter where an import leads.
		isEdit := f.Old.Path == f.New.Path && f.Old.Mode.IsFile() && f.New.Mode.IsFile()
		_, wasRead := slices.BinarySearch(report.Read, strings.ToLower(f.Old.Path))
		isHarmless := isEdit && t.MattersIfRead(f.Old.Path) && !wasRead
		if !isHarmless && (isInput(f.Old) || isInput(f.New)) {
			return false
		}
	}
	t.Report = report
	v.rememberReport(t)
	return true
}

func (v *View) recallAtBase(ctx context.Context, job Job) (Report, bool) {
	t := &task{Job: job}
	isKnown := v.Base().setKeys(ctx, t) == nil && v.recallReport(t)
	return t.Report, isKnown
}
