package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Session works on the rounds of one target, and holds its folder's lock until Close.
type Session struct {
	Folder Folder
	Pass   check.Pass
	Lane   Lane

	// resumed is true if the change was opened from a stored plan, and not named by the user now.
	resumed bool
	// cleanups are what Close calls, last first.
	cleanups []func()
}

// StartSession begins work on the change of a pass. target and out are as for Locate.
func StartSession(ctx context.Context, pass check.Pass, target, out string) (*Session, error) {
	folder, err := Locate(ctx, git.From(pass.Change.Git), target, out)
	if err != nil {
		return nil, err
	}
	unlock, err := folder.Lock(ctx)
	if err != nil {
		return nil, err
	}
	return &Session{Folder: folder, Pass: pass, cleanups: []func(){unlock}}, nil
}

// ConfigLoader returns the config that applies to a change.
type ConfigLoader func(context.Context, *change.Change) (*config.Config, error)

// ResumeSession opens the latest planned round, in the repository around the current folder, for
// its Merge. target and out are as for Locate.
func ResumeSession(ctx context.Context, target, out string, loadConfig ConfigLoader) (_ *Session, _ *Plan, err error) {
	s := &Session{resumed: true}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	s.onClose(func() { repo.Close() })
	s.Folder, err = Locate(ctx, repo, target, out)
	if err != nil {
		return nil, nil, err
	}
	p, unlock, err := s.Folder.Resume(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.onClose(unlock)
	wait := p.inspect(ctx, repo)
	s.onClose(wait)
	planned, err := change.Open(ctx, p.Spec())
	if err != nil {
		return nil, nil, fmt.Errorf("open the change of round %d: %w", p.Round, err)
	}
	s.onClose(func() { planned.Close() })
	cfg, err := loadConfig(ctx, planned)
	if err != nil {
		return nil, nil, err
	}
	s.Pass = check.Pass{Change: planned, Config: cfg}
	return s, p, nil
}

func (s *Session) onClose(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// Close releases the folder's lock and whatever the session opened.
func (s *Session) Close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

// Plan returns the round to work on. If the last round finished on this very change, it returns
// that round and true, unless full asks for another.
func (s *Session) Plan(ctx context.Context, full bool) (p *Plan, finished bool, err error) {
	state, err := s.Folder.State()
	if err != nil {
		return nil, false, err
	}
	latest, err := s.Folder.latestPlan()
	if err != nil {
		return nil, false, err
	}
	// A round that asked for less does not stand in for one that asks for more.
	full = full || latest != nil && latest.Narrowed && s.Lane.Narrowing == ""
	if !full {
		p, err = s.finishedPlan(state)
		if err != nil {
			return nil, false, err
		}
		if p != nil {
			return p, true, nil
		}
	}
	c := s.Pass.Change
	last := state.last()
	// On the same head, only the settings can have changed, and they may select other files.
	sameHead := last.Digest != "" && last.Head == c.Head.Commit
	r := Request{
		Folder: s.Folder, Change: c, Config: s.Pass.Config, Guidance: OnDisk(c.Root),
		Ledger: state.Ledger(), Round: last.N + 1, Full: full || sameHead, Narrowing: s.Lane.Narrowing,
	}
	p, err = r.Plan(ctx)
	return p, false, err
}

// finishedPlan returns the last finished round if it reviewed this very change, or else nil.
func (s *Session) finishedPlan(state *State) (*Plan, error) {
	last := state.last()
	if last.Digest != digest(s.Pass.Change, s.Pass.Config) {
		return nil, nil
	}
	p, err := s.Folder.latestPlan()
	if err != nil {
		return nil, err
	}
	if p != nil && p.Digest == last.Digest {
		if state.Finished(p) {
			return p, nil
		}
		return nil, nil // a later round on the same change is under way
	}
	// The round's plan is gone. If the round had to leave files out, only the plan said which, so
	// it must be run again. Otherwise an empty plan can stand in.
	if lastReport(state.Ledger()).Status == verdict.Failed {
		return nil, nil
	}
	return &Plan{Round: last.N, Digest: last.Digest, folder: s.Folder}, nil
}
