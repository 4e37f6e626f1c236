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
	path := filepath.Join(root, File)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if inside, err := filepath.Rel(root, target); err != nil || !filepath.IsLocal(inside) {
			return fmt.Errorf("%s is a link that leads out of the repository", File)
		}
		path = target
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte("# Learnings\n")
	} else if err != nil {
		return fmt.Errorf("read the learnings: %w", err)
	}
	if data, err = extend(data, l); err != nil {
		return err
	}
	return store.WriteFile(path, data, 0o644)
}

// extend returns the file with the learning at its end, in the file's own line endings.
func extend(data []byte, l Learning) ([]byte, error) {
	holds := func(data []byte) (bool, error) {
		entries, err := Parse(File, data)
		return slices.ContainsFunc(entries, func(e Learning) bool {
			return e.ID == l.ID && e.Rule == oneLine(l.Rule) && e.Scope == oneLine(l.Scope)
		}), err
	}
	if held, err := holds(data); held || err != nil {
		return data, err
	}
	if decoded := text.Decode(data); !bytes.HasSuffix(data, decoded) {
		data = decoded // UTF-16, which UTF-8 cannot follow
	}
	entry := "\n" + l.String()
	if !bytes.HasSuffix(data, []byte("\n")) {
		entry = "\n" + entry
	}
	if bytes.Contains(data, []byte("\r\n")) {
		entry = strings.ReplaceAll(entry, "\n", "\r\n")
	}
	data = append(data, entry...)
	if held, _ := holds(data); !held {
		return nil, fmt.Errorf("%s ends inside a code block: close it", File)
	}
	return data, nil
}
