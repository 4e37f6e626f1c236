package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text"
)

func open(t *testing.T, r *testenv.Repo) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return repo
}

// describe writes each delta as OLD>NEW.
func describe(deltas []git.Delta) string {
	var parts []string
	for _, d := range deltas {
		parts = append(parts, d.Old.Path+">"+d.New.Path)
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func TestOpenFindsTheTopAndTheHead(t *testing.T) {
	if _, err := git.Open(t.Context(), t.TempDir()); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("outside a repository: %v", err)
	}
	r := testenv.NewRepo(t)
	if repo := open(t, r); repo.Head != "" {
		t.Errorf("before the first commit the head is %q", repo.Head)
	}
	head := r.Commit(map[string]string{"a/b": "b"})
	if repo := open(t, r.At(filepath.Join(r.Dir, "a"))); repo.Root != r.Dir || repo.Head != head {
		t.Errorf("from a folder: %+v", repo)
	}
}

func TestTrustingConfigOpensAnotherUsersRepository(t *testing.T) {
	trusted, other := testenv.NewRepo(t), testenv.NewRepo(t)
	config := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, []byte(git.TrustingConfig(trusted.Dir)), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	if _, err := git.Open(t.Context(), other.Dir); !git.IsForeignOwner(err) {
		t.Errorf("a repository that was not named: %v", err)
	}
	if name, _, err := open(t, trusted).Setting(t.Context(), "user.name"); name != "Test" {
		t.Errorf("the user's own setting reads %q, %v", name, err)
	}
}

func TestRevisions(t *testing.T) {
	r := testenv.NewRepo(t)
	root := r.Commit(nil)
	child := r.Commit(nil)
	stranger := r.Git("commit-tree", r.Git("write-tree"), "-m", "unrelated")
	repo := open(t, r)
	for _, revision := range []string{"nonsense", "--all", "^main", ""} {
		if _, err := repo.Commit(t.Context(), revision); !errors.Is(err, git.ErrUnknownRevision) {
			t.Errorf("%q: %v", revision, err)
		}
	}
	if _, err := repo.MergeBase(t.Context(), stranger, child); !errors.Is(err, git.ErrNoMergeBase) {
		t.Errorf("unrelated commits: %v", err)
	}
	for commit, want := range map[string]string{child: root, root: ""} {
		if got, err := repo.FirstParent(t.Context(), commit); got != want || err != nil {
			t.Errorf("the parent of %s is %q, %v", commit, got, err)
		}
	}
}

func TestDiffIndexPairsRenamesAndLeavesOutIntentToAdd(t *testing.T) {
	r := testenv.NewRepo(t)
	head := r.Commit(map[string]string{"old": "moves\n", "gone": "goes\n", "kept": "1\n"})
	r.Git("mv", "old", "né\tw")
	r.Git("rm", "--quiet", "gone")
	r.Stage(map[string]string{"kept": "2\n"})
	r.Write(map[string]string{"later": "3\n"})
	r.Git("add", "--intent-to-add", "later")
	deltas, err := open(t, r).DiffIndex(t.Context(), head)
	if got := describe(deltas); got != "gone> kept>kept old>né\tw" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadObjectsGoesOnAfterOneOverTheLimit(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"large": strings.Repeat("x", 2*text.SniffLength), "small": "y"})
	repo := open(t, r)
	objects := make([]git.Object, 2)
	keep := func(i int, o git.Object) error {
		objects[i] = o
		return nil
	}
	if err := repo.ReadObjects(t.Context(), []string{"HEAD:large", "HEAD:small"}, 10, keep); err != nil {
		t.Fatal(err)
	}
	if !objects[0].Truncated() || string(objects[1].Data) != "y" {
		t.Errorf("read %d of %d bytes, then %q", len(objects[0].Data), objects[0].Size, objects[1].Data)
	}
	if err := repo.ReadObjects(t.Context(), []string{"HEAD:none"}, 10, keep); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("a missing object: %v", err)
	}
}

func TestDiskEntriesAreWhatGitWouldStore(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Write(map[string]string{".gitattributes": "*.txt text\n", "a.txt": "one\r\n", "b.bin": "\x00\r\n", "c.sh": "true\n", "empty": ""})
	if err := errors.Join(os.Chmod(filepath.Join(r.Dir, "c.sh"), 0o755), os.Symlink("a.txt", filepath.Join(r.Dir, "link"))); err != nil {
		t.Fatal(err)
	}
	repo := open(t, r)
	got, err := repo.DiskEntries(t.Context(), []string{".gitattributes", "a.txt", "b.bin", "c.sh", "empty", "link", "A.TXT"})
	if err != nil {
		t.Fatal(err)
	}
	r.Git("add", "--all")
	want, err := repo.StagedFiles(t.Context())
	if diff := cmp.Diff(append(want, git.Entry{}), got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestScratchStagesTheDiskAndLeavesTheIndexAlone(t *testing.T) {
	r := testenv.NewRepo(t)
	head := r.Commit(map[string]string{".gitignore": "ignored\n", "hidden": "1\n"})
	r.Git("update-index", "--assume-unchanged", "hidden")
	r.Write(map[string]string{"hidden": "22\n", "new": "3\n", "ignored": "4\n"})
	state := func() string { return r.Git("ls-files", "-v", "--stage") + r.Git("count-objects") }
	before := state()
	scratch, err := open(t, r).NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	if err := scratch.StageDisk(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	deltas, err := scratch.DiffIndex(t.Context(), head)
	if got := describe(deltas); got != ">new hidden>hidden" || err != nil || state() != before {
		t.Errorf("got %q, %v; the repository went from\n%s\nto\n%s", got, err, before, state())
	}
}

func TestVisibleUnderDoubtsWhatDiffersFromTheIndex(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{".gitignore": "*.log\n", "d/edited": "1", "d/same": "2", "outside": "3"})
	r.Write(map[string]string{"d/edited": "11", "d/new": "4", "d/x.log": "5"})
	visible, err := open(t, r).VisibleUnder(t.Context(), "d")
	var doubtful []string
	for _, e := range visible.Doubtful {
		doubtful = append(doubtful, e.Path)
	}
	if err != nil || len(visible.Settled) != 1 || !slices.Equal(doubtful, []string{"d/edited", "d/new"}) {
		t.Errorf("got %+v, %v", visible, err)
	}
}
