package githook

import (
	"context"
	"time"

	"github.com/gatepost/gatepost/internal/proc/timing"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// Timed returns the context for a run. Under --timings, calling done prints where its time went.
// A run inside a timed one is part of that, and prints nothing itself.
func (f *Flags) Timed(ctx context.Context, streams terminal.Streams) (_ context.Context, done func()) {
	if !f.Timings || timing.IsRecording(ctx) {
		return ctx, func() {}
	}
	start := time.Now()
	ctx, whole := timing.Record(ctx)
	return ctx, func() { streams.Warnf("gatepost: timings\n%s", whole.Table(time.Since(start))) }
}
