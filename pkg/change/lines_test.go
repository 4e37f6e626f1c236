package change

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestLineMap(t *testing.T) {
	m := MapLines(strings.Fields("a b c d e"), strings.Fields("new a B1 B2 c e"))
	for old, want := range map[int][2]int{1: {2, 2}, 2: {3, 4}, 3: {5, 5}, 4: {0, 0}, 5: {6, 6}} {
		if from, to := m.Carry(old); [2]int{from, to} != want {
			t.Errorf("Carry(%d) = %d, %d, want %v", old, from, to, want)
		}
	}
	for line, want := range []bool{true, false, true, true, false, false} {
		if got := m.Touches(line+1, line+1); got != want {
			t.Errorf("Touches(%d) = %v", line+1, got)
		}
	}
	if m.Touches(5, 6) || !m.Touches(2, 6) {
		t.Error("a range is touched exactly when one of its lines is")
	}
}

func TestMoreLinesThanLieBelowTheSurrogates(t *testing.T) {
	old := make([]string, 70000)
	for i := range old {
		old[i] = strconv.Itoa(i)
	}
	now := slices.Concat([]string{"first"}, old[:56000], old[56001:], []string{"last"})
	want := LineMap{{1, 0, 1, 1}, {56001, 1, 56002, 0}, {70001, 0, 70001, 1}}
	if got := MapLines(old, now); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Applying the hunks to the old lines must give the new ones.
func FuzzMapLines(f *testing.F) {
	f.Add("a b c", "a x c y")
	f.Add("", "a")
	f.Add("a a a b", "b a")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, now := strings.Fields(before), strings.Fields(after)
		rebuilt := slices.Clone(old)
		for _, h := range slices.Backward(MapLines(old, now)) {
			rebuilt = slices.Replace(rebuilt, h.OldStart-1, h.OldStart-1+h.OldLines, now[h.NewStart-1:h.NewStart-1+h.NewLines]...)
		}
		if !slices.Equal(rebuilt, now) {
			t.Errorf("rebuilt %q, want %q", rebuilt, now)
		}
	})
}
