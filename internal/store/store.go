// Package store writes files so that neither a crash nor a second process can tear them.
//
// A file is written under a temporary name beside its place and then renamed, so a reader sees the
// old content or the new. Whoever reads, alters and writes back holds a Lock meanwhile.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// WriteFile replaces path atomically and durably, making its folder if need be.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, (*os.File).Sync)
}

// WriteUnsynced is WriteFile without the wait for the disk, for data that can be computed again.
func WriteUnsynced(path string, data []byte) error { return write(path, data, 0o644, noFlush) }

// WriteScratch is WriteUnsynced for a file that only its owner may read.
func WriteScratch(path string, data []byte) error { return write(path, data, 0o600, noFlush) }

func noFlush(*os.File) error { return nil }

func write(path string, data []byte, perm fs.FileMode, flush func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Chmod(perm), flush(file), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("write %s: %w", path, err), os.Remove(file.Name()))
	}
	return nil
}

// Lock waits for the exclusive lock on the file at path, which it creates. The system releases
// the lock when the process dies, so none is ever stale.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
