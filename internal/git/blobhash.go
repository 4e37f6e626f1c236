package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
)

// IsEmptyBlob reports whether id is that of an empty file, in either object format.
func IsEmptyBlob(id string) bool {
	return id == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391" || id == "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"
}

// blobHasher computes blob ids, one at a time.
type blobHasher struct {
	sum    hash.Hash
	buffer []byte
}

func newBlobHasher(isSHA256 bool) *blobHasher {
	if isSHA256 {
		return &blobHasher{sha256.New(), make([]byte, 64<<10)}
	}
	return &blobHasher{sha1.New(), make([]byte, 64<<10)}
}

// readBatch completes files of one folder, given their paths and their kinds.
func (h *blobHasher) readBatch(ctx context.Context, dir string, files []*diskFile) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	for _, file := range files {
		name := path.Base(file.Path)
		switch file.Mode {
		case Symlink:
			err = h.readLink(filepath.Join(dir, name), file)
		case Folder:
			err = readFolder(ctx, filepath.Join(dir, name), file)
		default:
			err = h.readFile(ctx, folder, name, file)
		}
		if err != nil {
			return fmt.Errorf("read %s: %w", file.Path, err)
		}
	}
	return nil
}

func (h *blobHasher) readLink(name string, file *diskFile) error {
	target, err := os.Readlink(name)
	h.start(int64(len(target)))
	h.sum.Write([]byte(filepath.ToSlash(target)))
	file.ID = h.id()
	return err
}

func (h *blobHasher) readFile(ctx context.Context, folder *os.File, name string, file *diskFile) error {
	content, size, executable, err := openIn(folder, name)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if executable {
		file.Mode = Executable
	}
	h.start(size)
	for size > 0 {
		chunk := h.buffer[:min(size, int64(len(h.buffer)))]
		if _, err := io.ReadFull(content, chunk); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		h.sum.Write(chunk)
		file.hasCR = file.hasCR || bytes.IndexByte(chunk, '\r') >= 0
		file.hasNUL = file.hasNUL || bytes.IndexByte(chunk, 0) >= 0
		size -= int64(len(chunk))
	}
	file.ID = h.id()
	return nil
}

func (h *blobHasher) start(size int64) {
	h.sum.Reset()
	header := append(h.buffer[:0], "blob "...)
	header = strconv.AppendInt(header, size, 10)
	h.sum.Write(append(header, 0))
}

func (h *blobHasher) id() string { return hex.EncodeToString(h.sum.Sum(h.buffer[:0])) }

// readFolder makes a Submodule of a folder that is a repository with a commit.
func readFolder(ctx context.Context, dir string, file *diskFile) error {
	inner, err := OpenNested(ctx, dir)
	if inner == nil {
		return err
	}
	defer inner.Close()
	if inner.Head != "" {
		file.Mode = Submodule
		file.ID = inner.Head
	}
	return nil
}
