package mirror

import (
	"io/fs"
	"syscall"
)

// changeTime moves with every write to a file, even if the writer puts the modification time back.
func changeTime(info fs.FileInfo) int64 {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0
	}
	return stat.Ctimespec.Nano()
}
