package home

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gatepost/gatepost/internal/git"
)

func TestAnExistingHarnessIsTheHome(t *testing.T) {
	repo := &git.Repo{Root: t.TempDir()}
	for _, want := range []string{gatepost, harness} {
		if h, err := Of(repo); err != nil || h.Name != want {
			t.Errorf("got %s, %v, want %s", h.Name, err, want)
		}
		if err := os.MkdirAll(filepath.Join(repo.Root, harness), 0o777); err != nil {
			t.Fatal(err)
		}
	}
}
