package git

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRepositoryPath(t *testing.T) {
	dir := resolved(t.TempDir())
	root := filepath.Join(dir, "root")
	if err := os.Mkdir(root, 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"alias": root, "root/out": dir} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("this system makes no symlinks:", err)
		}
	}
	for name, want := range map[string]string{
		"root": ".", "alias": ".", "alias/a": "a", "alias/not/there/a": "not/there/a",
		"root/out": "out", "root/out/a": "", "rooted": "", ".": "",
	} {
		if got, err := RepositoryPath(root, filepath.Join(dir, name)); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, want)
		}
	}
}
