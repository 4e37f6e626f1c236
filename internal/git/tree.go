package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Mode is the kind of a tree entry, as git numbers it.
type Mode uint32

// The modes that git stores.
const (
	Folder     Mode = 0o040000
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// IsFile reports whether the entry is an ordinary file, executable or not.
func (m Mode) IsFile() bool { return m&0o170000 == 0o100000 }

// Entry is a path with its mode and object id. The zero Entry is a path that does not exist.
type Entry struct {
	Path string
	Mode Mode
	ID   string
}

func parseEntry(path, mode, id string) (Entry, error) {
	m, err := strconv.ParseUint(mode, 8, 32)
	if err != nil {
		return Entry{}, fmt.Errorf("git gave %q the mode %q", path, mode)
	}
	if m == 0 {
		return Entry{}, nil
	}
	return Entry{Path: path, Mode: Mode(m), ID: id}, nil
}

// Files lists a commit's files, symlinks and submodules, sorted by path: all of them, or those
// at or below the given literal paths.
func (r *Repo) Files(ctx context.Context, commit string, under ...string) ([]Entry, error) {
	if commit == "" {
		return nil, nil
	}
	args := append([]string{"ls-tree", "-r", "-z", "--full-tree", commit, "--"}, under...)
	records, err := r.literal().fields(ctx, args...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(records))
	for i, record := range records {
		meta, path, _ := strings.Cut(record, "\t")
		mode, rest, _ := strings.Cut(meta, " ")
		_, id, _ := strings.Cut(rest, " ")
		if entries[i], err = parseEntry(path, mode, id); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// Children lists one tree, named by its own id or by a commit's. Paths are bare names.
func (r *Repo) Children(ctx context.Context, treeish string) ([]Entry, error) {
	var data []byte
	err := r.ReadObjects(ctx, []string{treeish + "^{tree}"}, math.MaxInt32, func(_ int, tree Object) error {
		data = tree.Data
		return nil
	})
	if err != nil {
		return nil, err
	}
	idSize := len(r.treeish("")) / 2
	var entries []Entry
	for len(data) > 0 {
		meta, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(meta), " ")
		if len(rest) < idSize {
			return nil, fmt.Errorf("tree %s is cut short: run `git fsck`", treeish)
		}
		entry, err := parseEntry(name, mode, hex.EncodeToString(rest[:idSize]))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
		data = rest[idSize:]
	}
	return entries, nil
}
