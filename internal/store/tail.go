package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// ReadTail returns the whole lines within the last size bytes of a file, and whether that is all of it.
func ReadTail(path string, size int64) (lines []byte, whole bool, err error) {
	// Opening a pipe would wait for a writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, false, err
	}
	if !info.Mode().IsRegular() {
		return nil, false, fmt.Errorf("%s is no ordinary file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	start := max(info.Size()-size, 0)
	lines = make([]byte, info.Size()-start)
	if _, err := io.ReadFull(io.NewSectionReader(file, start, info.Size()), lines); err != nil {
		return nil, false, fmt.Errorf("read %s: %w", path, err)
	}
	if start > 0 {
		_, lines, _ = bytes.Cut(lines, []byte("\n"))
	}
	return lines, start == 0, nil
}
