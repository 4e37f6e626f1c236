package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const (
	maxPasses = 10
	// maxPostponed bounds the warnings about commands that have to wait.
	maxPostponed = 3
)

const resolveAdvice = "Gatepost could not resolve or reopen some threads, which needs the permission `contents: write`. " +
	"Their comments show their state."

// run is one attempt to bring a pull request up to date.
type run struct {
	*reader
	*writer
	Options
	result *verdict.Result // nil when only commands are honoured
	// damage outlasts its repair: the result was made without knowing the earlier state.
	damage error
}

func newRun(client *github.Client, number int, result *verdict.Result, o Options) *run {
	r := &run{reader: newReader(client, number, o.Key), writer: newWriter(client, number, o.DryRun), Options: o, result: result}
	if result != nil {
		r.checked = result.Head
	}
	return r
}

func (r *run) converge(ctx context.Context) Outcome {
	for range maxPasses {
		again, err := r.pass(ctx)
		if err != nil {
			r.giveUp(ctx, err)
		}
		if err != nil || !again {
			return r.outcome()
		}
	}
	r.out.Err = errors.New("the pull request kept changing while it was being updated")
	return r.outcome()
}

// pass reads the pull request and makes the next writes. It reports whether to read again.
func (r *run) pass(ctx context.Context) (again bool, err error) {
	snap, err := r.read(ctx)
	if err != nil {
		return false, err
	}
	if r.result == nil && (snap.stored == nil || snap.damage != nil) {
		r.out.Unchecked = snap.damage == nil
		r.out.Result = WithFailure(&verdict.Result{Head: snap.Pull.Head}, earlierState, errUnchecked)
		return false, snap.damage
	}
	st, refusals := r.reconcile(ctx, snap)
	p := planThreads(snap, st, refusals)
	if r.result != nil && !r.out.Stale {
		p.posts = r.planPosts(ctx, st)
	}
	view := page{state: st, key: r.Key, pullURL: snap.Pull.URL}
	if r.mayNotToggle {
		view.advice = resolveAdvice
	}
	r.describe(view, snap)
	if r.out.Stale {
		return false, nil
	}
	p = r.writable(p)
	if !p.empty() {
		current, err := r.stillCurrent(ctx, snap)
		if !current {
			return true, err
		}
		r.applyThreads(ctx, p, snap)
		if !r.DryRun {
			return true, nil
		}
	}
	view.state = st.storable()
	return r.conclude(ctx, snap, view)
}

var errUnchecked = errors.New("the head of the pull request has not been checked yet")

func (r *run) reconcile(ctx context.Context, snap *snapshot) (*state, []refusal) {
	result := r.result
	if result == nil {
		return reconcile(snap, nil, r.Options, nil, r.toggled)
	}
	r.out.Stale = snap.Pull.Head != result.Head
	if r.damage == nil {
		r.damage = snap.damage
	}
	if r.damage != nil {
		result = WithFailure(result, earlierState, r.damage)
	}
	return reconcile(snap, result, r.Options, r.carry(ctx, result.Head), r.toggled)
}

func (r *run) planPosts(ctx context.Context, st *state) []post {
	needsDiff := r.patches == nil && st.openThreads() < r.MaxComments && len(st.wantingThreads()) > 0
	if needsDiff && r.may(readDiff) {
		r.tries[readDiff]++
		r.failures[readDiff] = r.readPatches(ctx)
	}
	if r.patches == nil {
		return nil
	}
	return planPosts(st, r.Options, r.patches, r.rejected)
}

// describe fills in the outcome as it stands, in case this pass is the last.
func (r *run) describe(view page, snap *snapshot) {
	r.out.show(view, r.result)
	r.out.Warnings = slices.Clone(r.postponed[:min(len(r.postponed), maxPostponed)])
	togglesLeft := slices.ContainsFunc(view.Entries, func(e entry) bool { return e.NeedsToggle })
	err := cmp.Or(r.threadsErr, r.toggleErr)
	if err != nil && togglesLeft {
		r.out.Warnings = append(r.out.Warnings, "Some threads were not resolved or reopened, but their comments show their state: "+err.Error())
	}
	if r.rejection != nil {
		r.out.Warnings = append(r.out.Warnings, fmt.Sprintf("%s got no thread: %v", text.Count(len(r.rejected), "finding"), r.rejection))
	}
	if view.advice != "" && !r.out.ReadOnly {
		r.out.Warnings = append(r.out.Warnings, view.advice)
	}
	r.out.Unchecked = r.result == nil && view.Head != snap.Pull.Head
	if r.out.Unchecked {
		r.out.Result = WithFailure(r.out.Result, earlierState, errUnchecked)
	}
}

// conclude writes the summary and the status.
func (r *run) conclude(ctx context.Context, snap *snapshot, view page) (again bool, err error) {
	writes, err := snap.save(view.state, view.render(summaryBudget))
	readLags := snap.summary == nil && r.created[postSummary]
	if len(writes) == 0 {
		r.failures[summaryWrites] = err
	} else if readLags || !r.may(summaryWrites) {
		writes = nil
	}
	status := statusOf(view.judge(nil), view.awaited(), r.Key, snap.Pull.URL)
	needsStatus := !r.out.Unchecked && r.headLacks(ctx, snap, status)
	if len(writes) == 0 && !needsStatus {
		return false, nil
	}
	current, err := r.stillCurrent(ctx, snap)
	if !current {
		return true, err
	}
	if len(writes) > 0 {
		r.applySummary(ctx, writes)
	}
	if needsStatus {
		r.setStatus(ctx, view.Head, status)
	}
	return !r.DryRun, nil
}

// giveUp ends a run whose read failed. If none succeeded, earlier findings may be open unseen.
func (r *run) giveUp(ctx context.Context, err error) {
	r.out.Err = err
	if r.out.Result != nil && r.out.Summary != "" {
		if !r.statusInPlace && r.out.StatusErr == nil {
			r.out.StatusErr = err
		}
		return
	}
	result := r.result
	if result == nil {
		result = &verdict.Result{Head: r.head}
	}
	alone := Alone(WithFailure(result, earlierState, err), r.Options)
	r.out.Result = alone.Result
	r.out.Counts = alone.Counts
	r.out.Summary = alone.Summary
	r.out.Stale = r.head != "" && r.head != result.Head
	if result.Head == "" {
		r.out.StatusErr = err
		return
	}
	status := statusOf(alone.Result, nil, r.Key, "")
	if !r.out.Stale && r.lacks(ctx, result.Head, status) {
		r.setStatus(ctx, result.Head, status)
	}
}
