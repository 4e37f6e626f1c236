// Package audit has models review a whole project on four axes, and remembers what people decide
// about each finding.
//
// Open checks HEAD out into a worktree for the reviewers. Run or Record adds their findings to the
// store, Consolidate ranks them, and Decide accepts, declines or merges each. Cut groups the
// accepted ones into an epic, and Resolve marks that epic fixed. Close removes the worktree.
//
// The store is a file of JSON lines that is only ever appended to; a finding's status is what its
// lines add up to. It outlives each audit, so that a known finding is not raised again.
//
// A request that is turned down returns an *evidence.Refusal, and writes nothing.
package audit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
)

// The refusals of the verbs. Those of a report are in package evidence.
const (
	projectMissing       evidence.Code = "audit.project-missing"
	notAGitRepository    evidence.Code = "audit.not-a-git-repository"
	alreadyOpen          evidence.Code = "audit.already-open"
	worktreeExists       evidence.Code = "audit.worktree-exists"
	notOpen              evidence.Code = "audit.not-open"
	unknownFinding       evidence.Code = "audit.unknown-finding"
	unknownDecision      evidence.Code = "audit.unknown-decision"
	mergeWithoutSurvivor evidence.Code = "audit.merge-without-survivor"
	sameAsRefused        evidence.Code = "audit.same-as-refused"
	mergeIntoSelf        evidence.Code = "audit.merge-into-self"
	unknownSurvivor      evidence.Code = "audit.unknown-survivor"
	nothingAccepted      evidence.Code = "audit.nothing-accepted"
	unknownEpic          evidence.Code = "audit.unknown-epic"
	unknownFile          evidence.Code = "audit.unknown-file"
	unknownStatus        evidence.Code = "audit.unknown-status"
	worktreeMoved        evidence.Code = "audit.worktree-moved"
)

// The paths of an audit's state, from the project's root.
const (
	stateDir     = ".gatepost/audit"
	storeFile    = stateDir + "/findings.jsonl"
	manifestFile = stateDir + "/manifest.json"
	lockFile     = stateDir + "/lock"
	runLockFile  = stateDir + "/run.lock"
	runsDir      = stateDir + "/runs"
	// importedFile is another tool's store. It is read before ours, and never written.
	importedFile = ".blacksmith/findings.jsonl"
)

// Project is a repository with its audit state.
type Project struct {
	// Now is the clock.
	Now func() time.Time
	// Torn lists, as PATH:LINE, the lines that a crash cut short in the store as last read.
	Torn []string

	repo *git.Repo
}

// Find returns the project around dir. The caller must Release it.
func Find(ctx context.Context, dir string) (*Project, error) {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil || !info.IsDir() {
		return nil, projectMissing.Refuse("there is no folder %q", dir)
	}
	repo, err := git.Open(ctx, dir)
	noWorkingTree := err == nil && repo.Root == ""
	if errors.Is(err, git.ErrNoRepository) || noWorkingTree {
		return nil, notAGitRepository.Refuse("%s is not in the working tree of a git repository", dir)
	}
	if err != nil {
		return nil, err
	}
	return &Project{Now: time.Now, repo: repo}, nil
}

// Release ends the processes behind p.
func (p *Project) Release() { p.repo.Close() }

func (p *Project) path(file string) string { return filepath.Join(p.repo.Root, file) }

func (p *Project) now() time.Time { return p.Now().UTC().Truncate(time.Second) }

func (p *Project) hasState() bool {
	_, err := os.Stat(p.path(lockFile))
	return err == nil
}

// lock makes the state folder, which git ignores, and waits for the right to change it.
func (p *Project) lock(ctx context.Context) (unlock func(), err error) {
	if err := store.Ignore(p.path(stateDir), "# Gatepost's audit state\n*\n"); err != nil {
		return nil, err
	}
	return store.Lock(ctx, p.path(lockFile))
}

// read returns the store's content without a write. It waits for any append to finish.
func (p *Project) read(ctx context.Context) (*history, error) {
	if p.hasState() {
		unlock, err := store.Lock(ctx, p.path(lockFile))
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	return p.load()
}

// update appends the lines that plan returns, and lets no one else write in between. Before the
// state folder exists it also calls plan as a dry run, so that a refusal creates nothing.
func (p *Project) update(ctx context.Context, plan func(*history) ([]line, error)) error {
	if !p.hasState() {
		h, err := p.load()
		if err != nil {
			return err
		}
		if _, err := plan(h); err != nil {
			return err
		}
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	h, err := p.load()
	if err != nil {
		return err
	}
	lines, err := plan(h)
	if err != nil || len(lines) == 0 {
		return err
	}
	return appendLines(p.path(storeFile), h.ending, lines)
}
