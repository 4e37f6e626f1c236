package terminal

import (
	"sync"
	"time"

	"github.com/gatepost/gatepost/internal/text"
)

// Progress shows the latest activity on one line of standard error, if that is a terminal and
// the work lasts long enough to wonder about. Calling done clears the line.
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
					s.Warnf("\r\x1b[K%s (%s)", text.Clip(text.Printable(latest), 70), time.Since(start).Truncate(time.Second))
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
	}
	return report, func() { close(stop); drawing.Wait() }
}
