//go:build !linux && !darwin

package mirror

import "io/fs"

// changeTime is not known here, so a file's size and modification time must do.
func changeTime(fs.FileInfo) int64 { return 0 }
