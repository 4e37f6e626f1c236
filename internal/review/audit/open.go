package audit

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
)

// manifest describes the open audit. There is none between audits.
type manifest struct {
	Version     int                   `json:"version"`
	AuditID     string                `json:"audit_id"`
	OpenedAt    time.Time             `json:"opened_at"`
	Worktree    string                `json:"worktree"`
	Fingerprint *worktree.Fingerprint `json:"fingerprint"`
	// Answered lists the axes that Run has recorded.
	Answered []evidence.Axis `json:"answered,omitempty"`
}

func (p *Project) manifest() (*manifest, error) {
	data, err := os.ReadFile(p.path(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notOpen.Refuse("no audit is open in %s: run `gatepost audit open`", p.repo.Root)
	}
	var m manifest
	if err == nil {
		err = strictjson.Unmarshal(data, &m)
	}
	switch {
	case m.Version > version:
		return nil, fmt.Errorf("%s is of version %d: upgrade Gatepost", manifestFile, m.Version)
	case err == nil && (m.AuditID == "" || !filepath.IsAbs(m.Worktree) || m.Fingerprint == nil):
		err = errors.New("it lacks audit_id, worktree or fingerprint")
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w (deleting it abandons the open audit, and loses no finding)", manifestFile, err)
	}
	return &m, nil
}

func (p *Project) saveManifest(m *manifest) error {
	var data bytes.Buffer
	if err := terminal.WriteJSON(&data, m); err != nil {
		return err
	}
	return store.WriteFile(p.path(manifestFile), data.Bytes(), 0o644)
}

// Opened is the outcome of Open.
type Opened struct {
	AuditID  string          `json:"audit_id"`
	Worktree string          `json:"worktree"`
	Head     string          `json:"head"`
	Axes     []evidence.Axis `json:"axes"`
	// Live holds the findings whose repeats the store suppresses.
	Live []*Finding `json:"live"`
}

// Open starts an audit of HEAD in a new worktree at dir, or in the cache folder if dir is empty.
func (p *Project) Open(ctx context.Context, dir string) (*Opened, error) {
	dir, err := p.worktreePath(dir)
	if err != nil {
		return nil, err
	}
	if err := p.mayOpen(dir); err != nil {
		return nil, err
	}
	h, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := p.mayOpen(dir); err != nil {
		return nil, err
	}
	now := p.now()
	m := &manifest{Version: version, AuditID: newAuditID(now), OpenedAt: now, Worktree: dir}
	// Run's lock file is created now, so that a refused Run creates nothing.
	if err := os.WriteFile(p.path(runLockFile), nil, 0o666); err != nil {
		return nil, err
	}
	if err := p.repo.AddWorktree(ctx, dir, p.repo.Head); err != nil {
		return nil, err
	}
	m.Fingerprint, err = worktree.Take(ctx, dir)
	if err == nil {
		err = p.saveManifest(m)
	}
	if err != nil {
		return nil, errors.Join(err, p.repo.RemoveWorktree(context.WithoutCancel(ctx), dir))
	}
	live := h.where(func(f *Finding) bool { return f.suppresses(f.Severity, now) })
	return &Opened{AuditID: m.AuditID, Worktree: dir, Head: p.repo.Head, Axes: evidence.Axes(), Live: live}, nil
}

func newAuditID(now time.Time) string {
	return now.Format("20060102-") + strings.ToLower(rand.Text()[:8])
}

func (p *Project) worktreePath(dir string) (string, error) {
	if dir == "" {
		parent, err := cache.Dir("audit")
		if err != nil {
			return "", err
		}
		dir = filepath.Join(parent, filepath.Base(p.repo.Root)+"-"+cache.Key(p.repo.Root)[:8])
	}
	if _, err := git.RepositoryPath(p.repo.Root, dir); err == nil {
		return "", fmt.Errorf("the audit's worktree would be inside the project, at %s: name another folder with --worktree", dir)
	}
	return filepath.Abs(dir)
}

// mayOpen refuses if an audit is open, there is no commit, or the worktree's folder is taken.
func (p *Project) mayOpen(dir string) error {
	m, err := p.manifest()
	_, noneOpen := errors.AsType[*evidence.Refusal](err)
	switch {
	case err == nil:
		return alreadyOpen.Refuse("audit %s is open at %s: close it first", m.AuditID, m.Worktree)
	case !noneOpen:
		return err
	case p.repo.Head == "":
		return notAGitRepository.Refuse("%s has no commit to audit", p.repo.Root)
	}
	if _, err := os.Lstat(dir); err == nil {
		return worktreeExists.Refuse("%s is there already: remove it (`git worktree remove` if an earlier audit left it), or name another with --worktree", dir)
	}
	return nil
}

func (m *manifest) worktreeIsGone() bool {
	_, err := os.Lstat(m.Worktree)
	return errors.Is(err, fs.ErrNotExist)
}

// compare checks the worktree against the fingerprint taken when the audit opened.
func (m *manifest) compare(ctx context.Context) (*worktree.Report, error) {
	// Without its .git file, git would look at whatever repository lies above.
	if _, err := os.Lstat(filepath.Join(m.Worktree, ".git")); err != nil {
		return nil, git.ErrNoRepository
	}
	return worktree.Verify(ctx, m.Worktree, m.Fingerprint)
}

// verify refuses if the worktree is not as it was. The report is nil if it could not be compared.
func (m *manifest) verify(ctx context.Context) (*worktree.Report, error) {
	report, err := m.compare(ctx)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return nil, worktreeMoved.Refuse("%s is gone, or no longer a worktree: close the audit with --force and open another", m.Worktree)
	case err == nil && !report.Unchanged:
		return report, worktreeMoved.Refuse("in %s, %s. Undo that, or close the audit with --force", m.Worktree, report.Violation.Error)
	}
	return report, err
}

// Closed is the outcome of Close.
type Closed struct {
	AuditID  string `json:"audit_id"`
	Worktree string `json:"worktree"`
	// Verified is whether the worktree could be compared with its fingerprint, and Unchanged whether it matched.
	Verified  bool             `json:"verified"`
	Unchanged bool             `json:"unchanged"`
	Drift     []worktree.Drift `json:"drift"`
	// Left says why git would not remove the worktree, which is then still there.
	Left string `json:"left,omitempty"`
}

// Close ends the open audit and removes its worktree. Unless forced, it refuses one that changed.
func (p *Project) Close(ctx context.Context, force bool) (*Closed, error) {
	if _, err := p.manifest(); err != nil {
		return nil, err
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	m, err := p.manifest()
	if err != nil {
		return nil, err
	}
	closed := &Closed{AuditID: m.AuditID, Worktree: m.Worktree, Drift: []worktree.Drift{}}
	gone := m.worktreeIsGone()
	report, err := m.verify(ctx)
	if err != nil && !gone && !force {
		return nil, err
	}
	if report != nil {
		closed.Verified = true
		closed.Unchanged = report.Unchanged
		closed.Drift = report.Drift
	}
	// Only git removes the folder: it checks that the path in the manifest is a worktree of ours.
	err = p.repo.RemoveWorktree(ctx, m.Worktree)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil || gone:
	case force:
		closed.Left = err.Error()
	default:
		return nil, fmt.Errorf("%w (--force closes the audit all the same)", err)
	}
	return closed, errors.Join(os.RemoveAll(p.path(runsDir)), os.Remove(p.path(manifestFile)))
}
