package githubtest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// Git is the bare repository behind a Server. It is read with go-git, so that the fake's diffs
// do not come from the same program as those of the code under test.
type Git struct {
	// Dir is the repository's folder, which serves as a remote.
	Dir string

	t       T
	commits atomic.Int64
	diffs   map[[2]string][]fileDiff
}

func newGit(t T) *Git {
	g := &Git{Dir: filepath.Join(t.TempDir(), Name+".git"), t: t, diffs: map[[2]string][]fileDiff{}}
	repo, err := gogit.PlainInitWithOptions(g.Dir, &gogit.PlainInitOptions{
		Bare: true, InitOptions: gogit.InitOptions{DefaultBranch: plumbing.Main},
	})
	g.check(err)
	config, err := repo.Config()
	g.check(err)
	config.Raw.Section("uploadpack").SetOption("allowAnySHA1InWant", "true").SetOption("allowFilter", "true")
	g.check(repo.SetConfig(config))
	return g
}

// check panics, because it also runs on the server's goroutines, where a test cannot be stopped.
func (g *Git) check(err error) {
	if err != nil {
		g.t.Errorf("fake GitHub: repository: %v", err)
		panic(err)
	}
}

// open starts afresh each time: go-git would not notice a pack that was pushed in between.
func (g *Git) open() *gogit.Repository {
	repo, err := gogit.PlainOpen(g.Dir)
	g.check(err)
	return repo
}

// Commit stores a commit that holds exactly these files, and returns its id. It moves no branch.
func (g *Git) Commit(message string, files map[string]string, parents ...string) string {
	repo := g.open()
	author := gitobject.Signature{Name: "Test", Email: "test@example.com", When: time.Unix(1_700_000_000+g.commits.Add(1), 0).UTC()}
	commit := &gitobject.Commit{Author: author, Committer: author, Message: message + "\n", TreeHash: g.tree(repo, files)}
	for _, parent := range parents {
		commit.ParentHashes = append(commit.ParentHashes, plumbing.NewHash(parent))
	}
	return g.store(repo, commit.Encode).String()
}

func (g *Git) tree(repo *gogit.Repository, files map[string]string) plumbing.Hash {
	entries := map[string]gitobject.TreeEntry{} // by sort key: git orders a folder as if it ended in a slash
	folders := map[string]map[string]string{}
	for path, content := range files {
		if folder, rest, nested := strings.Cut(path, "/"); nested {
			if folders[folder] == nil {
				folders[folder] = map[string]string{}
			}
			folders[folder][rest] = content
			continue
		}
		entries[path] = gitobject.TreeEntry{Name: path, Mode: filemode.Regular, Hash: g.blob(repo, content)}
	}
	for name, inside := range folders {
		entries[name+"/"] = gitobject.TreeEntry{Name: name, Mode: filemode.Dir, Hash: g.tree(repo, inside)}
	}
	var tree gitobject.Tree
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		tree.Entries = append(tree.Entries, entries[key])
	}
	return g.store(repo, tree.Encode)
}

func (g *Git) blob(repo *gogit.Repository, content string) plumbing.Hash {
	return g.store(repo, func(o plumbing.EncodedObject) error {
		o.SetType(plumbing.BlobObject)
		w, err := o.Writer()
		if err == nil {
			_, err = w.Write([]byte(content))
		}
		return err
	})
}

func (g *Git) store(repo *gogit.Repository, encode func(plumbing.EncodedObject) error) plumbing.Hash {
	o := &plumbing.MemoryObject{}
	g.check(encode(o))
	if repo.Storer.HasEncodedObject(o.Hash()) != nil {
		_, err := repo.Storer.SetEncodedObject(o)
		g.check(err)
	}
	return o.Hash()
}

// SetBranch points a branch at a commit, as a push or a force push does.
func (g *Git) SetBranch(branch, commit string) { g.setRef("refs/heads/"+branch, commit) }

// setRef points any ref at a commit.
func (g *Git) setRef(ref, commit string) {
	g.check(g.open().Storer.SetReference(plumbing.NewHashReference(plumbing.ReferenceName(ref), plumbing.NewHash(commit))))
}

// Branch returns the commit that a branch points at, or "".
func (g *Git) Branch(branch string) string {
	ref, err := g.open().Reference(plumbing.NewBranchReferenceName(branch), true)
	if err != nil {
		return ""
	}
	return ref.Hash().String()
}

// commit returns nil for an unknown id.
func (g *Git) commit(id string) *gitobject.Commit {
	commit, _ := g.open().CommitObject(plumbing.NewHash(id))
	return commit
}

// mergeBase returns "" for unrelated commits.
func (g *Git) mergeBase(a, b string) string {
	bases, err := g.commit(a).MergeBase(g.commit(b))
	g.check(err)
	if len(bases) == 0 {
		return ""
	}
	return bases[0].Hash.String()
}

// between lists the commits that head has and base lacks, oldest first.
func (g *Git) between(base, head string) []*gitobject.Commit {
	seen := map[plumbing.Hash]bool{}
	var commits []*gitobject.Commit
	for _, tip := range []string{base, head} {
		commits = nil
		g.check(gitobject.NewCommitPreorderIter(g.commit(tip), seen, nil).ForEach(func(c *gitobject.Commit) error {
			seen[c.Hash] = true
			commits = append(commits, c)
			return nil
		}))
	}
	slices.Reverse(commits)
	return commits
}
