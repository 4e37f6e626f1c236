package learnings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

// Append adds a learning to the File of the working tree at root, unless it is there already.
// lock is a file outside the tree.
func Append(ctx context.Context, root, lock string, l Learning) error {
	if err := l.Validate(); err != nil {
		return fmt.Errorf("--scope: %w", err)
	}
	unlock, err := store.Lock(ctx, lock)
	if err != nil {
		return err
	}
	defer unlock()
	path, err := resolveFile(root)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte("# Learnings\n")
	} else if err != nil {
		return fmt.Errorf("read the learnings: %w", err)
	}
	data, err = extend(data, l)
	if err != nil {
		return err
	}
	return store.WriteFile(path, data, 0o644)
}

// resolveFile returns the path of the File, or of what it links to inside the working tree.
func resolveFile(root string) (string, error) {
	path := filepath.Join(root, File)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		inside, err := filepath.Rel(root, target)
		if err != nil || !filepath.IsLocal(inside) {
			return "", fmt.Errorf("%s is a link that leads out of the repository", File)
		}
		return target, nil
	}
	return path, nil
}

// extend returns the file with the learning at its end, in the file's own line endings.
func extend(data []byte, l Learning) ([]byte, error) {
	present, err := contains(data, l)
	if present || err != nil {
		return data, err
	}
	// UTF-8 cannot be appended to UTF-16, so such a file is converted. A UTF-8 byte order mark stays.
	decoded := text.Decode(data)
	isUTF8 := bytes.HasSuffix(data, decoded)
	if !isUTF8 {
		data = decoded
	}
	entry := "\n" + l.String()
	if !bytes.HasSuffix(data, []byte("\n")) {
		entry = "\n" + entry
	}
	if bytes.Contains(data, []byte("\r\n")) {
		entry = strings.ReplaceAll(entry, "\n", "\r\n")
	}
	data = append(data, entry...)
	readsBack, _ := contains(data, l)
	if !readsBack {
		return nil, fmt.Errorf("%s ends inside a code block: close it", File)
	}
	return data, nil
}

// contains reports whether a file has an entry with the learning's id, rule and scope.
func contains(data []byte, l Learning) (bool, error) {
	entries, err := Parse(File, data)
	found := slices.ContainsFunc(entries, func(e Learning) bool {
		return e.ID == l.ID && e.Rule == oneLine(l.Rule) && e.Scope == oneLine(l.Scope)
	})
	return found, err
}
