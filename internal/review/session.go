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

// Session is a review whose state lies in its folder. The caller holds the folder's Lock.
type Session struct {
	Folder Folder
	Pass   check.Pass
	// Resumed is true if the change was opened from a stored plan, and not from what the user asked for now.
	Resumed bool
}

// Plan returns the round to work on. If the last round finished on this very change, it returns
// that round and true, unless full asks for another.
func (s *Session) Plan(ctx context.Context, full bool) (p *Plan, finished bool, err error) {
	state, err := s.Folder.State()
	if err != nil {
		return nil, false, err
	}
	c, last := s.Pass.Change, state.last()
	if now := digest(c, s.Pass.Config); last.Digest == now && !full {
		switch p, err = s.Folder.latestPlan(); {
		case err != nil:
			return nil, false, err
		case p != nil && p.Digest == now:
			if p.Round <= last.N {
				return p, true, nil
			}
		// Only its plan tells what a round had to leave out.
		case lastReport(state.Ledger()).Status != verdict.Failed:
			return &Plan{Round: last.N, Digest: now, folder: s.Folder}, true, nil
		}
	}
	r := Request{
		Folder: s.Folder, Change: c, Config: s.Pass.Config, Guidance: OnDisk(c.Root), Ledger: state.Ledger(), Round: last.N + 1,
		// On the same head, only the settings can have changed, and they may select other files.
		Full: full || last.Digest != "" && last.Head == c.Head.Commit,
	}
	p, err = r.Plan(ctx)
	return p, false, err
}

// Finished reports whether the plan's round has been merged.
func (s *State) Finished(p *Plan) bool { return p.Round <= s.last().N }

// Inspect starts the slow part of a merge, verifying the tree and reading the answers, so that
// the caller can open the change meanwhile. No job may run after it. wait returns once its git
// processes have ended. opened is the repository if the caller has just opened it, or else nil.
func (p *Plan) Inspect(ctx context.Context, opened *git.Repo) (wait func()) {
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
	seen := m.check(ctx, report)
	l := m.state.Ledger()
	if m.repeat {
		// The round's findings and answers are in the ledger, and people may have ruled on them since.
		seen.Findings, seen.Dispositions = nil, nil
	}
	follow, err := carry(ctx, m.Pass.Change, l.Rows)
	if err != nil {
		return nil, err
	}
	l = l.Advance(seen, follow)
	result := l.Judge(seen)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if m.unfinished == nil {
		m.state.keep(l, m.plan.Round)
		m.record(result)
	}
	return result, m.writeReports(ctx, result, l, report)
}

// report returns the answers that count, and notes why the round is unfinished if it is.
func (m *merge) report(ctx context.Context) (*answer.Review, error) {
	moved := m.plan.Digest != digest(m.Pass.Change, m.Pass.Config)
	if m.repeat && (moved || m.plan.Tree != nil && m.Resumed && m.plan.Tree.Head != git.From(m.Pass.Change.Git).Head) {
		return nil, fmt.Errorf("round %d is finished and the change has moved on: run `gatepost review plan`", m.plan.Round)
	} else if m.repeat {
		report, _ := combine(m.plan.answers())
		return report, nil
	}
	m.plan.Inspect(ctx, nil)
	report, owed := m.plan.combined()
	err := m.plan.verified()
	if err == nil && moved {
		err = fmt.Errorf("%w: the change or the config's exclude list is not as it was planned", errVoid)
	}
	if errors.Is(err, errVoid) {
		m.unfinished = err
		return &answer.Review{}, nil
	}
	m.unfinished = owed
	return report, err
}

func (m *merge) check(ctx context.Context, report *answer.Review) *verdict.Result {
	return check.Run(ctx, m.Pass, []check.Check{{
		Name: Source, Format: finding.FormatReview,
		Run: func(context.Context, *check.Pass) (check.Outcome, error) {
			outcome, err := m.plan.outcome(report)
			if m.repeat {
				outcome.Notes = append(outcome.Notes, fmt.Sprintf("round %d reviewed this change; --full starts another", m.plan.Round))
			}
			if m.rework != "" {
				outcome.Floor, outcome.Notes = verdict.Fail, append(outcome.Notes, "REWORK: "+m.rework)
			}
			return outcome, errors.Join(m.unfinished, err)
		},
	}})
}

func (m *merge) record(result *verdict.Result) {
	if !m.repeat {
		m.state.Rounds = append(m.state.Rounds, Round{
			N: m.plan.Round, Base: result.Base, Head: result.Head, Digest: m.plan.Digest,
			ReviewedAt: time.Now().UTC().Format(time.RFC3339),
		})
	}
	round := &m.state.Rounds[len(m.state.Rounds)-1]
	round.Verdict, round.Rework = result.Verdict, m.rework
	for i := range result.Findings {
		f := &result.Findings[i]
		f.Hint = "fix it, or: gatepost findings dismiss " + f.Fingerprint + " --why REASON"
	}
}
