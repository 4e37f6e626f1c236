package git

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
)

// usualRoom holds the files of an everyday commit, which several checks read.
const usualRoom = 2 << 20

// keptObjects are the objects that a Repo has read, as far as there is room. Every caller gets
// bytes of its own, which it may alter.
type keptObjects struct {
	// loading is held while a few objects are read to be kept. Checks that want the same files then
	// wait for one process, which is quicker than starting one each.
	loading sync.Mutex

	mu   sync.Mutex
	byID map[string][]byte
	// used is the size of byID, which stays within usualRoom and extraRoom together.
	used, extraRoom int
	isFull          bool
}

// KeepObjects makes room for so many more bytes of the objects that r reads, for a caller who knows
// that they will be read again.
func (r *Repo) KeepObjects(size int) {
	k := &r.readers.kept
	k.mu.Lock()
	defer k.mu.Unlock()
	k.extraRoom = max(k.extraRoom, size)
	k.isFull = false
}

// find returns an object if it is kept and within the limit. The bytes are not yet the caller's own.
func (k *keptObjects) find(id string, limit int64) ([]byte, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	data, ok := k.byID[id]
	return data, ok && int64(len(data)) <= limit
}

// keep reports whether it has kept the object.
func (k *keptObjects) keep(id string, o Object) bool {
	if o.Truncated() || !namesOneObject(id) {
		return false
	}
	const overhead = 128
	size := len(o.Data) + overhead
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.isFull || k.used+size > usualRoom+k.extraRoom {
		k.isFull = true
		return false
	}
	if k.byID == nil {
		k.byID = map[string][]byte{}
	}
	k.byID[id] = bytes.Clone(o.Data)
	k.used += size
	return true
}

func (k *keptObjects) hasRoom() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !k.isFull
}

// namesOneObject reports whether a name starts with a full id. What "HEAD:file" names can change.
func namesOneObject(name string) bool {
	const shortestID = 40
	rest := strings.TrimLeft(name, "0123456789abcdef")
	return len(name)-len(rest) >= shortestID && (rest == "" || rest == "^{tree}")
}

var errNotKept = errors.New("the object was not kept")

// load reads objects to keep them, up to the first that cannot be kept.
func (r *Repo) load(ctx context.Context, ids []string, limit int64) error {
	k := &r.readers.kept
	k.loading.Lock()
	defer k.loading.Unlock()
	var missing []string
	for _, id := range ids {
		if _, ok := k.find(id, limit); !ok && namesOneObject(id) {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 || !k.hasRoom() {
		return nil
	}
	_, err := r.readBatch(ctx, missing, limit, func(i int, o Object) error {
		if !k.keep(missing[i], o) {
			return errNotKept
		}
		return nil
	})
	if errors.Is(err, errNotKept) {
		return nil
	}
	return err
}
