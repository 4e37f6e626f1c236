package terminal

import (
	"sync"
	"time"

	"github.com/gatepost/gatepost/internal/text"
)

// Progress shows the latest activity on one line of standard error, if that is a terminal and
// the work lasts long enough to wonder about, with the time since that activity was first reported.
// Calling done clears the line.
func (s Streams) Progress() (report func(activity string), done func()) {
	if !IsTerminal(s.Err) {
		return func(string) {}, func() {}
	}
	var (
		mu      sync.Mutex
		latest  string
		drawing sync.WaitGroup
	)
	stop := make(chan struct{})
	start := time.Now()
	began := map[string]time.Time{}
	drawing.Go(func() {
		ticker := time.NewTicker(500 * time.Millisecond)
		defer ticker.Stop()
		for drawn := false; ; {
			select {
			case <-stop:
				if drawn {
					s.Warnf("\r\x1b[K")
				}
				return
			case <-ticker.C:
				mu.Lock()
				if latest != "" {
					s.Warnf("\r\x1b[K%s (%s)", text.Clip(text.Printable(latest), 56), elapsed(began[latest], start))
					drawn = true
				}
				mu.Unlock()
			}
		}
	})
	report = func(activity string) {
		mu.Lock()
		defer mu.Unlock()
		latest = activity
		if began[activity].IsZero() {
			began[activity] = time.Now()
		}
	}
	return report, func() { close(stop); drawing.Wait() }
}

// elapsed says how long an activity has lasted and, if it began later, how long the whole work has.
func elapsed(began, start time.Time) string {
	own := time.Since(began).Truncate(time.Second).String()
	if began.Sub(start) < time.Second {
		return own
	}
	return own + "; " + time.Since(start).Truncate(time.Second).String() + " in all"
}
