package toolrun

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
	"github.com/gatepost/gatepost/pkg/check"
)

// defaultTimeout ends a job that sets no Timeout.
const defaultTimeout = 10 * time.Minute

// session is one check's use of the disk, the mirror and the cache.
type session struct {
	pass      *check.Pass
	repo      *git.Repo
	results   *cache.Cache
	disk      func() (*disk, error)
	generated func() []generated
}

func newSession(ctx context.Context, pass *check.Pass) *session {
	s := &session{pass: pass, repo: git.From(pass.Change.Git), results: cache.Open("results", pass.NoCache)}
	s.disk = sync.OnceValues(func() (*disk, error) { return s.surveyDisk(ctx) })
	return s
}

// task is a job and how it went.
type task struct {
	Job
	Report
	err error
	// key is its place in the cache, if it has one.
	key string
	// environmentKey is the part of the key that does not come from the snapshot.
	environmentKey string
}

// execute answers each job from the cache, or else runs it on the view's snapshot.
func (s *session) execute(ctx context.Context, v *View, jobs []Job) ([]*task, error) {
	// In a large repository, the survey and the listing each take a while.
	var survey sync.WaitGroup
	survey.Go(func() { _, _ = s.disk() })
	files, listErr := v.Files(ctx)
	content := contentKey(files)
	survey.Wait()
	d, err := s.disk()
	if err = errors.Join(listErr, err); err != nil {
		return nil, err
	}
	var tasks, pending []*task
	for _, job := range jobs {
		t := &task{Job: job}
		if tasks = append(tasks, t); !s.recall(ctx, t, content, d) && t.err == nil {
			pending = append(pending, t)
		}
	}
	if len(pending) == 0 {
		return tasks, nil
	}
	home, err := mirror.OpenHome(s.repo)
	if err != nil {
		return nil, err
	}
	left := pending
	if v.Snapshot == v.Change.Head {
		if left, err = s.runInPlace(ctx, v, home, d, pending); err != nil {
			return nil, err
		}
	}
	if err := s.runInMirror(ctx, v, home, d, left); err != nil {
		return nil, err
	}
	for _, t := range pending {
		s.remember(t)
	}
	return tasks, nil
}

// runInPlace runs what it can in the working tree, and returns the tasks that need the mirror.
func (s *session) runInPlace(ctx context.Context, v *View, home *mirror.Home, d *disk, tasks []*task) ([]*task, error) {
	readers, writers := split(tasks)
	if len(readers) == 0 {
		return tasks, nil
	}
	if equal, err := s.equalsHead(ctx, d); err != nil || !equal {
		return tasks, err
	}
	s.runAll(ctx, Checkout{View: v, Root: s.repo.Root, home: home}, readers)
	// Someone who went on editing meanwhile has shown the tool something else.
	if ctx.Err() == nil && !s.stayedEqual(ctx, d) {
		return tasks, nil
	}
	for _, t := range readers {
		if errors.Is(t.err, ErrWrites) {
			t.Writes, writers = true, append(writers, t)
		}
	}
	return writers, nil
}

func (s *session) runInMirror(ctx context.Context, v *View, home *mirror.Home, d *disk, tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	files, err := v.Files(ctx)
	if err != nil {
		return err
	}
	m, err := home.Lock(ctx)
	if err != nil {
		return err
	}
	defer m.Unlock()
	readers, writers := split(tasks)
	for _, batch := range append([][]*task{readers}, slices.Collect(slices.Chunk(writers, 1))...) {
		if len(batch) == 0 {
			continue
		}
		s.pass.Progress("updating the mirror")
		if err := m.Sync(ctx, s.repo, files, d.extras); err != nil {
			return err
		}
		s.runAll(ctx, Checkout{View: v, Root: m.Root, home: home, mirror: m}, batch)
	}
	return nil
}

func split(tasks []*task) (readers, writers []*task) {
	for _, t := range tasks {
		if t.Writes {
			writers = append(writers, t)
		} else {
			readers = append(readers, t)
		}
	}
	return readers, writers
}

// maxParallel bounds the tools that one check runs at once. Each can take gigabytes.
const maxParallel = 4

func (s *session) runAll(ctx context.Context, checkout Checkout, tasks []*task) {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallel))
	for _, t := range tasks {
		group.Go(func() error {
			s.run(ctx, checkout, t)
			return nil
		})
	}
	_ = group.Wait()
}

func (s *session) run(ctx context.Context, checkout Checkout, t *task) {
	if checkout.job, checkout.EnvironmentKey = t.Name, t.environmentKey; checkout.Snapshot == checkout.Change.Head {
		s.pass.Progress("running " + t.Name)
	} else {
		s.pass.Progress("running " + t.Name + " on the base")
	}
	limit := t.Timeout
	if limit <= 0 {
		limit = defaultTimeout
	}
	late := fmt.Errorf("%w after %s: `timeout:` in the config allows more", proc.ErrTimeout, limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	if t.Report, t.err = t.Run(ctx, &checkout); errors.Is(t.err, late) {
		t.err = late
	}
}
