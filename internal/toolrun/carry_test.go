package toolrun

import (
	"context"
	"testing"
)

func TestAResultIsCarriedOverChangesThatCannotAlterIt(t *testing.T) {
	r := staged(t, "", "bad1")
	r.Stage(map[string]string{"b.txt": "", "c.txt": ""})
	r.Commit(nil)
	runs := 0
	job := Job{
		Name:          "lint",
		CacheKey:      func(context.Context) ([]string, error) { return []string{"1"}, nil },
		MattersIfRead: func(string) bool { return true },
		Run: func(ctx context.Context, c *Checkout) (Report, error) {
			runs++
			report, err := lint(ctx, c)
			report.Read = []string{"a.txt", "b.txt"}
			return report, err
		},
	}
	for _, step := range []struct {
		what, file string
		spared     bool
		runs       int
	}{
		{"the first change runs on both sides", "b.txt", false, 2},
		{"an edit of a file that was not read", "c.txt", false, 0},
		{"an edit that the planner spares", "b.txt", true, 0},
		{"an edit of a file that was read, with the base carried over", "b.txt", false, 1},
		{"a new file", "d.txt", false, 1},
	} {
		runs = 0
		job.Spared = step.spared
		r.Stage(map[string]string{step.file: step.what})
		wantFindings(t, runJobs(t, passFor(t, r), job))
		if runs != step.runs {
			t.Errorf("%s: %d runs, want %d", step.what, runs, step.runs)
		}
		r.Commit(nil)
	}
}
