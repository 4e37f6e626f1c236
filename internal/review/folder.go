package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

// The names in a target's folder.
const (
	stateFile  = "state.json"
	currentDir = "current" // the latest round
	archiveDir = "rounds"
	ignoreFile = ".gitignore"
	roundLock  = "round.lock"
	stateLock  = "state.lock"
)

// ignoreRules hide Gatepost's own files and no others, since --out may name any folder.
const ignoreRules = "# Gatepost's review state\n/.gitignore\n/state.json\n/.state.json.*\n/state.lock\n/round.lock\n/current/\n/rounds/\n"

// Folder holds the state and the rounds of one target.
type Folder struct {
	// Dir is absolute.
	Dir string
	// Target names what is under review, such as a branch.
	Target string
	// Root is the working tree in which reviewers run, and GitDir its git folder.
	Root, GitDir string
}

// Locate finds a target's folder, which need not exist. The target defaults to the current branch,
// and the folder, out, to .gatepost/review/TARGET.
func Locate(ctx context.Context, repo *git.Repo, target, out string) (Folder, error) {
	if repo.Root == "" {
		return Folder{}, errors.New("there is no working tree here: a review needs one")
	}
	if target == "" {
		branch, err := repo.CurrentBranch(ctx)
		if err != nil {
			return Folder{}, err
		}
		target = cmp.Or(branch, "detached")
	}
	if out == "" {
		out = filepath.Join(repo.Root, ".gatepost", "review", folderName(target))
	}
	dir, err := filepath.Abs(out)
	return Folder{Dir: dir, Target: target, Root: repo.Root, GitDir: repo.GitDir}, err
}

// LocateHere is Locate in the repository around the current folder.
func LocateHere(ctx context.Context, target, out string) (Folder, error) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return Folder{}, err
	}
	defer repo.Close()
	return Locate(ctx, repo, target, out)
}

// folderName makes a target one path element that every system allows.
func folderName(target string) string {
	name := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '.', r == '_':
			return r
		case r == '/':
			return '+'
		}
		return '-'
	}, target)
	if strings.Trim(name, ".") != name {
		return "_" + name + "_"
	}
	return name
}

func (f Folder) current(names ...string) string {
	return filepath.Join(append([]string{f.Dir, currentDir}, names...)...)
}

// Lock makes the folder and waits until no other process is working on its round.
func (f Folder) Lock(ctx context.Context) (unlock func(), err error) {
	return f.lock(ctx, roundLock)
}

func (f Folder) lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := f.prepare(); err != nil {
		return nil, err
	}
	return store.Lock(ctx, filepath.Join(f.Dir, name))
}

// prepare creates the folder with a .gitignore, so that its files are never committed and never
// count as drift. It refuses a folder that serves something else.
func (f Folder) prepare() error {
	path := filepath.Join(f.Dir, ignoreFile)
	rules, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("use %s for the review: %w", f.Dir, err)
	}
	prepared := strings.Join(text.Lines(rules), "\n")+"\n" == ignoreRules
	if prepared {
		return nil
	}
	if f.hasOtherUse(rules) {
		return fmt.Errorf("%s is in use for something else: give --out a folder of its own", f.Dir)
	}
	if len(rules) > 0 {
		return nil
	}
	// Written in place: a killed process would leave a temporary file that nothing ignores yet.
	mkdirErr := os.MkdirAll(f.Dir, 0o777)
	writeErr := os.WriteFile(path, []byte(ignoreRules), 0o666)
	return errors.Join(mkdirErr, writeErr)
}

// hasOtherUse reports whether a folder whose .gitignore, rules, is not ours is unfit for a review.
func (f Folder) hasOtherUse(rules []byte) bool {
	inTree, _ := git.RepositoryPath(f.Root, f.Dir) // empty outside the repository
	isRoot := inTree == "."
	hiddenFromGit := inTree == "" || strings.TrimSpace(string(rules)) == "*"
	hasOtherRules := len(rules) > 0 && !hiddenFromGit
	hasOtherCurrent := exists(f.current()) && !exists(filepath.Join(f.Dir, roundLock))
	return isRoot || hasOtherRules || hasOtherCurrent
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// archive moves the current round aside in one step. What a killed run left without a plan is removed.
func (f Folder) archive(old *Plan, finished bool) error {
	if old == nil {
		return os.RemoveAll(f.current())
	}
	name := fmt.Sprintf("round-%d", old.Round)
	if !finished {
		name += "-unfinished"
	}
	if err := os.MkdirAll(filepath.Join(f.Dir, archiveDir), 0o777); err != nil {
		return err
	}
	archived := filepath.Join(f.Dir, archiveDir, name)
	free := archived
	for n := 2; exists(free); n++ {
		free = fmt.Sprintf("%s.%d", archived, n)
	}
	return os.Rename(f.current(), free)
}

func readJSON[T any](path string, value *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return strictjson.Unmarshal(data, value)
}

// Resume takes the folder's Lock and returns the plan of its latest round, which must exist.
func (f Folder) Resume(ctx context.Context) (p *Plan, unlock func(), err error) {
	unplanned := fmt.Errorf("%s has no planned round in %s: run `gatepost review plan`", f.Target, f.Dir)
	if !exists(f.Dir) {
		return nil, nil, unplanned
	}
	unlock, err = f.Lock(ctx)
	if err != nil {
		return nil, nil, err
	}
	p, err = f.latestPlan()
	if p == nil {
		unlock()
		return nil, nil, cmp.Or(err, unplanned)
	}
	return p, unlock, nil
}
