package toolrun

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/proc/timing"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
	"github.com/gatepost/gatepost/pkg/change"
)

// sharedMirror lets the steps of a run use the one mirror, in rounds. A round syncs the mirror, and
// takes in every step that wants the same snapshot while it lasts.
//
// No command can be trusted not to write. So a round of several steps ends with a look at the
// mirror, and if anything was written, each of them is done again in a round of its own. That shows
// who wrote, and later runs keep that tool apart from the start.
type sharedMirror struct {
	*session
	habits habits

	mu sync.Mutex
	// users counts the checks that have the session open.
	users   int
	current *round

	// These belong to whoever is starting or ending the current round.
	locked *mirror.Mirror
	// intact is what the mirror is known to hold, if anything.
	intact subject
}

// subject is what a round puts into the mirror.
type subject struct {
	snapshot *change.Snapshot
	base     string
}

type round struct {
	subject
	// isOpen says that more steps may join.
	isOpen bool
	// joined counts all its steps, and active those that have not finished.
	joined, active int

	// synced is closed when the mirror is ready, or syncErr says why not.
	synced  chan struct{}
	syncErr error
	// over is closed when the round has ended and disturbed is known.
	over      chan struct{}
	disturbed bool
}

// sharing is how a step takes part in a round.
type sharing int

const (
	together sharing = iota
	alone
	// aloneWatched also finds out whether the step writes.
	aloneWatched
)

func (m *sharedMirror) addUser() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users++
}

func (m *sharedMirror) removeUser() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users--
	if m.users == 0 && m.locked != nil {
		m.locked.Unlock()
		m.locked = nil
		m.intact = subject{}
	}
}

func (m *sharedMirror) use(ctx context.Context, v *View, step Step, work Work) error {
	home, err := m.home()
	if err != nil {
		return err
	}
	wroteBefore := m.habits.introduce(home, step)
	if step.Writes || len(step.Overlay) > 0 {
		_, err := m.takePart(ctx, v, step, work, alone)
		return err
	}
	if !wroteBefore {
		disturbed, err := m.takePart(ctx, v, step, work, together)
		if !disturbed {
			return err
		}
	}
	wrote, err := m.takePart(ctx, v, step, work, aloneWatched)
	m.habits.noteWrites(step.Name, wrote)
	return err
}

// takePart does a step's work in a round. It reports whether the mirror was then found disturbed.
func (m *sharedMirror) takePart(ctx context.Context, v *View, step Step, work Work, how sharing) (disturbed bool, err error) {
	r, isFirst, err := m.join(ctx, subject{v.Snapshot, v.Change.Base.Commit}, how)
	if err != nil {
		return false, err
	}
	// Deferred, so that not even a panic in the work leaves the other checks waiting.
	defer func() { disturbed = m.leave(ctx, r, how) }()
	if isFirst {
		m.start(ctx, r, v, step.Overlay)
	}
	<-r.synced
	if r.syncErr != nil {
		return false, r.syncErr
	}
	checkout := &Checkout{View: v, Root: m.locked.Root, mirror: m.locked}
	return false, checkout.run(ctx, step, work)
}

// join enters the current round if that fits, or else waits to start one.
func (m *sharedMirror) join(ctx context.Context, wanted subject, how sharing) (r *round, isFirst bool, err error) {
	for {
		m.mu.Lock()
		isFirst = m.current == nil
		if isFirst {
			m.current = &round{subject: wanted, isOpen: how == together, synced: make(chan struct{}), over: make(chan struct{})}
		}
		r = m.current
		fits := isFirst || r.isOpen && how == together && r.subject == wanted
		if fits {
			r.joined++
			r.active++
		}
		m.mu.Unlock()
		if fits {
			return r, isFirst, nil
		}
		select {
		case <-r.over:
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		}
	}
}

func (m *sharedMirror) start(ctx context.Context, r *round, v *View, overlay []change.Entry) {
	defer close(r.synced)
	isReady := m.intact == r.subject && len(overlay) == 0 && !m.habits.hasNewCaches()
	m.intact = subject{}
	if isReady {
		return
	}
	r.syncErr = errors.New("the update of the mirror broke off")
	r.syncErr = m.sync(ctx, v, overlay)
}

func (m *sharedMirror) sync(ctx context.Context, v *View, overlay []change.Entry) error {
	home, homeErr := m.home()
	d, diskErr := m.disk()
	conversion, conversionErr := m.conversion()
	files, err := v.Files(ctx)
	err = errors.Join(homeErr, diskErr, conversionErr, err)
	if err == nil && m.locked == nil {
		m.locked, err = home.Lock(ctx)
	}
	if err != nil {
		return err
	}
	v.progress("updating the mirror")
	ctx, end := timing.Begin(ctx, "updating the mirror")
	defer end()
	return m.locked.Sync(ctx, m.repo, mirror.Contents{
		Files: overlaid(files, overlay), Base: v.Change.Base.Commit,
		Conversion: conversion, Extras: d.extras, Caches: m.habits.takeCaches(),
	})
}

// leave waits for the end of the round, which the last to leave brings about.
func (m *sharedMirror) leave(ctx context.Context, r *round, how sharing) (disturbed bool) {
	m.mu.Lock()
	r.active--
	isLast := r.active == 0
	if isLast {
		r.isOpen = false
	}
	m.mu.Unlock()
	if !isLast {
		<-r.over
		return r.disturbed
	}
	// A step that had no company disturbed no one, and the next sync mends what it wrote.
	needsLook := r.joined > 1 || how == aloneWatched
	if needsLook && r.syncErr == nil {
		r.disturbed = m.locked.Disturbed(ctx)
		if !r.disturbed {
			m.intact = r.subject
		}
	}
	m.mu.Lock()
	m.current = nil
	m.mu.Unlock()
	close(r.over)
	return r.disturbed
}

// overlaid returns a snapshot's files with an overlay applied, sorted by path.
func overlaid(files, overlay []change.Entry) []change.Entry {
	if len(overlay) == 0 {
		return files
	}
	byPath := map[string]change.Entry{}
	for _, entry := range slices.Concat(files, overlay) {
		byPath[entry.Path] = entry
	}
	var merged []change.Entry
	for _, entry := range byPath {
		if entry.ID != "" {
			merged = append(merged, entry)
		}
	}
	slices.SortFunc(merged, func(a, b change.Entry) int { return strings.Compare(a.Path, b.Path) })
	return merged
}
