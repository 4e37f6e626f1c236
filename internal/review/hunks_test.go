package review

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatepost/gatepost/internal/testenv/property"
)

func numbered(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprint("line ", i+1)
	}
	return lines
}

func TestHunkNames(t *testing.T) {
	old := numbered(40)
	for want, now := range map[string][]string{
		"new:1-1":           slices.Insert(numbered(40), 0, "x"),
		"old:39-40":         numbered(38),
		"old:1-40":          nil,
		"new:5-12":          slices.Replace(slices.Replace(numbered(40), 4, 5, "x"), 11, 12, "y"),
		"new:5-5 new:13-13": slices.Replace(slices.Replace(numbered(40), 4, 5, "x"), 12, 13, "y"),
		"":                  numbered(40),
	} {
		if got := strings.Join(mapSlice(diffHunks("a", old, now), func(h *Hunk) string { return h.Name }), " "); got != want {
			t.Errorf("hunks %q, want %q", got, want)
		}
	}
}

// Whatever the edit, the reviewers are shown every line that it adds, under its true number, and
// as many removals as make up the difference; and no job is far over its size.
func TestJobsShowTheWholeChange(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		old := numbered(rapid.IntRange(0, 900).Draw(t, "size"))
		now := slices.Clone(old)
		for edit := range rapid.IntRange(0, 6).Draw(t, "edits") {
			from := rapid.IntRange(0, len(now)).Draw(t, "from")
			added := mapSlice(numbered(rapid.IntRange(0, 700).Draw(t, "added")), func(s string) string { return fmt.Sprint("new ", edit, s) })
			now = slices.Replace(now, from, rapid.IntRange(from, len(now)).Draw(t, "to"), added...)
		}
		unseen, growth := map[string]bool{}, len(now)-len(old)
		for _, line := range now {
			if strings.HasPrefix(line, "new") {
				unseen[line] = true
			}
		}
		for _, job := range hunkJobs([]File{{Path: "a", hunks: diffHunks("a", old, now)}}) {
			shown := strings.Split(job.diff(), "\n")
			if len(shown) > jobLines*overfullPercent/100+20 {
				t.Fatalf("%s has %d lines", job.ID, len(shown))
			}
			for _, line := range shown {
				if len(line) > 7 && line[5:7] == " -" {
					growth++
				} else if len(line) > 7 && line[5:7] == " +" {
					if n, _ := strconv.Atoi(strings.TrimSpace(line[:5])); now[n-1] != line[7:] {
						t.Fatalf("%q is shown, but line %d is %q", line, n, now[n-1])
					}
					delete(unseen, line[7:])
					growth--
				}
			}
		}
		if len(unseen) > 0 || growth != 0 {
			t.Fatalf("%d added lines are not shown, and the count is off by %d", len(unseen), growth)
		}
	})
}

func TestSweepFromThreeJobs(t *testing.T) {
	for count, want := range map[int]string{1: "hunks-01", 2: "hunks-01 hunks-02", 3: "hunks-01 hunks-02 hunks-03 sweep"} {
		files := slices.Repeat([]File{{Treatment: Selected, hunks: diffHunks("a", nil, numbered(100))}}, 4*count)
		if got := strings.Join(mapSlice(planJobs(files, nil), func(j *Job) string { return j.ID }), " "); got != want {
			t.Errorf("%d lines make %q, want %q", 400*count, got, want)
		}
	}
}
