package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// DiskEntries returns, for each path, the entry that `git add` would store, without storing it.
// The entry is zero where the disk holds nothing that git can store under exactly that name. A
// folder is a Submodule if it is a repository with a commit, and otherwise a Folder without an id.
//
// Files are hashed here, side by side and in constant memory. Only those that git might convert
// on their way in are left to git.
func (r *Repo) DiskEntries(ctx context.Context, paths []string) ([]Entry, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var (
		files []diskFile
		rules conversions
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		rules, err = r.conversions(groupCtx, paths)
		return err
	})
	group.Go(func() (err error) {
		files, err = r.readDisk(groupCtx, paths)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	entries := make([]Entry, len(paths))
	var doubtful []*Entry
	for i, file := range files {
		if entries[i] = file.Entry; file.Mode.IsFile() && rules.mayConvert(file) {
			doubtful = append(doubtful, &entries[i])
		}
	}
	return entries, r.convert(ctx, doubtful)
}

// diskFile is an entry made from the raw bytes on disk.
type diskFile struct {
	Entry
	hasCR, hasNUL bool
}

func (r *Repo) readDisk(ctx context.Context, paths []string) ([]diskFile, error) {
	kinds, err := r.DiskKinds(paths)
	if err != nil {
		return nil, err
	}
	files := make([]diskFile, len(paths))
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		group.Go(func() (err error) {
			h := blobHasher{sum: sha1.New(), buffer: make([]byte, 64<<10)}
			if r.sha256 {
				h.sum = sha256.New()
			}
			for i := int(next.Add(1)) - 1; i < len(paths) && err == nil; i = int(next.Add(1)) - 1 {
				if kinds[i] != 0 {
					files[i], err = h.read(ctx, filepath.Join(r.Root, paths[i]), kinds[i])
					files[i].Path = paths[i]
				}
			}
			return err
		})
	}
	return files, group.Wait()
}

// DiskKinds says of each path whether it is a Regular file, a Symlink, a Folder or, with 0, none.
// It goes by the folders' listings, since opening a path would follow a symlink above it and, on
// some systems, overlook the letter case.
func (r *Repo) DiskKinds(paths []string) ([]Mode, error) {
	listings := map[string]map[string]Mode{}
	var failure error
	var kindOf func(file string) Mode
	kindOf = func(file string) Mode {
		if file == "." {
			return Folder
		}
		dir := path.Dir(file)
		listing, listed := listings[dir]
		if !listed {
			if failure == nil && kindOf(dir) == Folder {
				listing, failure = listFolder(filepath.Join(r.Root, dir))
			}
			listings[dir] = listing
		}
		return listing[path.Base(file)]
	}
	kinds := make([]Mode, len(paths))
	for i, file := range paths {
		kinds[i] = kindOf(file)
	}
	return kinds, failure
}

func listFolder(dir string) (map[string]Mode, error) {
	children, err := os.ReadDir(dir)
	listing := make(map[string]Mode, len(children))
	for _, child := range children {
		kind := Mode(0)
		switch child.Type() {
		case 0:
			kind = Regular
		case fs.ModeSymlink:
			kind = Symlink
		case fs.ModeDir:
			kind = Folder
		}
		listing[child.Name()] = kind
		listing[precomposed(child.Name())] = kind
	}
	return listing, err
}

// blobHasher computes blob ids, one at a time.
type blobHasher struct {
	sum    hash.Hash
	buffer []byte
}

func (h blobHasher) read(ctx context.Context, name string, kind Mode) (diskFile, error) {
	switch kind {
	case Symlink:
		target, err := os.Readlink(name)
		h.start(int64(len(target)))
		h.sum.Write([]byte(filepath.ToSlash(target)))
		return diskFile{Entry: Entry{Mode: Symlink, ID: h.id()}}, err
	case Folder:
		entry, err := folderEntry(ctx, name)
		return diskFile{Entry: entry}, err
	}
	return h.readFile(ctx, name)
}

func (h blobHasher) readFile(ctx context.Context, name string) (diskFile, error) {
	// Asking for O_NONBLOCK spares the calls with which Go would set and clear it for each file.
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return diskFile{}, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return diskFile{}, err
	}
	file := diskFile{Entry: Entry{Mode: Regular}}
	if info.Mode()&0o100 != 0 {
		file.Mode = Executable
	}
	h.start(info.Size())
	for left := info.Size(); left > 0; {
		chunk := h.buffer[:min(left, int64(len(h.buffer)))]
		_, err := io.ReadFull(f, chunk)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return diskFile{}, fmt.Errorf("read %s: %w", name, err)
		}
		h.sum.Write(chunk)
		file.hasCR = file.hasCR || bytes.IndexByte(chunk, '\r') >= 0
		file.hasNUL = file.hasNUL || bytes.IndexByte(chunk, 0) >= 0
		left -= int64(len(chunk))
	}
	file.ID = h.id()
	return file, nil
}

func (h blobHasher) start(size int64) {
	h.sum.Reset()
	h.sum.Write(append(strconv.AppendInt(append(h.buffer[:0], "blob "...), size, 10), 0))
}

func (h blobHasher) id() string { return hex.EncodeToString(h.sum.Sum(h.buffer[:0])) }

func folderEntry(ctx context.Context, dir string) (Entry, error) {
	inner, err := OpenNested(ctx, dir)
	if inner == nil {
		return Entry{Mode: Folder}, err
	}
	defer inner.Close()
	if inner.Head == "" {
		return Entry{Mode: Folder}, nil
	}
	return Entry{Mode: Submodule, ID: inner.Head}, nil
}

// OpenNested opens the repository whose top is exactly dir. It returns nil if there is none, as
// for a submodule that is not checked out.
func OpenNested(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return nil, nil
	}
	inner, err := Open(ctx, dir)
	if errors.Is(err, ErrNoRepository) {
		return nil, nil
	}
	if err != nil || inner.Root != dir {
		return nil, err
	}
	return inner, nil
}
