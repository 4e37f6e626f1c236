package change_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// contents reads a whole snapshot, and holds Lookup to the listing on the way.
func contents(t *testing.T, s *change.Snapshot) map[string]string {
	t.Helper()
	entries, err := s.Files(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, err := s.ReadFile(t.Context(), entry.Path)
		if found, _ := s.Lookup(t.Context(), entry.Path); err != nil || found != entry {
			t.Fatalf("%s: Lookup = %v, ReadFile: %v", entry.Path, found, err)
		}
		files[entry.Path] = string(data)
	}
	return files
}

func TestComparisons(t *testing.T) {
	r := testenv.NewRepo(t)
	first := map[string]string{".gitignore": "*.log", "a/b/kept": "kept", "moved": "some text", "file": "then a folder", "dir/x": "then a link"}
	r.Commit(first)
	r.Git("branch", "other")
	r.Git("mv", "moved", "a/moved")
	r.Commit(nil)
	r.Git("switch", "-q", "other")
	r.Commit(map[string]string{"later": "on the base branch"})
	r.Git("switch", "-q", "main")
	r.Stage(map[string]string{"a/b/kept": "staged"})
	if err := errors.Join(os.Remove(filepath.Join(r.Dir, "file")), os.RemoveAll(filepath.Join(r.Dir, "dir")),
		os.Symlink("a", filepath.Join(r.Dir, "dir"))); err != nil {
		t.Fatal(err)
	}
	r.Write(map[string]string{"a/b/kept": "on disk", "file/in": "untracked", "x.log": "ignored"})
	r.Git("init", "-q", "nested")

	head := map[string]string{".gitignore": "*.log", "a/b/kept": "kept", "a/moved": "some text", "file": "then a folder", "dir/x": "then a link"}
	index := map[string]string{".gitignore": "*.log", "a/b/kept": "staged", "a/moved": "some text", "file": "then a folder", "dir/x": "then a link"}
	disk := map[string]string{".gitignore": "*.log", "a/b/kept": "on disk", "a/moved": "some text", "file/in": "untracked", "dir": "a"}
	for name, c := range map[string]struct {
		spec                change.Spec
		base, head, renames map[string]string
	}{
		"staged":   {change.Spec{}, head, index, map[string]string{}},
		"worktree": {change.Spec{Comparison: change.Worktree}, head, disk, map[string]string{}},
		"all":      {change.Spec{Comparison: change.All}, map[string]string{}, disk, map[string]string{}},
		"commits":  {change.Spec{Comparison: change.Commits, Base: "other"}, first, head, map[string]string{"moved": "a/moved"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.spec.Dir = filepath.Join(r.Dir, "a")
			got, err := change.Open(t.Context(), c.spec)
			if err != nil {
				t.Fatal(err)
			}
			defer got.Close()
			if diff := cmp.Diff([]map[string]string{c.base, c.head, c.renames},
				[]map[string]string{contents(t, got.Base), contents(t, got.Head), got.Renames()}); diff != "" {
				t.Error(diff)
			}
			for _, absent := range []string{"moved", "a", "a/b/kept/below", "../x", ""} {
				if _, err := got.Head.ReadFile(t.Context(), absent); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("ReadFile(%q): %v", absent, err)
				}
			}
		})
	}
}

func TestReadingGoesOnPastAnOversizedFile(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Stage(map[string]string{"a": "first", "b": strings.Repeat("x", change.MaxFileSize+1), "c": "\ufefflast\r\nline"})
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	got, err := c.Head.ReadLines(t.Context(), []string{"a", "b", "c", "missing"})
	if diff := cmp.Diff(map[string][]string{"a": {"first"}, "c": {"last", "line"}}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := c.Head.ReadFile(t.Context(), "b"); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("ReadFile: %v", err)
	}
}
