package change_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
)

// At the top of a working tree the comparison starts early, and in a folder it does not.
func TestTheTopAndAFolderGiveOneChange(t *testing.T) {
	r := testenv.NewRepo(t)
	requireSame := func(spec change.Spec, wantBase string, wantFiles int) {
		t.Helper()
		var seen [][]change.File
		for _, dir := range []string{r.Dir, filepath.Join(r.Dir, "sub")} {
			spec.Dir = dir
			c, err := change.Open(t.Context(), spec)
			if err != nil {
				t.Fatal(err)
			}
			c.Close()
			if c.Base.Commit != wantBase || len(c.Files) != wantFiles {
				t.Errorf("%+v: the base is %q, with %v", spec, c.Base.Commit, c.Files)
			}
			seen = append(seen, c.Files)
		}
		if diff := cmp.Diff(seen[0], seen[1]); diff != "" {
			t.Errorf("%+v: %s", spec, diff)
		}
	}
	r.Write(map[string]string{"sub/a": "a", "HEAD": "a file of that name"})
	r.Git("add", ".")
	requireSame(change.Spec{}, "", 2)

	fork := r.Commit(map[string]string{"b": "b"})
	r.Git("branch", "other")
	tip := r.Commit(map[string]string{"sub/a": "edited"})
	r.Git("branch", "tip")
	r.Git("switch", "--quiet", "other")
	head := r.Commit(map[string]string{"c": "c", "sub/d": "d"})
	r.Git("mv", "b", "sub/b")
	requireSame(change.Spec{}, head, 1)
	requireSame(change.Spec{Comparison: change.Commits, Base: "tip"}, fork, 2)
	requireSame(change.Spec{Comparison: change.Commits, Base: "tip", ExactBase: true}, tip, 3)
	requireSame(change.Spec{Comparison: change.Commits, Base: "other", Head: "tip"}, fork, 1)
}
