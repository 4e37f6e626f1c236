package toolrun

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxLarge bounds the compilers and linters that run at once. Each can take gigabytes.
const maxLarge = 4

// pool bounds the programs of a run. It has room for a small one on each core, or for a large one
// on each of up to maxLarge cores, or for a mix of the two.
type pool struct {
	room *semaphore.Weighted
	// small and large are how much of the room each kind takes.
	small, large int64
}

func newPool() *pool { return poolFor(int64(runtime.GOMAXPROCS(0))) }

func poolFor(cores int64) *pool {
	return &pool{room: semaphore.NewWeighted(cores * maxLarge), small: maxLarge, large: max(cores, maxLarge)}
}

// do waits for room and does the work. Its error says that the context ended first.
func (p *pool) do(ctx context.Context, size int64, work func()) error {
	if err := p.room.Acquire(ctx, size); err != nil {
		return context.Cause(ctx)
	}
	defer p.room.Release(size)
	work()
	return nil
}

// Parallel does small pieces of work side by side in the run's pool, and waits for them. An error
// says that the context ended before all had started. In a Step it needs Step.Parallel.
func (v *View) Parallel(ctx context.Context, work []func()) error {
	p := v.session.pool
	var running sync.WaitGroup
	defer running.Wait()
	for _, piece := range work {
		if err := p.room.Acquire(ctx, p.small); err != nil {
			return context.Cause(ctx)
		}
		running.Go(func() {
			defer p.room.Release(p.small)
			piece()
		})
	}
	return nil
}
