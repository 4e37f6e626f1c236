package timing_test

import (
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/proc/timing"
)

func TestTableNestsPartsAndAddsUpThoseOfOneName(t *testing.T) {
	ctx, whole := timing.Record(t.Context())
	inCheck, end := timing.Begin(ctx, "check")
	var tools sync.WaitGroup
	for range 3 {
		tools.Go(func() {
			_, end := timing.Begin(inCheck, "tool")
			end()
		})
	}
	tools.Wait()
	timing.Cached(inCheck, "tool", 2)
	timing.Cached(inCheck, "other\x1b[2J", 1)
	timing.Cached(inCheck, "never", 0)
	end()

	got := regexp.MustCompile(`(?m)^ *[\d.]+ ms`).ReplaceAllString(whole.Table(1500*time.Millisecond), "TIME")
	got = regexp.MustCompile(`other[^\x1b\n]+`).ReplaceAllString(got, "other")
	want := "TIME  check\nTIME    tool (3 times) (2 from the cache)\n    cached    other\n   1.50 s   total\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNothingIsRecordedUnasked(t *testing.T) {
	ctx, end := timing.Begin(t.Context(), "check")
	timing.Cached(ctx, "tool", 1)
	end()
	if timing.IsRecording(ctx) {
		t.Error("a span began outside Record")
	}
}
