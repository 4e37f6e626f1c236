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
	// maxUnheard bounds the warnings about commands that have to wait.
	maxUnheard = 3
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
	return &run{reader: newReader(client, number, o.Key), writer: newWriter(client, number, o.DryRun), Options: o, result: result}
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
		r.out.Result = WithFailure(&verdict.Result{Head: snap.pull.Head}, earlierState, errUnchecked)
		return false, snap.damage
	}
	st, refusals := r.reckon(ctx, snap)
	p := planThreads(snap, st, refusals)
	if r.result != nil && !r.out.Stale {
		p.posts = r.planPosts(ctx, st)
	}
	view := page{state: st, key: r.Key, pullURL: snap.pull.URL}
	if r.mayNotToggle {
		view.advice = resolveAdvice
	}
	r.describe(view, snap)
	if r.out.Stale {
		return false, nil
	}
	if p = r.writable(p); !p.empty() {
		if settled, err := r.settled(ctx, snap, false); !settled {
			return true, err
		}
		if r.applyThreads(ctx, p, snap); !r.DryRun {
			return true, nil
		}
	}
	view.state = st.storable()
	return r.conclude(ctx, snap, view)
}

var errUnchecked = errors.New("the head of the pull request has not been checked yet")

func (r *run) reckon(ctx context.Context, snap *snapshot) (*state, []refusal) {
	result := r.result
	if result == nil {
		return reckon(snap, nil, r.Options, nil, r.toggled)
	}
	r.out.Stale = snap.pull.Head != result.Head
	if r.damage == nil {
		r.damage = snap.damage
	}
	if r.damage != nil {
		result = WithFailure(result, earlierState, r.damage)
	}
	return reckon(snap, result, r.Options, r.carry(ctx, result.Head), r.toggled)
}

func (r *run) planPosts(ctx context.Context, st *state) []post {
	if wanting, room := st.wantingThreads(r.MaxComments); r.patches == nil && len(wanting) > 0 && room > 0 && r.may(readDiff) {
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
	r.out.Warnings = slices.Clone(r.unheard[:min(len(r.unheard), maxUnheard)])
	if err := cmp.Or(r.threadsErr, r.toggleErr); err != nil && slices.ContainsFunc(view.Entries, func(e entry) bool { return e.Owed }) {
		r.out.Warnings = append(r.out.Warnings, "Some threads were not resolved or reopened, but their comments show their state: "+err.Error())
	}
	if r.rejection != nil {
		r.out.Warnings = append(r.out.Warnings, fmt.Sprintf("%s got no thread: %v", text.Count(len(r.rejected), "finding"), r.rejection))
	}
	if view.advice != "" && !r.out.ReadOnly {
		r.out.Warnings = append(r.out.Warnings, view.advice)
	}
	if r.out.Unchecked = r.result == nil && view.Head != snap.pull.Head; r.out.Unchecked {
		r.out.Result = WithFailure(r.out.Result, earlierState, errUnchecked)
	}
}

// conclude writes the summary and the status.
func (r *run) conclude(ctx context.Context, snap *snapshot, view page) (again bool, err error) {
	writes, err := snap.save(view.state, view.render(summaryBudget))
	if len(writes) == 0 {
		r.failures[summaryWrites] = err
	} else if !r.may(summaryWrites) || snap.summary == nil && r.created[postSummary] {
		writes = nil
	}
	status := statusOf(view.judge(nil), view.awaited(), r.Key, snap.pull.URL)
	needsStatus := !r.out.Unchecked && r.lacks(ctx, view.Head, status)
	if len(writes) == 0 && !needsStatus {
		return false, nil
	}
	if settled, err := r.settled(ctx, snap, true); !settled {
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

// settled reports, at the last moment before writing, whether what was read still holds.
func (r *run) settled(ctx context.Context, snap *snapshot, withTimeline bool) (bool, error) {
	client := r.reader.client
	if withTimeline {
		timeline, err := client.Timeline(ctx, snap.pull.Number)
		if err != nil || !slices.EqualFunc(timeline, snap.timeline, func(a, b github.Comment) bool { return a.ID == b.ID && a.Body == b.Body }) {
			return false, err
		}
	}
	pull, err := client.Pull(ctx, snap.pull.Number)
	return err == nil && pull.Head == snap.pull.Head, err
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
	r.out.Result, r.out.Counts, r.out.Summary = alone.Result, alone.Counts, alone.Summary
	r.out.Stale = r.head != "" && r.head != result.Head
	if result.Head == "" {
		r.out.StatusErr = err
	} else if status := statusOf(alone.Result, nil, r.Key, ""); !r.out.Stale && r.lacks(ctx, result.Head, status) {
		r.setStatus(ctx, result.Head, status)
	}
}
