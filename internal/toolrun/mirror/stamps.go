package mirror

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/store"
)

// stamp is a hash of a file's place, of what was written there and of how the file looked just
// after. A file whose stamp is in the manifest is right; any other is written again. So a lost,
// old or damaged manifest costs time and nothing else.
type stamp uint64

type stampSet map[stamp]struct{}

func (s stampSet) has(mark stamp) bool {
	_, ok := s[mark]
	return ok
}

// The sizes between which a file may be a pointer of Git LFS.
const (
	minPointer = 120
	maxPointer = 140
)

// folderStamp is the part that the stamps of one folder's files share.
type folderStamp struct {
	dir   string
	start stamp
}

// stampsIn starts the stamps of the files in dir, where git writes under the given attributes.
func stampsIn(dir, attributes string) folderStamp {
	return folderStamp{dir: dir, start: newStamp.text(dir).text(attributes)}
}

func (l *layout) stampOf(in folderStamp, n *node, info fs.FileInfo) stamp {
	h := in.start.text(info.Name()).text(n.id).text(n.source).text(n.version)
	h = h.number(int64(n.mode)).number(int64(info.Mode())).number(info.Size())
	h = h.number(info.ModTime().UnixNano()).number(changeTime(info))
	if l.usesLFS && info.Size() >= minPointer && info.Size() <= maxPointer {
		// A pointer is right only until its file is downloaded, which shows in the working tree.
		file, _ := Within(l.mirrored, filepath.Join(in.dir, info.Name()))
		if onDisk, err := os.Lstat(filepath.Join(l.disk, file)); err == nil {
			h = h.number(onDisk.Size())
		}
	}
	return h
}

// placeStamp records only that a sync put something under this name in dir.
func placeStamp(dir, name string) stamp { return newStamp.text(dir).text(name) }

// The hash is 64-bit FNV-1a that takes a number in one step, written out because it runs for every
// file and hash/fnv would allocate.
const (
	newStamp stamp = 14695981039346656037
	fnvPrime stamp = 1099511628211
)

func (h stamp) text(s string) stamp {
	for i := range len(s) {
		h = (h ^ stamp(s[i])) * fnvPrime
	}
	return h * fnvPrime
}

func (h stamp) number(n int64) stamp {
	h = (h ^ stamp(n)) * fnvPrime
	// A product carries no high bit downward.
	return h ^ h>>32
}

// manifestHeader starts a manifest. Eight bytes follow for each stamp.
const manifestHeader = "gatepost mirror 1\n"

func readStamps(name string) stampSet {
	data, _ := os.ReadFile(name)
	data, ok := bytes.CutPrefix(data, []byte(manifestHeader))
	set := make(stampSet, len(data)/8)
	for ; ok && len(data) >= 8; data = data[8:] {
		set[stamp(binary.BigEndian.Uint64(data))] = struct{}{}
	}
	return set
}

func writeStamps(name string, stamps []stamp) error {
	data := append(make([]byte, 0, len(manifestHeader)+8*len(stamps)), manifestHeader...)
	for _, mark := range stamps {
		data = binary.BigEndian.AppendUint64(data, uint64(mark))
	}
	return store.WriteScratch(name, data)
}
