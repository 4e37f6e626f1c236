package mirror

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store/cache"
)

// layout is all that one sync should leave in the mirror.
type layout struct {
	// disk is the top of the working tree, if there is one, and mirrored stands for it.
	disk, mirrored string
	// top is the highest folder that is imitated, and root is the repository's.
	top, root *node
	// tracked has a node for each file of the snapshot, in its order.
	tracked []node
	// linked are the paths at or below which there are stand-ins.
	linked []string
	// pnpMaps are the copies whose text depends on what is linked.
	pnpMaps []*node
	// conversionKey changes with the settings under which git writes files.
	conversionKey string
	usesLFS       bool
	// opened are the repositories of submodules.
	opened []*git.Repo
	// folders are filled in by the sync.
	folders []placed
}

// layOut plans what the mirror is to hold. The caller must close the layout, even after an error.
func (m *Mirror) layOut(ctx context.Context, repo *git.Repo, contents Contents) (*layout, error) {
	l := &layout{
		disk: repo.Root, mirrored: m.Root, top: newFolder(),
		conversionKey: cache.Key(fmt.Sprint(contents.Conversion)), usesLFS: contents.Conversion.UsesLFS(),
	}
	l.addAncestors(m.home.owner)
	var err error
	l.tracked, err = l.addTracked(ctx, &origin{repo: repo}, contents.Files)
	if err != nil {
		return l, err
	}
	l.addExtras("", contents.Extras)
	for _, mapping := range l.pnpMaps {
		mapping.version += cache.Key(l.linked...)
	}
	for _, file := range contents.Caches {
		l.addCache(file)
	}
	return l, l.copyEmbedded(ctx)
}

// attributesOf returns what a walk works out as the attributes of a file's place.
func (l *layout) attributesOf(file string) string {
	key := l.conversionKey
	dir := l.root
	for name := range strings.SplitSeq(file, "/") {
		if attributes := dir.children[".gitattributes"]; attributes != nil {
			key += attributes.id
		}
		dir = dir.children[name]
	}
	return key
}

func (l *layout) close() {
	for _, repo := range l.opened {
		repo.Close()
	}
}

// maxNeighbours is the size of the largest folder above the repository whose entries are linked.
const maxNeighbours = 500

// addAncestors adds the folders down to the root, with links to the repository's neighbours, for what
// a build takes from outside: a replaced Go module, a path dependency, a node_modules further up.
func (l *layout) addAncestors(owner string) {
	l.root = l.top
	dir, names := ancestry(owner)
	for _, name := range names {
		parent := l.root
		l.root = parent.folder(name)
		if l.disk != "" {
			parent.addNeighbours(dir)
		}
		dir = filepath.Join(dir, name)
	}
}

func (n *node) addNeighbours(dir string) {
	neighbours, _ := os.ReadDir(dir)
	if len(neighbours) > maxNeighbours {
		return
	}
	for _, neighbour := range neighbours {
		if neighbour.Name() != ".git" {
			n.add(neighbour.Name(), &node{mode: git.Symlink, target: filepath.Join(dir, neighbour.Name()), isNeighbour: true})
		}
	}
}

// addTracked adds a repository's files, and returns a node for each.
func (l *layout) addTracked(ctx context.Context, from *origin, files []git.Entry) ([]node, error) {
	top := l.root.folder(from.dir)
	nodes := make([]node, len(files))
	// The files are sorted, so most are in the same folder as the one before.
	parent := top
	parentDir := ""
	for i, file := range files {
		dir, name := path.Split(file.Path)
		if dir != parentDir {
			parentDir = dir
			parent = nil
			if isPlain(dir) {
				parent = top.folder(strings.TrimSuffix(dir, "/"))
			}
		}
		if parent == nil || name == "" || !isPlain(name) {
			return nil, fmt.Errorf("%q is not a path that can be checked out", file.Path)
		}
		if file.Mode != git.Submodule {
			nodes[i] = node{mode: file.Mode, id: file.ID, origin: from}
			parent.children[name] = &nodes[i]
			continue
		}
		parent.children[name] = newFolder()
		if err := l.addSubmodule(ctx, path.Join(from.dir, file.Path), file.ID); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// isPlain reports whether a path stays where it is put. git can store some that do not.
func isPlain(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		isReserved := name == "." || name == ".." || strings.EqualFold(name, ".git")
		hasWindowsSeparator := filepath.Separator == '\\' && strings.ContainsAny(name, `\:`)
		if isReserved || hasWindowsSeparator {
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
	if _, err := l.addTracked(ctx, &origin{repo: repo, dir: dir}, files); err != nil {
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
