package worktree_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func shell(t *testing.T, r *testenv.Repo, script string) {
	t.Helper()
	if result := r.Run("sh", "-ec", script); result.Code != 0 {
		t.Fatalf("%s: %s", script, result.Stderr)
	}
}

// driftOf runs a script between a fingerprint, which it stores and reads back, and its verification.
func driftOf(t *testing.T, r *testenv.Repo, script string) string {
	t.Helper()
	before, err := worktree.Take(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := json.Marshal(before)
	if before, err = worktree.Parse(stored); err != nil {
		t.Fatal(err)
	}
	shell(t, r, script)
	report, err := worktree.Verify(t.Context(), r.Dir, before)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, d := range report.Drift {
		lines = append(lines, strings.TrimSpace(string(d.Kind)+" "+d.Path))
	}
	if report.Unchanged != (len(lines) == 0) || report.Unchanged != (report.Violation == nil) {
		t.Errorf("the report contradicts itself: %+v", report)
	}
	return strings.Join(lines, ", ")
}

const (
	withSubmodule = `git init -q lib; (cd lib; echo 1 >f; git add f; git commit -qm lib); git add lib; git commit -qm lib`
	withConflict  = `git checkout -qb other; echo 1 >a; git commit -qam 1; git checkout -q main; echo 2 >a; git commit -qam 2; ! git merge other`
)

func TestDrift(t *testing.T) {
	for _, c := range []struct{ name, setup, step, want string }{
		{"nothing", "echo x >>a; echo x >new", "true", ""},
		{"touch and refresh", "", "touch a src/b; git status", ""},
		{"edit, add and delete", "", "echo x >>a; echo x >src/new; rm src/b", "dirtied a, dirtied src/b, dirtied src/new"},
		{"second edit", "echo x >>a; echo x >new", "echo y >>a; echo y >new", "modified a, modified new"},
		{"revert", "echo x >>a; echo x >new", "git checkout a; rm new", "reverted a, reverted new"},
		{"stash", "echo x >>a", "git stash", "reverted a"},
		{"stage", "echo x >>a", "git add a", "modified a"},
		{"restage under the same disk", "echo 1 >a; git add a; echo 3 >a", "echo 2 >a; git add a; echo 3 >a", "modified a"},
		{"intent to add", "echo x >new", "git add -N new", "modified new"},
		{"executable bit", "echo x >new", "chmod +x a new", "dirtied a, modified new"},
		{"symlink", "ln -s a link", "rm link; ln -s src link", "modified link"},
		{"folder for a file", "", "rm a; mkdir a; echo x >a/x", "dirtied a, dirtied a/x"},
		{"symlink for a folder", "", "mv src out; ln -s out src", "dirtied src, dirtied src/b"},
		{"commit", "", "git commit -q --allow-empty -m x", "head-moved"},
		{"switch", "", "git checkout -qb other", "branch-switched"},
		{"detach", "", "git checkout -q --detach", "branch-switched"},
		{"ignored output", "", "mkdir out; echo x >out/x; echo x >out/.gitignore", ""},
		{"folder that ignores itself", "", "mkdir -p .state/r; echo '*' >.state/.gitignore; echo x >.state/r/x", ""},
		{"mask among tracked files", "", "echo '*' >src/.gitignore; echo x >src/x", "dirtied src/.gitignore"},
		{"assume-unchanged", "", "git update-index --assume-unchanged a; echo x >>a", "dirtied a"},
		{"assume-unchanged alone", "echo x >>a", "git update-index --assume-unchanged a src/b", ""},
		{"assume-unchanged with CRLF", "", `git update-index --assume-unchanged a; printf 'x\r\n' >>a`, "dirtied a"},
		{"skip-worktree", "", "git update-index --skip-worktree a src/b; echo x >>a; rm src/b", "dirtied a, dirtied src/b"},
		{"info/exclude", "", "mkdir .git/info; echo new >.git/info/exclude; echo x >new", "dirtied new"},
		{"own ignore file", "echo '*.swp' >.git/mine; git config core.excludesFile .git/mine", "echo new >>.git/mine; echo x >new; echo x >a.swp", "dirtied new"},
		{"autocrlf", "git config core.autocrlf true; rm a; git checkout a", "touch a", ""},
		{"sparse checkout", "git sparse-checkout set --sparse-index none", "echo x >>a", "dirtied a"},
		{"conflict", withConflict, "echo 3 >a", "modified a"},
		{"edit in a submodule", withSubmodule, "echo 2 >lib/f", "dirtied lib/f"},
		{"commit in a submodule", withSubmodule, "git -C lib commit -q --allow-empty -m x", "dirtied lib"},
		{"new repository", "", "git init -q inner; echo x >inner/x", "dirtied inner, dirtied inner/x"},
		{"odd names", "", `echo x >'-é $[a]'; echo x >"$(printf 'x\ny')"`, "dirtied -é $[a], dirtied x\ny"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := testenv.NewRepo(t)
			r.Commit(map[string]string{"a": "a\n", "src/b": "b\n", ".gitignore": "out\n"})
			shell(t, r, c.setup)
			if got := driftOf(t, r, c.step); got != c.want {
				t.Errorf("drift %q, want %q", got, c.want)
			}
		})
	}
}

func TestNamesOutsideUTF8StayApart(t *testing.T) {
	r := testenv.NewRepo(t)
	if err := os.WriteFile(filepath.Join(r.Dir, "n\xfe"), nil, 0o666); err != nil {
		t.Skipf("this file system refuses such names: %v", err)
	}
	if got, want := driftOf(t, r, `: >"$(printf 'n\377')"`), `dirtied "n\xff"`; got != want {
		t.Errorf("drift %q, want %q", got, want)
	}
}

func TestCleanTreesOfEveryKindHaveNoEntries(t *testing.T) {
	r := testenv.NewRepo(t, "--object-format=sha256")
	r.Commit(map[string]string{"a": "a\n"})
	other := t.TempDir()
	shell(t, r, "cd '"+other+"'; git -C '"+r.Dir+"' worktree add -q \"$PWD/linked\"; git clone -q --bare '"+r.Dir+"' bare; git -C bare worktree add -q ../of-bare")
	for _, dir := range []string{r.Dir, filepath.Join(other, "linked"), filepath.Join(other, "of-bare")} {
		shell(t, r.At(dir), "touch -t 200001010000 a")
		if f, err := worktree.Take(t.Context(), dir); err != nil || len(f.Entries) != 0 || len(f.Head) != 64 {
			t.Errorf("%s: %+v, %v", dir, f, err)
		}
	}
	if _, err := worktree.Take(t.Context(), filepath.Join(other, "bare")); err == nil || !strings.Contains(err.Error(), "no working tree") {
		t.Errorf("a bare repository gave %v", err)
	}
}

func TestVersion1StillDescribesItsTree(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	stored, err := worktree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"a": "a\n", "gone": "gone\n"})
	shell(t, r, "echo 1 >a; git add a; echo 2 >a; rm gone; echo new >new")
	now, err := worktree.Take(t.Context(), r.Dir)
	if diff := cmp.Diff(stored, now); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestParseRefusesWhatIsNoFingerprint(t *testing.T) {
	for input, want := range map[string]string{
		``:                            "unexpected end",
		`{"head": "a", "entries": {`:  "unexpected end",
		`{"head": "a"}`:               `no "entries"`,
		`{"entries": {}}`:             `neither "head"`,
		`{"version": 2, "head": "a"}`: "version 2",
	} {
		if _, err := worktree.Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", input, err, want)
		}
	}
}
