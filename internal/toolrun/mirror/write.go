package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/git"
)

// maxBlob is the size of the largest tracked file that a mirror takes.
const maxBlob = 1 << 30

func (s *syncer) writeMissing(ctx context.Context) error {
	slices.SortFunc(s.missing, func(a, b placed) int { return strings.Compare(a.name, b.name) })
	blobs := map[*git.Repo][]placed{}
	for _, p := range s.missing {
		err := context.Cause(ctx)
		switch {
		case err != nil:
		case p.repo != nil:
			blobs[p.repo] = append(blobs[p.repo], p)
		case p.target != "":
			err = symlink(p.target, p.name)
		default:
			err = s.writeCopy(p)
		}
		if err != nil {
			return err
		}
	}
	for repo, files := range blobs {
		ids := make([]string, len(files))
		for i, file := range files {
			ids[i] = file.id
		}
		if err := repo.ReadObjects(ctx, ids, maxBlob, func(i int, blob git.Object) error { return s.writeBlob(files[i], blob) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *syncer) writeBlob(p placed, blob git.Object) error {
	file, _ := Within(s.mirrored, p.name)
	if blob.Truncated() {
		return fmt.Errorf("%s is over the limit of %d GiB", file, maxBlob>>30)
	}
	// Where links cannot be made, git too checks one out as a file that holds its target.
	if p.mode == git.Symlink && symlink(s.redirect(file, filepath.FromSlash(string(blob.Data))), p.name) == nil {
		return s.record(p)
	}
	return s.writeFile(p, blob.Data)
}

func (s *syncer) writeCopy(p placed) error {
	data, err := os.ReadFile(p.source)
	// A tool would not get at these in the working tree either.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	if p.reroot && bytes.IndexByte(data, 0) < 0 {
		data = []byte(Reroot(string(data), s.disk, s.mirrored))
	}
	return s.writeFile(p, data)
}

func (s *syncer) writeFile(p placed, data []byte) error {
	perm := fs.FileMode(0o666)
	if p.mode == git.Executable {
		perm = 0o777
	}
	// O_EXCL never writes through a link.
	file, err := os.OpenFile(p.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s differs from another file only in letter case, which this file system cannot hold", filepath.Base(p.name))
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	// The kernel's clock for files ticks coarsely. With a finer time, even an instant rewrite shows.
	if err = errors.Join(err, file.Close(), os.Chtimes(p.name, time.Time{}, time.Now())); err != nil {
		return err
	}
	return s.record(p)
}

func (s *syncer) record(p placed) error {
	info, err := os.Lstat(p.name)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stamps = append(s.stamps, stampOf(filepath.Dir(p.name), p.node, info))
	return nil
}

// Reroot replaces the folder from with to, wherever text names it or something below it.
func Reroot(text, from, to string) string {
	var b strings.Builder
	for from != "" {
		before, after, found := strings.Cut(text, from)
		if !found {
			break
		}
		b.WriteString(before)
		if continuesName(before, len(before)-1) || continuesName(after, 0) {
			b.WriteString(from)
		} else {
			b.WriteString(to)
		}
		text = after
	}
	return b.String() + text
}

// continuesName reports whether the byte at i, if there is one, could be part of a file's name.
func continuesName(text string, i int) bool {
	return i >= 0 && i < len(text) && !strings.ContainsRune("/\\\"'`:;,=!()[]<> \t\r\n", rune(text[i]))
}
