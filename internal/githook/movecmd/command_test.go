package movecmd

import (
	"cmp"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// enterAlteredMove stages a move of a strict folder in which one of two files is edited.
func enterAlteredMove(t *testing.T) *testenv.Repo {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{".gatepost.yml": "moves: {strict: [old/**]}\n", "old/a": "a\n", "old/b": "b\n"})
	r.Git("mv", "old", "new")
	r.Stage(map[string]string{"new/a": "edited\n"})
	t.Chdir(r.Dir)
	return r
}

// run returns the command's output followed by its exit code or error.
func run(t *testing.T, c Command) string {
	var out strings.Builder
	c.Format = cmp.Or(c.Format, "text")
	err := c.Run(t.Context(), terminal.Streams{Out: &out, Err: &out})
	return out.String() + cmp.Or[error](err, terminal.Exit(0)).Error()
}

func TestCommand(t *testing.T) {
	r := enterAlteredMove(t)
	r.Write(map[string]string{".git/plain": "Move\n", ".git/excusing": "Move\n\nMove-Allow: a\n"})
	folders := []string{"old", "new"}
	for _, c := range []struct {
		command Command
		want    []string
	}{
		{Command{Folders: folders}, []string{"modified old/a -> new/a\nmove-integrity: 1 fault in a move of 2 files\n", "hint: to restore", "exit code 1"}},
		{Command{Folders: folders, Diff: true}, []string{"--- a/old/a\n+++ b/new/a\n", "-a\n+edited\n", "exit code 1"}},
		{Command{Folders: folders, Allow: []string{"a"}}, []string{"1 file byte-identical\nallowed: modified old/a -> new/a\nexit code 0"}},
		{Command{Folders: []string{"old", "typo"}}, []string{"hint: no file arrived at typo", "exit code 1"}},
		{Command{CommitMsg: new(".git/plain")}, []string{"Changed in the move from old/a", "exit code 1"}},
		{Command{CommitMsg: new(".git/excusing")}, []string{"Move-Allow: a excused 1 file: new/a", "exit code 0"}},
		{Command{Diff: true}, []string{"need the two folders"}},
		{Command{Folders: []string{"old"}}, []string{"but got 1"}},
		{Command{Folders: []string{"old", ""}}, []string{"a folder's name is empty"}},
		{Command{Folders: folders, PostCommit: true}, []string{"with two folders, the flags are"}},
	} {
		got := run(t, c.command)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("want %q in\n%s", want, got)
			}
		}
	}
}
