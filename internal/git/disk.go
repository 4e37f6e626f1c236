package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// DiskEntries returns, for each path, the entry that `git add` would store, without storing it.
// The entry is zero where the disk holds nothing that git can store under exactly that name. A
// folder is a Submodule if it is a repository with a commit, and otherwise a Folder without an id.
//
// Files are hashed here, side by side and in constant memory. Only those that git might convert
// on their way in are left to git.
func (r *Repo) DiskEntries(ctx context.Context, paths []string) ([]Entry, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var (
		files []diskFile
		rules conversions
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		rules, err = r.conversions(groupCtx, paths)
		return err
	})
	group.Go(func() (err error) {
		files, err = r.readDisk(groupCtx, paths)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	entries := make([]Entry, len(paths))
	var doubtful []*Entry
	for i, file := range files {
		entries[i] = file.Entry
		if file.Mode.IsFile() && rules.mayConvert(file) {
			doubtful = append(doubtful, &entries[i])
		}
	}
	return entries, r.convert(ctx, doubtful)
}

// diskFile is an entry made from the raw bytes on disk.
type diskFile struct {
	Entry
	hasCR, hasNUL bool
}

// batchSize is how many files of one folder a worker takes at a time.
const batchSize = 128

func (r *Repo) readDisk(ctx context.Context, paths []string) ([]diskFile, error) {
	folders := folderListings{root: r.Root, kinds: map[string]map[string]Mode{}}
	files := make([]diskFile, len(paths))
	hashers := sync.Pool{New: func() any { return newBlobHasher(r.sha256) }}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for next := 0; next < len(paths); {
		dir, _ := path.Split(paths[next])
		var batch []*diskFile
		for ; next < len(paths) && len(batch) < batchSize; next++ {
			parent, _ := path.Split(paths[next])
			if parent != dir {
				break
			}
			kind := folders.kindOf(paths[next])
			if kind != 0 {
				files[next].Entry = Entry{Path: paths[next], Mode: kind}
				batch = append(batch, &files[next])
			}
		}
		if len(batch) > 0 {
			group.Go(func() error {
				h, _ := hashers.Get().(*blobHasher)
				defer hashers.Put(h)
				return h.readBatch(ctx, filepath.Join(r.Root, dir), batch)
			})
		}
	}
	return files, cmp.Or(group.Wait(), folders.err)
}

// DiskKinds says of each path whether it is a Regular file, a Symlink, a Folder or, with 0, none.
// It goes by the folders' listings, since opening a path would follow a symlink above it and, on
// some systems, overlook the letter case.
func (r *Repo) DiskKinds(paths []string) ([]Mode, error) {
	folders := folderListings{root: r.Root, kinds: map[string]map[string]Mode{}}
	kinds := make([]Mode, len(paths))
	for i, file := range paths {
		kinds[i] = folders.kindOf(file)
	}
	return kinds, folders.err
}

// folderListings reads each folder once, when it is first asked about, and keeps the first error.
type folderListings struct {
	root  string
	kinds map[string]map[string]Mode
	err   error
}

func (l *folderListings) kindOf(file string) Mode {
	if file == "" {
		return Folder
	}
	dir, name := path.Split(file)
	dir = strings.TrimSuffix(dir, "/")
	listing, listed := l.kinds[dir]
	if !listed {
		if l.kindOf(dir) == Folder && l.err == nil {
			listing, l.err = listFolder(filepath.Join(l.root, dir))
		}
		l.kinds[dir] = listing
	}
	return listing[name]
}

func listFolder(dir string) (map[string]Mode, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	children, err := folder.ReadDir(-1)
	listing := make(map[string]Mode, len(children))
	for _, child := range children {
		kind := Mode(0)
		switch child.Type() {
		case 0:
			kind = Regular
		case fs.ModeSymlink:
			kind = Symlink
		case fs.ModeDir:
			kind = Folder
		}
		listing[child.Name()] = kind
		listing[precomposed(child.Name())] = kind
	}
	return listing, err
}

// OpenNested opens the repository whose top is exactly dir. It returns nil if there is none, as
// for a submodule that is not checked out.
func OpenNested(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	inner, err := Open(ctx, dir)
	if errors.Is(err, ErrNoRepository) {
		return nil, nil
	}
	if err != nil || inner.Root != dir {
		return nil, err
	}
	return inner, nil
}
