package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// maxExcessMisses is by how many the files that differ from their blobs may outnumber those that equal them
// before the rest are not tried. Where a checkout converts line endings, all differ.
const maxExcessMisses = 32

// ReadCheckedOut calls visit, from several goroutines, for each entry whose file in the working tree hashes to
// the entry's id, and returns the indexes of the others. That takes a third of the time that git needs to
// unpack the same bytes. The data is valid only during the call.
func (r *Repo) ReadCheckedOut(ctx context.Context, entries []Entry, limit int64, visit func(index int, o Object) error) (rest []int, err error) {
	visited := make([]bool, len(entries))
	if root, err := os.Open(r.Root); err == nil {
		defer func() { _ = root.Close() }()
		if err := r.visitCheckedOut(ctx, root, entries, limit, func(i int, o Object) error {
			visited[i] = true
			return visit(i, o)
		}); err != nil {
			return nil, err
		}
	}
	for i := range entries {
		if !visited[i] {
			rest = append(rest, i)
		}
	}
	return rest, nil
}

func (r *Repo) visitCheckedOut(ctx context.Context, root *os.File, entries []Entry, limit int64, visit func(int, Object) error) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			h := newBlobHasher(r.sha256)
			for excessMisses := 0; excessMisses < maxExcessMisses && ctx.Err() == nil; {
				i := int(taken.Add(1)) - 1
				if i >= len(entries) {
					break
				}
				data, ok := h.readIfEqual(root, entries[i], limit)
				if !ok {
					excessMisses++
					continue
				}
				excessMisses--
				if err := visit(i, Object{data, int64(len(data))}); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}

// readIfEqual reads an entry's file into the hasher's buffer, and reports whether it is the entry's blob.
func (h *blobHasher) readIfEqual(root *os.File, entry Entry, limit int64) ([]byte, bool) {
	content, size, _, err := openIn(root, filepath.FromSlash(entry.Path))
	if err != nil {
		return nil, false
	}
	defer func() { _ = content.Close() }()
	if size > limit {
		return nil, false
	}
	// The hasher writes the header and the id at the start of its buffer.
	const reserved = 64
	if needed := reserved + int(size); needed > len(h.buffer) {
		h.buffer = make([]byte, max(needed, 2*len(h.buffer)))
	}
	data := h.buffer[reserved:][:size]
	if _, err := io.ReadFull(content, data); err != nil {
		return nil, false
	}
	h.start(size)
	h.sum.Write(data)
	return data, h.id() == entry.ID
}
