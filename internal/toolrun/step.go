package toolrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/proc/timing"
	"github.com/gatepost/gatepost/pkg/change"
)

// defaultTimeout ends a step that sets no Timeout.
const defaultTimeout = 10 * time.Minute

// Step says how a piece of work uses the mirror and the pool.
type Step struct {
	// Name is shown to the user. It also tells a tool from one run to the next.
	Name string
	// Writes gives it the mirror to itself. What it writes is gone before anyone else looks.
	Writes bool
	// Overlay are files, of any snapshot of the change, that are added to the view's or replace them.
	// One without an ID is removed. An overlay implies Writes.
	Overlay []change.Entry
	// Caches are paths from the root where the tool keeps a cache, which then lasts from run to run.
	// Those with a usual name, such as .eslintcache, need no mention.
	Caches []string
	// Parallel says that the work starts its programs through View.Parallel, and so must not take up
	// room in the pool itself.
	Parallel bool
	Timeout  time.Duration
}

// Work is what a Step does with real files.
type Work func(context.Context, *Checkout) error

// InMirror does work on the view's snapshot in the mirror. Unless the step Writes, others share
// the mirror with it. If any of them turns out to have written there, the work is done again alone,
// and only that second time counts. Work must not call InMirror itself.
func (v *View) InMirror(ctx context.Context, step Step, work Work) error {
	return v.session.mirror.use(ctx, v, step, work)
}

// label names a step together with the side of the change that it looks at.
func (v *View) label(step string) string {
	if v.IsHead() {
		return step
	}
	return step + " on the base"
}

// run does a step's work in the pool and under its time limit, which starts when the work does.
func (c *Checkout) run(ctx context.Context, step Step, work Work) (err error) {
	c.step = step.Name
	timed := func() {
		defer c.Announce(step.Name)()
		ctx, end := timing.Begin(ctx, c.label(step.Name))
		defer end()
		limit := cmp.Or(max(step.Timeout, 0), defaultTimeout)
		late := fmt.Errorf("%w after %s: `timeout:` in the config allows more", proc.ErrTimeout, limit)
		ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
		defer cancel()
		err = work(ctx, c)
		if errors.Is(err, late) {
			err = late
		}
	}
	if step.Parallel {
		timed()
		return err
	}
	pool := c.session.pool
	if err := pool.do(ctx, pool.large, timed); err != nil {
		return err
	}
	return err
}
