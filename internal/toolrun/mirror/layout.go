package mirror

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
)

// node is one thing that the mirror should hold: a folder, a blob, a copy or a link.
type node struct {
	children map[string]*node
	mode     git.Mode
	// id is a blob's, in repo.
	id   string
	repo *git.Repo
	// source is the real file that a copy is made of, and version tells when that has changed.
	source, version string
	// reroot makes a copy name the mirror wherever its source names the working tree.
	reroot bool
	// target is where a link leads.
	target string
}

func newFolder() *node { return &node{mode: git.Folder, children: map[string]*node{}} }

// folder returns the folder at a path, adding it if need be, or nil if a file is in the way.
func (n *node) folder(dir string) *node {
	if dir == "" || dir == "." {
		return n
	}
	for name := range strings.SplitSeq(dir, "/") {
		if n.children[name] == nil {
			n.children[name] = newFolder()
		}
		if n = n.children[name]; n.mode != git.Folder {
			return nil
		}
	}
	return n
}

// add puts child at a path, unless something is there already.
func (n *node) add(file string, child *node) {
	if parent := n.folder(path.Dir(file)); parent != nil && parent.children[path.Base(file)] == nil {
		parent.children[path.Base(file)] = child
	}
}

func link(target string) *node { return &node{mode: git.Symlink, target: target} }

// layout is all that one sync should leave in the mirror.
type layout struct {
	// disk is the top of the working tree, if there is one, and mirrored stands for it.
	disk, mirrored string
	top, root      *node
	// opened are the repositories of submodules.
	opened []*git.Repo
}

func (l *layout) close() {
	for _, repo := range l.opened {
		repo.Close()
	}
}

// maxNeighbours is the size of the largest folder above the repository whose entries are linked.
const maxNeighbours = 500

// newLayout starts with links to the repository's neighbours, for what a build takes from
// outside: a replaced Go module, a path dependency, a node_modules further up.
func (m *Mirror) newLayout(disk string) *layout {
	l := &layout{disk: disk, mirrored: m.Root, top: newFolder()}
	l.root = l.top
	dir, names := ancestry(m.home.owner)
	for _, name := range names {
		parent := l.root
		l.root = parent.folder(name)
		if neighbours, _ := os.ReadDir(dir); len(neighbours) <= maxNeighbours && disk != "" {
			for _, neighbour := range neighbours {
				if neighbour.Name() != ".git" {
					parent.add(neighbour.Name(), link(filepath.Join(dir, neighbour.Name())))
				}
			}
		}
		dir = filepath.Join(dir, name)
	}
	return l
}

// addTracked adds a repository's files below the folder prefix.
func (l *layout) addTracked(ctx context.Context, repo *git.Repo, prefix string, files []git.Entry) error {
	top := l.root.folder(prefix)
	nodes := make([]node, len(files))
	parentDir, parent := "", top
	for i, file := range files {
		dir, name := path.Split(file.Path)
		if dir != parentDir {
			if !isPlain(strings.TrimSuffix(dir, "/")) {
				return fmt.Errorf("%q is not a path that can be checked out", file.Path)
			}
			parentDir, parent = dir, top.folder(strings.TrimSuffix(dir, "/"))
		}
		if parent == nil || name == "" || !isPlain(name) {
			return fmt.Errorf("%q is not a path that can be checked out", file.Path)
		}
		if file.Mode != git.Submodule {
			nodes[i] = node{mode: file.Mode, id: file.ID, repo: repo}
			parent.children[name] = &nodes[i]
			continue
		}
		parent.children[name] = newFolder()
		if err := l.addSubmodule(ctx, path.Join(prefix, file.Path), file.ID); err != nil {
			return err
		}
	}
	return nil
}

// isPlain reports whether a path stays where it is put. git can store some that do not.
func isPlain(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if name == "." || name == ".." || strings.EqualFold(name, ".git") || filepath.Separator == '\\' && strings.ContainsAny(name, `\:`) {
			return false
		}
	}
	return true
}

// addSubmodule adds a submodule at the commit that the snapshot records, whatever is checked out
// in it. One that is not checked out at all stays an empty folder, as on disk.
func (l *layout) addSubmodule(ctx context.Context, dir, commit string) error {
	if l.disk == "" || !exists(filepath.Join(l.disk, dir, ".git")) {
		return nil
	}
	repo, err := git.Open(ctx, filepath.Join(l.disk, dir))
	if err != nil {
		return fmt.Errorf("open the submodule %s: %w", dir, err)
	}
	l.opened = append(l.opened, repo)
	files, err := repo.Files(ctx, commit)
	if err != nil {
		return fmt.Errorf("the submodule %s lacks commit %.12s: fetch it there (%w)", dir, commit, err)
	}
	if err := l.addTracked(ctx, repo, dir, files); err != nil {
		return err
	}
	survey, err := repo.Survey(ctx)
	l.addExtras(dir, FindExtras(repo.Root, survey))
	return err
}

// redirect returns the target that a link at file needs in the mirror. A place in the working
// tree becomes the same place in the mirror, and any other stays the place that it was.
func (l *layout) redirect(file, target string) string {
	if l.disk == "" {
		return target
	}
	place := target
	if !filepath.IsAbs(target) {
		place = filepath.Join(l.disk, filepath.Dir(file), target)
	}
	rel, inside := Within(l.disk, place)
	switch {
	case !inside:
		return place
	case filepath.IsAbs(target):
		return filepath.Join(l.mirrored, rel)
	}
	return target
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
