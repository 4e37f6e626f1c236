package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"time"
)

// FileStat is what an index remembers of a file, so that git need not read it to know that it is unchanged.
type FileStat struct {
	Size int64
	// Modified is in seconds since 1970.
	Modified int64
}

// writeIndex writes an index of version 2 (see gitformat-index) for entries sorted by path. stats
// is nil or has one element for each. `git update-index` could record sizes and times only by
// reading every file.
func (r *Repo) writeIndex(name string, entries []Entry, stats []FileStat) error {
	const (
		usualEntrySize = 104
		maxNameLength  = 0xfff
	)
	var zeros [16]byte
	data := make([]byte, 0, 64+usualEntrySize*len(entries))
	data = append(data, "DIRC\x00\x00\x00\x02"...)
	data = binary.BigEndian.AppendUint32(data, uint32(len(entries)))
	for i, entry := range entries {
		var stat FileStat
		if stats != nil {
			stat = stats[i]
		}
		start := len(data)
		data = append(data, zeros[:8]...) // ctime
		data = binary.BigEndian.AppendUint32(data, uint32(stat.Modified))
		data = append(data, zeros[:12]...) // nanoseconds, device, inode
		data = binary.BigEndian.AppendUint32(data, uint32(entry.Mode))
		data = append(data, zeros[:8]...) // user, group
		data = binary.BigEndian.AppendUint32(data, uint32(stat.Size))
		var err error
		data, err = hex.AppendDecode(data, []byte(entry.ID))
		if err != nil {
			return fmt.Errorf("the id of %s: %w", entry.Path, err)
		}
		data = binary.BigEndian.AppendUint16(data, uint16(min(len(entry.Path), maxNameLength)))
		data = append(data, entry.Path...)
		data = append(data, zeros[:8-(len(data)-start)%8]...)
	}
	checksum := sha1.New()
	if r.sha256 {
		checksum = sha256.New()
	}
	checksum.Write(data)
	if err := os.WriteFile(name, checksum.Sum(data), 0o600); err != nil {
		return err
	}
	// git reads the files that are no older than the index. The stats have whole seconds, so that
	// must take in every file of this second.
	return os.Chtimes(name, time.Time{}, time.Now().Truncate(time.Second))
}
