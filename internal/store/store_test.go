package store

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWriteReplacesAndLeavesNothingBeside(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "state.json")
	for _, value := range []string{"first", "<second>"} {
		if err := WriteJSON(path, []string{value}); err != nil {
			t.Fatal(err)
		}
	}
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != "[\n  \"<second>\"\n]\n" || len(entries) != 1 {
		t.Errorf("%q among %v", data, entries)
	}
}

func TestAFailedWriteLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	occupied := filepath.Join(dir, "folder")
	if err := os.MkdirAll(filepath.Join(occupied, "inner"), 0o777); err != nil {
		t.Fatal(err)
	}
	err := WriteFile(occupied, nil, 0o644)
	entries, _ := os.ReadDir(dir)
	if err == nil || len(entries) != 1 {
		t.Errorf("error %v; the folder holds %v", err, entries)
	}
}

func TestLockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Lock(impatient, path); err == nil {
		t.Fatal("the lock was taken twice")
	}
	unlock()
	unlock, err = Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
}
