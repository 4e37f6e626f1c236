package review

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// inspect starts the slow part of a merge, verifying the tree and reading the answers, so that
// the caller can open the change meanwhile. No job may run after it. wait returns once its git
// processes have ended. opened is the repository if the caller has just opened it, or else nil.
func (p *Plan) inspect(ctx context.Context, opened *git.Repo) (wait func()) {
	if p.verified == nil {
		p.verified = sync.OnceValue(func() error { return p.verify(ctx, opened) })
		p.combined = sync.OnceValues(func() (*answer.Review, error) { return combine(p.answers()) })
		go func() { _ = p.verified() }()
		go func() { _, _ = p.combined() }()
	}
	return func() { _ = p.verified() }
}

// Merge judges a round by its answers and the ledger. A round with every answer in is recorded,
// once; any other is INCOMPLETE at best and leaves the state as it was. rework, if not empty,
// is a person's reason to fail the round whatever was found.
func (s *Session) Merge(ctx context.Context, p *Plan, rework string) (result *verdict.Result, err error) {
	err = s.Folder.update(ctx, func(state *State) error {
		m := merge{Session: s, plan: p, state: state, rework: rework, repeat: state.Finished(p)}
		result, err = m.run(ctx)
		if err == nil && m.unfinished != nil {
			return errUnfinished
		}
		return err
	})
	if errors.Is(err, errUnfinished) {
		err = nil
	}
	return result, err
}

// errUnfinished stops update from saving the state. It never leaves Merge.
var errUnfinished = errors.New("the round is unfinished")

// merge is one call of Merge.
type merge struct {
	*Session
	plan   *Plan
	state  *State
	rework string
	// repeat is true if the round is already on record.
	repeat bool
	// unfinished is why the round cannot be recorded.
	unfinished error
}

func (m *merge) run(ctx context.Context) (*verdict.Result, error) {
	if m.repeat && m.rework == "" {
		m.rework = m.state.last().Rework
	}
	report, err := m.report(ctx)
	if err != nil {
		return nil, err
	}
	current := m.runCheck(ctx, report)
	l := m.state.Ledger()
	if m.repeat {
		// The round's findings and answers are in the ledger, and people may have ruled on them since.
		current.Findings, current.Dispositions = nil, nil
	}
	locate, err := carry(ctx, m.Pass.Change, l.Rows)
	if err != nil {
		return nil, err
	}
	l = l.Advance(current, locate)
	result := l.Judge(current)
	if m.Lane.Doubts != nil {
		result.Notes = append(result.Notes, m.Lane.Doubts(result.Findings)...)
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if m.unfinished == nil {
		m.state.setLedger(l, m.plan.Round)
		m.record(result)
	}
	return result, m.writeReports(ctx, result, l, report)
}

// report returns the answers that count, and notes why the round is unfinished if it is.
func (m *merge) report(ctx context.Context) (*answer.Review, error) {
	changed := m.plan.Digest != digest(m.Pass.Change, m.Pass.Config)
	if m.repeat {
		if changed || m.headMoved() {
			return nil, fmt.Errorf("round %d is finished and the change has moved on: run `gatepost review plan`", m.plan.Round)
		}
		report, _ := combine(m.plan.answers())
		return report, nil
	}
	m.plan.inspect(ctx, nil)
	report, pendingErr := m.plan.combined()
	err := m.plan.verified()
	if err == nil && changed {
		err = fmt.Errorf("%w: the change or the config's exclude list is not as it was planned", errVoid)
	}
	if errors.Is(err, errVoid) {
		m.unfinished = err
		return &answer.Review{}, nil
	}
	m.unfinished = pendingErr
	return report, err
}

// headMoved reports whether HEAD has moved since a resumed round was planned. The digest cannot
// tell, because a resumed change is opened at the plan's own commits.
func (m *merge) headMoved() bool {
	if !m.resumed || m.plan.Tree == nil {
		return false
	}
	return m.plan.Tree.Head != git.From(m.Pass.Change.Git).Head
}

// runCheck passes the report through the check runner, which applies the config to it.
func (m *merge) runCheck(ctx context.Context, report *answer.Review) *verdict.Result {
	return check.Run(ctx, m.Pass, []check.Check{{
		Name: Source, Format: finding.FormatReview,
		Run: func(context.Context, *check.Pass) (check.Outcome, error) {
			outcome, err := m.plan.outcome(report)
			if m.repeat {
				outcome.Notes = append(outcome.Notes, fmt.Sprintf("round %d reviewed this change; --full starts another", m.plan.Round))
			}
			if m.rework != "" {
				outcome.Floor = verdict.Fail
				outcome.Notes = append(outcome.Notes, "REWORK: "+m.rework)
			}
			return outcome, errors.Join(m.unfinished, err)
		},
	}})
}

// record notes the round and its verdict in the state, and tells how to dismiss each finding.
func (m *merge) record(result *verdict.Result) {
	if !m.repeat {
		m.state.Rounds = append(m.state.Rounds, Round{
			N: m.plan.Round, Base: result.Base, Head: result.Head, Digest: m.plan.Digest,
			ReviewedAt: time.Now().UTC().Format(time.RFC3339),
		})
	}
	round := &m.state.Rounds[len(m.state.Rounds)-1]
	round.Verdict = result.Verdict
	round.Rework = m.rework
	for i := range result.Findings {
		f := &result.Findings[i]
		f.Hint = "fix it, or: gatepost findings dismiss " + f.Fingerprint + " --why REASON"
	}
}
