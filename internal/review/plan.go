package review

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

// Source is the name of the check, and so of its findings' source.
const Source = "review"

// version is that of the stored plan, manifest and state.
const version = 1

// The names in a round's folder.
const (
	planFile     = "jobs.json"
	manifestFile = "manifest.json"
	schemaFile   = "schema.json"
)

// Plan is a round's jobs and what they were made from.
type Plan struct {
	Version int `json:"version"`
	Round   int `json:"round"`
	// Comparison, Base and Head open the change again. Digest tells whether it is still the same.
	Comparison change.Comparison `json:"comparison"`
	Base       string            `json:"base"`
	Head       string            `json:"head"`
	Digest     string            `json:"digest"`
	// Since is the head of the last round, if only the commits after it are reviewed.
	Since string                `json:"since,omitempty"`
	Tree  *worktree.Fingerprint `json:"tree"`
	// Streams are the files in the tree to which the planning command's own output was redirected.
	Streams []string `json:"streams,omitempty"`
	// Files counts the changed files by treatment. Ignored and TooLarge name those that no reviewer sees.
	Files    map[Treatment]int `json:"files"`
	Ignored  []string          `json:"ignored,omitempty"`
	TooLarge []string          `json:"too_large,omitempty"`
	Jobs     []*Job            `json:"jobs"`
	// Blockers take more than a reviewer's word to resolve.
	Blockers []Blocker `json:"blockers,omitempty"`
	// Narrowed says that reviewers were asked only for what blocks.
	Narrowed bool `json:"narrowed,omitempty"`

	folder Folder
	// verified and combined wait for what inspect started.
	verified func() error
	combined func() (*answer.Review, error)
}

// digest identifies a change and the settings that choose its files.
func digest(c *change.Change, cfg *config.Config) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %s %q\n", c.Base.Commit, c.Head.Commit, cfg.Exclude)
	if c.Head.Commit == "" {
		for _, f := range c.Files {
			fmt.Fprintf(hash, "%q %q %o %s\n", f.Old.Path, f.New.Path, f.New.Mode, f.New.ID)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// latestPlan returns the plan of the latest round, or nil if there is none.
func (f Folder) latestPlan() (*Plan, error) {
	p := &Plan{folder: f}
	err := readJSON(f.current(planFile), p)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = p.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nremove it to plan the round again", f.current(planFile), err)
	}
	return p, nil
}

// validate checks a plan that was read from disk.
func (p *Plan) validate() error {
	if p.Version != version {
		return fmt.Errorf("it has version %d, and this Gatepost reads version %d", p.Version, version)
	}
	if p.Tree == nil || slices.ContainsFunc(p.Jobs, isMalformed) {
		return errors.New("it is not a plan that Gatepost wrote")
	}
	return nil
}

// isMalformed reports whether a stored job has a null in it, or a path that leaves the round's folder.
func isMalformed(j *Job) bool {
	if j == nil || slices.Contains(j.Hunks, nil) {
		return true
	}
	return !filepath.IsLocal(j.Prompt) || !filepath.IsLocal(j.Output)
}

// Path is where a file of the round lies.
func (p *Plan) Path(name string) string { return p.folder.current(filepath.FromSlash(name)) }

// Spec opens the plan's change again.
func (p *Plan) Spec() change.Spec {
	return change.Spec{Comparison: p.Comparison, Base: p.Base, Head: p.Head, ExactBase: true}
}
