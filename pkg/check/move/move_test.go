package move

import (
	"slices"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// In the move of old to new, a is edited, b is lost and x is gained.
func TestFindingsFollowTheConfigAndTheMessage(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"old/a": "a", "old/b": "b", "old/c": "c", "old/d": "d"})
	r.Git("rm", "--quiet", "old/b")
	r.Git("mv", "old", "new")
	r.Stage(map[string]string{"new/a": "edited", "new/x": "x"})
	t.Chdir(r.Dir)
	staged, err := change.Open(t.Context(), change.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	defer staged.Close()
	for _, c := range []struct {
		config, message string
		want            []string
	}{
		{"{}", "", []string{"new: 4 files moved from old: 1 modified, 1 missing, 1 extra"}},
		{"{strict: [new/**]}", "", []string{
			"new/a: Changed in the move from old/a", "old/b: Lost in a move: there is no new/b", "new/x: Gained in a move: there was no old/x",
		}},
		{"{strict: [old/a], allow: [b]}", "Move-Allow: a\nMove-Allow: b", []string{
			"new: 4 files moved from old: 1 extra", "excused new/a by Move-Allow: a",
			"moves.allow: b excused 1 file: new/b", "Move-Allow: a excused 1 file: new/a", "Move-Allow: b excused nothing",
		}},
	} {
		cfg, err := config.Parse(config.FileName, []byte("moves: "+c.config))
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := ForMessage(c.message).Run(t.Context(), &check.Pass{Change: staged, Config: cfg})
		var got []string
		for _, f := range outcome.Head {
			got = append(got, f.File+": "+f.Title)
		}
		for _, f := range outcome.Suppressed {
			got = append(got, "excused "+f.File+" by "+f.Reason)
		}
		got = append(got, outcome.Notes...)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, %v, want %q", c.config, got, err, c.want)
		}
	}
}
