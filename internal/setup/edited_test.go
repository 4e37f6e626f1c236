package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/testenv"
)

// Real git is the judge: with a gatepost that always blocks, our hook counts exactly if it stops a commit.
func TestAnEditedHookCountsOnlyIfItStillBlocks(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "gatepost")
	const alwaysBlocks = "#!/bin/sh\ncase $GATEPOST_SKIP:$* in :*none*|:*--help*) ;; :check*) exit 1 ;; esac\n"
	if err := os.WriteFile(binary, []byte(alwaysBlocks), 0o755); err != nil {
		t.Fatal(err)
	}
	r := testenv.NewRepo(t)
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	r.Write(map[string]string{".git/hooks/.keep": ""})
	const top, call = "#!/bin/sh\n", `exec "$gatepost" check --hook pre-commit`
	for _, edit := range [][2]string{
		{top, top}, {top, top + "echo checking\n"}, {call, call + "\nexit 0"},
		{top, top + "exit 0\n"}, {top, top + "exit\n"}, {top, top + "exec true\n"}, {top, top + "[ -d . ] && exit 0\n"},
		{top, "#!/bin/true\n"}, {top, "#!/bin/sh -n\n"}, {top, top + "export GATEPOST_SKIP=bans\n"},
		{call, "# " + call}, {call, call + " none"}, {call, call + " --fail-on none"}, {call, call + " &"}, {call, call + " | cat"},
		{call, call[len("exec "):] + " || true"}, {call, "gatepost=/bin/true\n" + call}, {call, `exec "$gatepost" version`},
	} {
		script := strings.Replace(string(allHooks[0].script(binary)), edit[0], edit[1], 1)
		if err := os.WriteFile(filepath.Join(r.Dir, ".git", "hooks", "pre-commit"), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		stopped := r.Run("git", "commit", "--allow-empty", "--message=a").Code != 0
		status, err := managers.Commit(t.Context(), repo)
		if err != nil || status.Runs() != stopped {
			t.Errorf("%q: stopped = %t, but the status is %+v, %v", edit[1], stopped, status, err)
		}
	}
}
