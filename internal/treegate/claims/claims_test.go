package claims

import (
	"errors"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// changedRepo has one path each that is committed since the tag base, staged, unstaged and untracked.
func changedRepo(t *testing.T) *testenv.Repo {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{".gatepost.yml": "sensitive: [db/**, ci/**, src/**]\n", "src/unstaged": "1"})
	r.Git("tag", "base")
	r.Commit(map[string]string{"ci/committed": "2"})
	r.Stage(map[string]string{"src/staged": "3"})
	r.Write(map[string]string{"src/unstaged": "4", "db/untracked": "5"})
	return r
}

func TestCheckCommand(t *testing.T) {
	r := changedRepo(t)
	for _, c := range []struct {
		command CheckCommand
		want    string
		err     error
	}{
		{CheckCommand{Roots: []string{"src/**", "db/**"}}, "claims: 3 files changed, none outside the roots\n", nil},
		{CheckCommand{Roots: []string{"."}, Since: new("base")}, "claims: 4 files changed, none outside the roots\n", nil},
		{
			CheckCommand{Roots: []string{"src/**"}, Since: new("base")},
			"out-of-claim ci/committed\nout-of-claim db/untracked\nclaims: 2 files changed outside src/**\n", terminal.Exit(1),
		},
	} {
		var out strings.Builder
		c.command.Dir = r.Dir
		err := c.command.Run(t.Context(), terminal.Streams{Out: &out, Err: &out})
		if !errors.Is(err, c.err) || out.String() != c.want {
			t.Errorf("%q: %v\n%s", c.command.Roots, err, &out)
		}
	}
	_, err := CheckCommand{Dir: r.Dir, Roots: []string{"."}, Since: new("")}.check(t.Context())
	if err == nil || !strings.Contains(err.Error(), "--since is empty") {
		t.Errorf("an empty --since gave %v", err)
	}
}

func TestTriggersCommand(t *testing.T) {
	t.Chdir(changedRepo(t).Dir)
	staged, err := change.Open(t.Context(), change.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	defer staged.Close()
	for want, command := range map[string]TriggersCommand{
		"src/**\n":        {},
		"db/**\nsrc/**\n": {Uncommitted: true},
		"ci/**\n":         {Uncommitted: true, Globs: []string{"ci/*.yml"}},
	} {
		var out strings.Builder
		err := command.Run(t.Context(), terminal.Streams{Out: &out, Err: &out}, staged)
		if err != nil || out.String() != want {
			t.Errorf("%+v: %q, %v, want %q", command, &out, err, want)
		}
	}
}

func TestOverlaps(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Write(map[string]string{"Makefile": "", "v1.2/a": "", "app/[id]/page.tsx": ""})
	for _, c := range []struct {
		sensitive, claim string
		want             bool
	}{
		{"**/*.sql", "db/**", true},
		{"**/*.sql", "db/*.go", false},
		{"**/*.sql", "new", true},
		{"**/*.sql", "new.go", false},
		{"**/*.sql", "Makefile", false},
		{"**/*.sql", "v1.2", true},
		{"app/????/page.tsx", "app/[id]/page.tsx", true},
	} {
		got, err := overlaps(r.Dir, c.sensitive, c.claim)
		if err != nil || got != c.want {
			t.Errorf("%s and %s: %t, %v", c.sensitive, c.claim, got, err)
		}
	}
}
