package fence

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// maxSize is several times what any model takes in.
const maxSize = 16 << 20

// Read returns text for a prompt: UTF-8, with line feeds. name is for errors.
func Read(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxSize {
		return "", fmt.Errorf("%s is over the limit of %d MiB", name, maxSize>>20)
	}
	decoded := text.Decode(data)
	if text.IsBinary(decoded) {
		return "", fmt.Errorf("%s is binary: a prompt takes text", name)
	}
	return strings.ReplaceAll(string(decoded), "\r\n", "\n"), nil
}

// ReadFile is Read for a file.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Read(path, file)
}
