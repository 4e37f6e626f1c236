package mirror

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"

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

// stampOf is 64-bit FNV-1a, written out because it runs for every file and hash/fnv would allocate.
func stampOf(dir string, n *node, info fs.FileInfo) stamp {
	const prime = 1099511628211
	h := uint64(14695981039346656037)
	for _, part := range [...]string{dir, info.Name(), n.id, n.source, n.version} {
		for i := range len(part) {
			h = (h ^ uint64(part[i])) * prime
		}
		h *= prime
	}
	for _, number := range [...]uint64{uint64(n.mode), uint64(info.Mode()), uint64(info.Size()), uint64(info.ModTime().UnixNano())} {
		for shift := 0; shift < 64; shift += 8 {
			h = (h ^ number>>shift&0xff) * prime
		}
	}
	return stamp(h)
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
