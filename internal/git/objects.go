package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Object is the content of a git object.
type Object struct {
	Data []byte
	Size int64
}

// Truncated reports whether the object was over the limit, so that Data holds only its start.
func (o Object) Truncated() bool { return int64(len(o.Data)) < o.Size }

// objectsPerReader is the share of a batch that pays for starting another process.
const objectsPerReader = 64

// ReadObjects calls visit once for each id, from several goroutines. Of an object larger than
// limit it reads only enough to tell text from binary. A missing object is an error.
func (r *Repo) ReadObjects(ctx context.Context, ids []string, limit int64, visit func(index int, o Object) error) error {
	workers := min(runtime.GOMAXPROCS(0), (len(ids)+objectsPerReader-1)/objectsPerReader)
	group, ctx := errgroup.WithContext(ctx)
	for w := range workers {
		group.Go(func() error {
			next := len(ids) * w / workers
			end := len(ids) * (w + 1) / workers
			for next < end {
				done, err := r.readBatch(ctx, ids[next:end], limit, func(i int, o Object) error { return visit(next+i, o) })
				if err != nil {
					return err
				}
				next += done
			}
			return nil
		})
	}
	return group.Wait()
}

// readBatch reads objects through one process, up to and including the first that is over the
// limit: ending the process is quicker than draining a huge object.
func (r *Repo) readBatch(ctx context.Context, ids []string, limit int64, visit func(int, Object) error) (int, error) {
	reader, err := r.readers.take(ctx, r)
	if err != nil {
		return 0, err
	}
	// A failed write shows as a failed read.
	go func() { _, _ = io.WriteString(reader.pipe, strings.Join(ids, "\n")+"\n") }()
	for i, id := range ids {
		object, err := reader.next(limit)
		if err != nil {
			stderr := reader.pipe.Stop()
			return i, fmt.Errorf("read git object %s: %s: run `git fsck`, or fetch it again", id, strings.TrimSpace(err.Error()+" "+stderr))
		}
		err = visit(i, object)
		if err == nil {
			err = context.Cause(ctx)
		}
		if err != nil || object.Truncated() {
			reader.pipe.Stop()
			return i + 1, err
		}
	}
	r.readers.put(reader)
	return len(ids), nil
}

// reader is a running `git cat-file --batch`.
type reader struct {
	pipe *proc.Pipe
	out  *bufio.Reader
}

func (b *reader) next(limit int64) (Object, error) {
	header, err := b.out.ReadString('\n')
	if err != nil {
		return Object{}, err
	}
	last := header[strings.LastIndexByte(header, ' ')+1 : len(header)-1]
	size, err := strconv.ParseInt(last, 10, 64)
	if err != nil {
		return Object{}, fmt.Errorf("it is %s", last)
	}
	if size > max(limit, text.SniffLength) {
		data := make([]byte, text.SniffLength)
		_, err = io.ReadFull(b.out, data)
		return Object{data, size}, err
	}
	data := make([]byte, size+1) // a line feed follows the content
	_, err = io.ReadFull(b.out, data)
	return Object{data[:size], size}, err
}

// readers holds the idle readers of a Repo.
type readers struct {
	mu   sync.Mutex
	idle []*reader
}

func (p *readers) take(ctx context.Context, r *Repo) (*reader, error) {
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		defer p.mu.Unlock()
		idle := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return idle, nil
	}
	p.mu.Unlock()
	// The reader serves later calls too, so this call's end must not end it.
	pipe, err := proc.Start(context.WithoutCancel(ctx), r.command("cat-file", "--batch"))
	if err != nil {
		return nil, err
	}
	return &reader{pipe, bufio.NewReaderSize(pipe, 64<<10)}, nil
}

func (p *readers) put(b *reader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, b)
}

func (p *readers) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.idle {
		b.pipe.Stop()
	}
	p.idle = nil
}
