package mirror

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
)

func (f *fixture) wantGit(want string, args ...string) {
	f.t.Helper()
	if got := f.At(f.Root).Git(args...); got != want {
		f.t.Errorf("git %s: got %q, want %q", strings.Join(args, " "), got, want)
	}
}

func (f *fixture) wantFile(name, want string) {
	f.t.Helper()
	got, err := os.ReadFile(filepath.Join(f.Root, name))
	if err != nil || string(got) != want {
		f.t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
	}
}

func TestTheMirrorIsARepositoryAtTheBase(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		f := newFixture(t, "--object-format="+format)
		f.base = f.Commit(map[string]string{"same": "1", "edited": "1", ".gitignore": "node_modules/\n"})
		f.Git("tag", "v1")
		head := f.Commit(map[string]string{"edited": "2", "dir/é new": "1", "node_modules/dep/x": ""})
		f.sync(head)
		f.wantGit(f.base, "rev-parse", "HEAD")
		f.wantGit("v1", "describe", "--tags")
		f.wantGit("A  dir/é new\x00M  edited\x00", "status", "--porcelain", "-z")
		f.wantGit("", "diff-files")
		f.wantGit("", "diff", "--cached", "main")

		// An edit of the same size, in the second of the sync, shows.
		f.At(f.Root).Write(map[string]string{"same": "2"})
		f.wantGit("same", "diff", "--name-only")
	}
}

func TestWithoutABaseEverythingIsNew(t *testing.T) {
	f := newFixture(t)
	head := f.Commit(map[string]string{"a": "1"})
	f.repo.Head = head
	f.sync(head)
	f.wantGit("A\ta", "diff", "--name-status", "HEAD")
}

func TestGitInTheMirrorReachesNothingOfTheUsers(t *testing.T) {
	f := newFixture(t)
	hooks := t.TempDir()
	must(t, os.WriteFile(filepath.Join(hooks, "pre-commit"), []byte("#!/bin/sh\nexit 1\n"), 0o777))
	global := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(global, []byte("[user]\nname=T\nemail=t@example.com\n[core]\nhooksPath="+hooks+"\n"), 0o666))
	t.Setenv("GIT_CONFIG_GLOBAL", global)
	f.Git("remote", "add", "origin", "https://user:not-a-real-token@example.com/r")
	f.base = f.Commit(map[string]string{"a": "1"})
	f.repo.Head = f.base
	f.sync(f.base)
	objects := f.Git("count-objects")

	f.wantGit("main", "branch", "--show-current")
	f.wantGit("", "remote")
	f.At(f.Root).Git("commit", "--allow-empty", "--message=no hook stops this")
	if f.Git("rev-parse", "main") != f.base || f.Git("count-objects") != objects {
		t.Error("a commit in the mirror reached the repository")
	}
	if !f.Disturbed(t.Context()) {
		t.Error("the commit went unnoticed")
	}
	f.sync(f.base)
	f.wantGit(f.base, "rev-parse", "HEAD")
}

func TestFilesAreAsInACheckout(t *testing.T) {
	f := newFixture(t)
	f.Git("config", "filter.case.clean", "tr a-z A-Z")
	f.Git("config", "filter.case.smudge", "tr A-Z a-z")
	head := f.Commit(map[string]string{
		".gitattributes": "*.enc filter=case\n", "bat/.gitattributes": "*.bat eol=crlf\n",
		"a.enc": "secret\n", "bat/a.bat": "one\r\n", "plain": "one\n",
	})
	// The snapshot's attributes count, not those on disk.
	f.Write(map[string]string{".gitattributes": ""})
	f.sync(head)
	f.wantFile("a.enc", "secret\n")
	f.wantFile("bat/a.bat", "one\r\n")
	f.wantFile("plain", "one\n")
	f.wantGit("", "diff", "--name-only")

	f.Git("checkout", ".gitattributes")
	f.Git("rm", "--quiet", "bat/.gitattributes")
	f.Git("commit", "--message=no eol")
	f.sync("HEAD")
	f.wantFile("bat/a.bat", "one\n")
	f.Git("config", "core.autocrlf", "true")
	f.sync("HEAD")
	f.wantFile("plain", "one\r\n")
}

func TestLFSFilesAreWholeIfTheyWereDownloaded(t *testing.T) {
	testenv.Need(t, "git-lfs")
	f := newFixture(t)
	f.Git("lfs", "install", "--local")
	head := f.Commit(map[string]string{".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "large"})
	pointer := f.Git("show", "HEAD:a.bin") + "\n"
	objects := filepath.Join(f.Dir, ".git", "lfs", "objects")
	must(t, os.Rename(objects, objects+".away"))
	f.Write(map[string]string{"a.bin": pointer})
	f.sync(head)
	f.wantFile("a.bin", pointer)

	must(t, os.RemoveAll(objects))
	must(t, os.Rename(objects+".away", objects))
	f.Write(map[string]string{"a.bin": "large"})
	f.sync(head)
	f.wantFile("a.bin", "large")
}

func TestChangedListsWhatAToolWrote(t *testing.T) {
	f := newFixture(t)
	f.sync(f.Commit(map[string]string{"edited": "1", "touched": "1", "sly": "1", "gone/a": "1", "same": "1"}))
	if f.Disturbed(t.Context()) {
		t.Fatal("disturbed before any write")
	}
	sly := filepath.Join(f.Root, "sly")
	before, err := os.Stat(sly)
	must(t, err)
	f.At(f.Root).Write(map[string]string{"edited": "2", "touched": "1", "sly": "2", "new/dir/file": "", ".eslintcache": ""})
	must(t, os.Chtimes(sly, before.ModTime(), before.ModTime()))
	must(t, os.RemoveAll(filepath.Join(f.Root, "gone")))
	changed, err := f.Changed(t.Context())
	must(t, err)
	if diff := cmp.Diff([]string{"edited", "gone/a", "new/dir/file", "sly"}, changed); diff != "" {
		t.Error(diff)
	}
}

func TestAPassingFileDisturbsAndACacheDoesNot(t *testing.T) {
	f := newFixture(t)
	f.caches = []string{"tmp/lint.json"}
	head := f.Commit(map[string]string{"src/a": "1", ".gitignore": "node_modules\n", "node_modules/dep/x": ""})
	f.sync(head)
	caches := map[string]string{".eslintcache": "1", "node_modules/.cache/x": "2", "tmp/lint.json": "3"}
	f.At(f.Root).Write(caches)
	if f.Disturbed(t.Context()) {
		t.Error("a cache disturbed the mirror")
	}
	f.sync(head)
	for name, content := range caches {
		f.wantFile(name, content)
	}
	f.At(f.Root).Run("sh", "-c", "sleep 0.02; touch src/b; rm src/b")
	if !f.Disturbed(t.Context()) {
		t.Error("a file that came and went was missed")
	}
}

func TestATrackedFolderNamedLikeACacheGoesWithItsSnapshot(t *testing.T) {
	f := newFixture(t)
	without := f.Commit(map[string]string{"a": "1"})
	f.sync(f.Commit(map[string]string{".cache/lib.js": "1"}))
	f.sync(without)
	if diff := cmp.Diff(map[string]string{"a": "1"}, f.contents()); diff != "" {
		t.Error(diff)
	}
}
