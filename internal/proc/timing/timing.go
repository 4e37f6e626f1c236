// Package timing records where a run's time goes, for --timings.
//
// A context carries the Span that is under way, and work that begins in it becomes a part of that
// span. In a context without one every call here does nothing, so callers need not ask first.
package timing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gatepost/gatepost/internal/text"
)

// Span is a named piece of work and its parts. Parts with one name are added up.
type Span struct {
	name string

	mu      sync.Mutex
	elapsed time.Duration
	// runs counts the times that it was done, and cached those that the cache answered instead.
	runs, cached int
	parts        []*Span
}

type spanKey struct{}

// Record returns a context whose work is timed, and the span that holds all of it.
func Record(ctx context.Context) (context.Context, *Span) {
	whole := &Span{}
	return context.WithValue(ctx, spanKey{}, whole), whole
}

// IsRecording reports whether work in ctx is timed.
func IsRecording(ctx context.Context) bool { return ctx.Value(spanKey{}) != nil }

// Begin starts a part of the current span. The work takes the returned context, and then calls end.
func Begin(ctx context.Context, name string) (_ context.Context, end func()) {
	span := part(ctx, name)
	if span == nil {
		return ctx, func() {}
	}
	start := time.Now()
	return context.WithValue(ctx, spanKey{}, span), func() {
		span.mu.Lock()
		defer span.mu.Unlock()
		span.elapsed += time.Since(start)
		span.runs++
	}
}

// Cached notes that the cache answered a part of the current span so many times.
func Cached(ctx context.Context, name string, count int) {
	if count == 0 {
		return
	}
	span := part(ctx, name)
	if span == nil {
		return
	}
	span.mu.Lock()
	defer span.mu.Unlock()
	span.cached += count
}

// part finds or adds a part of the current span. It returns nil if nothing is recorded.
func part(ctx context.Context, name string) *Span {
	parent, ok := ctx.Value(spanKey{}).(*Span)
	if !ok {
		return nil
	}
	parent.mu.Lock()
	defer parent.mu.Unlock()
	i := slices.IndexFunc(parent.parts, func(s *Span) bool { return s.name == name })
	if i < 0 {
		i = len(parent.parts)
		parent.parts = append(parent.parts, &Span{name: name})
	}
	return parent.parts[i]
}

// Table lists the span's parts in the order that they began, each above its own, and then the total.
func (s *Span) Table(total time.Duration) string {
	var table strings.Builder
	s.listParts(&table, "")
	fmt.Fprintf(&table, rowFormat, duration(total), "total")
	return table.String()
}

const rowFormat = "%10s  %s\n"

func (s *Span) listParts(table *strings.Builder, indent string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.parts {
		cost, label := p.row()
		fmt.Fprintf(table, rowFormat, cost, indent+label)
		p.listParts(table, indent+"  ")
	}
}

func (s *Span) row() (cost, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cost = duration(s.elapsed)
	label = text.Printable(s.name)
	if s.runs > 1 {
		label += fmt.Sprintf(" (%d times)", s.runs)
	}
	switch {
	case s.cached == 1 && s.runs == 0:
		return "cached", label
	case s.cached > 0:
		return cost, fmt.Sprintf("%s (%d from the cache)", label, s.cached)
	}
	return cost, label
}

func duration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s ", d.Seconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}
