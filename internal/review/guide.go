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
	"github.com/gatepost/gatepost/internal/project"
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
			return mapSlice(entries, fs.DirEntry.Name), nil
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
			return mapSlice(entries, func(e change.Entry) string { return path.Base(e.Path) }), err
		},
		read: func(file string) ([]byte, error) {
			data, err := s.ReadFile(ctx, file)
			if err != nil {
				return data, err
			}
			entry, _ := s.Lookup(ctx, file)
			if entry.Mode == git.Symlink {
				target := path.Join(path.Dir(file), string(data))
				return s.ReadFile(ctx, target)
			}
			return data, nil
		},
	}
}

// Learnings returns all the learnings.
func (f Files) Learnings() ([]learnings.Learning, error) { return learnings.Load(f.read) }

// instruction is one AGENTS.md or CLAUDE.md.
type instruction struct{ path, text string }

// instructionFinder finds the instructions that govern a set of files.
type instructionFinder struct {
	Files
	byFolder map[string][]instruction
}

// foldersAbove lists the root and each folder above any of the paths, outermost first.
func foldersAbove(paths []string) []string {
	folders := []string{"."}
	seen := map[string]bool{".": true}
	for _, file := range paths {
		for dir := path.Dir(file); fs.ValidPath(strings.ToValidUTF8(dir, "?")) && !seen[dir]; dir = path.Dir(dir) {
			folders = append(folders, dir)
			seen[dir] = true
		}
	}
	slices.Sort(folders[1:])
	return folders
}

// instructions returns those that govern any of the paths, outermost first.
func (g *instructionFinder) instructions(paths []string) ([]instruction, error) {
	var all []instruction
	for _, dir := range foldersAbove(paths) {
		if _, known := g.byFolder[dir]; !known {
			found, err := g.readFolder(dir)
			if err != nil {
				return nil, fmt.Errorf("read the repository's instructions: %w", err)
			}
			g.byFolder[dir] = found
		}
		all = append(all, g.byFolder[dir]...)
	}
	return all, nil
}

// readFolder returns the instructions in one folder.
func (g *instructionFinder) readFolder(dir string) ([]instruction, error) {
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

// LearningsHere returns the learnings of the working tree around the current folder. If names of
// files or folders are given, it returns only those that apply to them.
func LearningsHere(ctx context.Context, names []string) ([]learnings.Learning, error) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if repo.Root == "" {
		return nil, errors.New("there is no working tree here: run from one")
	}
	all, err := OnDisk(repo.Root).Learnings()
	if err != nil || len(names) == 0 {
		return all, err
	}
	paths, err := expandPaths(repo.Root, names)
	if err != nil {
		return nil, err
	}
	return learnings.InScope(all, paths), nil
}

// expandPaths turns names into paths from the root. A folder stands for the files in it too, and
// a file need not exist yet.
func expandPaths(root string, names []string) ([]string, error) {
	var paths []string
	for _, name := range names {
		at, err := git.RepositoryPath(root, name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, at)
		// What cannot be listed adds nothing to the name itself.
		_ = fs.WalkDir(os.DirFS(filepath.Join(root, at)), ".", func(file string, entry fs.DirEntry, err error) error {
			isFolder := err == nil && entry.IsDir()
			if isFolder && (entry.Name() == ".git" || project.IsInstalled(file+"/")) {
				return fs.SkipDir
			}
			paths = append(paths, path.Join(at, file))
			return nil
		})
	}
	return paths, nil
}
