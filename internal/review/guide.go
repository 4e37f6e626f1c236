package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

// maxInstructions bounds one file of instructions, which is copied into many prompts.
const maxInstructions = 256 << 10

// Files is where the instructions and the learnings are read. A missing path is fs.ErrNotExist.
type Files struct {
	list func(dir string) ([]string, error)
	read func(file string) ([]byte, error)
}

// OnDisk reads a working tree. No symlink leads out of it.
func OnDisk(root string) Files {
	return Files{
		list: func(dir string) ([]string, error) {
			// A folder of the change may be gone from the disk, or be a file there.
			entries, _ := os.ReadDir(filepath.Join(root, dir))
			return keys(entries, fs.DirEntry.Name), nil
		},
		read: func(file string) ([]byte, error) {
			tree, err := os.OpenRoot(root)
			if err != nil {
				return nil, err
			}
			defer tree.Close()
			return tree.ReadFile(file)
		},
	}
}

// InSnapshot reads a commit, such as a pull request's base.
func InSnapshot(ctx context.Context, s *change.Snapshot) Files {
	return Files{
		list: func(dir string) ([]string, error) {
			entries, err := s.FilesIn(ctx, dir)
			return keys(entries, func(e change.Entry) string { return path.Base(e.Path) }), err
		},
		read: func(file string) ([]byte, error) {
			data, err := s.ReadFile(ctx, file)
			if entry, _ := s.Lookup(ctx, file); err == nil && entry.Mode == git.Symlink {
				return s.ReadFile(ctx, path.Join(path.Dir(file), string(data)))
			}
			return data, err
		},
	}
}

// Learnings returns all the learnings.
func (f Files) Learnings() ([]learnings.Learning, error) { return learnings.Load(f.read) }

// instruction is one AGENTS.md or CLAUDE.md.
type instruction struct{ path, text string }

// guide finds the instructions that govern a set of files.
type guide struct {
	Files
	byFolder map[string][]instruction
}

// instructions returns those at the root and in each folder above any of the paths, outermost first.
func (g *guide) instructions(paths []string) ([]instruction, error) {
	folders, seen := []string{"."}, map[string]bool{".": true}
	for _, file := range paths {
		for dir := path.Dir(file); fs.ValidPath(dir) && !seen[dir]; dir = path.Dir(dir) {
			folders, seen[dir] = append(folders, dir), true
		}
	}
	slices.Sort(folders[1:])
	var all []instruction
	for _, dir := range folders {
		if _, known := g.byFolder[dir]; !known {
			found, err := g.in(dir)
			if err != nil {
				return nil, fmt.Errorf("read the repository's instructions: %w", err)
			}
			g.byFolder[dir] = found
		}
		all = append(all, g.byFolder[dir]...)
	}
	return all, nil
}

func (g *guide) in(dir string) ([]instruction, error) {
	names, err := g.list(dir)
	if err != nil {
		return nil, err
	}
	var found []instruction
	for _, name := range names {
		if !strings.EqualFold(name, "AGENTS.md") && !strings.EqualFold(name, "CLAUDE.md") {
			continue
		}
		file := path.Join(dir, name)
		data, err := g.read(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case len(data) > maxInstructions:
			return nil, fmt.Errorf("%s is over the limit of %d KiB", file, maxInstructions>>10)
		}
		// One of the two is often a link to the other, or a copy.
		content := strings.TrimSpace(strings.Join(text.Lines(text.Decode(data)), "\n"))
		if !slices.ContainsFunc(found, func(i instruction) bool { return i.text == content }) {
			found = append(found, instruction{file, content})
		}
	}
	return found, nil
}
