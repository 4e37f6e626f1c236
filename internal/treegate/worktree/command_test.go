package worktree_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
)

func TestGuardPassesOnTheExitCodeUnlessTheTreeChanged(t *testing.T) {
	t.Chdir(testenv.NewRepo(t).Dir)
	for _, c := range []struct {
		script, want string
		exit         terminal.Exit
	}{
		{"exit 7", "", 7},
		{"echo a >a; rm a", "", 0},
		{"echo a >a", "dirtied a\nworktree: 1 change since the fingerprint\n", 1},
	} {
		var out strings.Builder
		err := worktree.RunGuard(t.Context(), terminal.Streams{Out: io.Discard, Err: &out}, []string{"--", "sh", "-c", c.script})
		if !errors.Is(err, c.exit) || out.String() != c.want {
			t.Errorf("%s: %v, %q", c.script, err, &out)
		}
	}
}

func TestAFingerprintSavedInTheTreeIsNoDrift(t *testing.T) {
	r := testenv.NewRepo(t)
	file, err := os.Create(filepath.Join(r.Dir, "before.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := worktree.RunFingerprint(t.Context(), terminal.Streams{Out: file}, r.Dir); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = worktree.RunVerify(t.Context(), terminal.Streams{Out: &out, Err: &out}, r.Dir, file.Name(), "text")
	if err != nil || out.String() != "worktree: unchanged\n" {
		t.Errorf("%v, %q", err, &out)
	}
}
