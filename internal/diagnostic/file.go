package diagnostic

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// ReadFile returns a file's bytes. One that is too large is refused before it is read.
func ReadFile(file string, stdin io.Reader) ([]byte, error) {
	from := stdin
	if file != Stdin {
		f, err := os.Open(file)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, pathErr.Err
		}
		defer f.Close()
		info, err := f.Stat()
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			return nil, errors.New("it is a folder: name a file or a glob")
		case info.Size() > maxSize:
			return nil, errTooLarge
		}
		from = f
	}
	if from == nil {
		return nil, errors.New("there is none here: name a file")
	}
	data, err := readAll(from)
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	return data, err
}

// readAll reads a little more than maxSize at most. A file's size spares it the copies of a growing buffer.
func readAll(from io.Reader) ([]byte, error) {
	limited := io.LimitReader(from, maxSize+1)
	file, isFile := from.(*os.File)
	if !isFile {
		return io.ReadAll(limited)
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return io.ReadAll(limited)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxSize)+bytes.MinRead))
	_, err = buffer.ReadFrom(limited)
	return buffer.Bytes(), err
}
