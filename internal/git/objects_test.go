package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/text"
)

func TestAllFilesIsWhatGitLists(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := testenv.NewRepo(t)
		if err := os.RemoveAll(filepath.Join(r.Dir, ".git")); err != nil {
			t.Fatal(err)
		}
		r.Git("init", "--quiet", "--object-format="+format)
		// A folder sorts as if its name ended in a slash, which lies between the dot and the digit.
		files := map[string]string{"a.b": "", "a/b": "", "a0": "", "a-/é $x": "", "deep/er/and/deeper": "", "run": ""}
		for i := range 150 {
			files[fmt.Sprintf("wide/%d/same", i)] = "twin"
		}
		first := r.Commit(files)
		r.Git("update-index", "--chmod=+x", "run")
		r.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",a/module")
		r.Git("update-index", "--add", "--cacheinfo", "120000,"+r.Git("rev-parse", "HEAD:wide/1/same")+",link")
		r.Git("commit", "--quiet", "--message=modes")

		repo := open(t, r)
		want, err := repo.Files(t.Context(), repo.Head)
		if err != nil || len(want) != len(files)+2 {
			t.Fatalf("git lists %d files: %v", len(want), err)
		}
		got, err := repo.AllFiles(t.Context(), repo.Head)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", format, err, diff)
		}
	}
}

// readAll reads objects, and then spoils the bytes that it was given.
func readAll(t *testing.T, repo *git.Repo, limit int64, ids ...string) []string {
	t.Helper()
	contents := make([]string, len(ids))
	err := repo.ReadObjects(t.Context(), ids, limit, func(i int, o git.Object) error {
		contents[i] = string(o.Data)
		clear(o.Data)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return contents
}

func TestObjectsReadAgainAreTheSame(t *testing.T) {
	r := testenv.NewRepo(t)
	contents := []string{"small", strings.Repeat("m", 2*text.SniffLength), strings.Repeat("too large to keep", 200_000), "last"}
	r.Commit(map[string]string{"0": contents[0], "1": contents[1], "2": contents[2], "3": contents[3]})
	ids := strings.Fields(r.Git("rev-parse", "HEAD:0", "HEAD:1", "HEAD:2", "HEAD:3"))
	repo := open(t, r)
	var checks sync.WaitGroup
	for range 3 {
		checks.Go(func() {
			if !cmp.Equal(contents, readAll(t, repo, 16<<20, ids...)) {
				t.Error("a reader got other bytes")
			}
		})
	}
	checks.Wait()
	if start := readAll(t, repo, 10, ids[1])[0]; len(start) != text.SniffLength {
		t.Errorf("read %d bytes of a kept object that is over the limit", len(start))
	}

	if err := os.Remove(filepath.Join(r.Dir, ".git", "objects", ids[0][:2], ids[0][2:])); err != nil {
		t.Fatal(err)
	}
	if got := readAll(t, repo, 10, ids[0])[0]; got != contents[0] {
		t.Errorf("the object was not kept: %q", got)
	}
}

func TestANameThatCanMoveIsReadAfresh(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"a": "first"})
	repo := open(t, r)
	readAll(t, repo, 10, "HEAD:a")
	r.Commit(map[string]string{"a": "second"})
	if got := readAll(t, repo, 10, "HEAD:a")[0]; got != "second" {
		t.Errorf("HEAD:a = %q", got)
	}
}
