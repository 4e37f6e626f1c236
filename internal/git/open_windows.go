package git

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// openIn opens a file of an open folder. Windows has no executable bit.
func openIn(folder *os.File, name string) (content io.ReadCloser, size int64, executable bool, err error) {
	file, err := os.Open(filepath.Join(folder.Name(), name))
	if err != nil {
		return nil, 0, false, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, false, errors.Join(err, file.Close())
	}
	return file, info.Size(), false, nil
}
