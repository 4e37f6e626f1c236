// Package review runs rounds of model review on a change: it plans jobs, holds their answers to
// a contract, and merges them into a ledger that lasts from round to round.
//
// A round lives in files, and two writes commit it: jobs.json ends its planning and state.json
// its merge. A process that is killed anywhere else leaves nothing that the next cannot resume.
package review

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/answer"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/learnings"
	"github.com/gatepost/gatepost/internal/shape"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/worktree"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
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
	// Streams are files of the tree that took the planning command's own output.
	Streams []string `json:"streams,omitempty"`
	// Files counts the manifest. Ignored and TooLarge name what no reviewer sees.
	Files    map[Treatment]int `json:"files"`
	Ignored  []string          `json:"ignored,omitempty"`
	TooLarge []string          `json:"too_large,omitempty"`
	Jobs     []*Job            `json:"jobs"`

	folder Folder
}

// Request asks for a round.
type Request struct {
	Folder Folder
	Change *change.Change
	Config *config.Config
	// Guidance is where the instructions and the learnings come from.
	Guidance Files
	// Ledger is what earlier rounds found, and Round the number of this one.
	Ledger ledger.Ledger
	Round  int
	// Full reviews the whole change even after a fast-forward.
	Full bool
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

// Current returns the plan of the latest round, or nil if there is none.
func (f Folder) Current() (*Plan, error) {
	p := &Plan{folder: f}
	err := readJSON(f.current(planFile), p)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
	case p.Version != version:
		err = fmt.Errorf("it has version %d, and this Gatepost reads version %d", p.Version, version)
	case p.Tree == nil || slices.ContainsFunc(p.Jobs, func(j *Job) bool {
		return j == nil || slices.Contains(j.Hunks, nil) || !filepath.IsLocal(j.Prompt) || !filepath.IsLocal(j.Output)
	}):
		err = errors.New("it is not a plan that Gatepost wrote")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nremove it to plan the round again", f.current(planFile), err)
	}
	return p, nil
}

// Plan returns the round's plan: the one under way if it still holds, or else a new one. The
// caller holds the folder's Lock.
func (r *Request) Plan(ctx context.Context) (*Plan, error) {
	old, err := r.Folder.Current()
	if err != nil {
		return nil, err
	}
	if old != nil && old.Round == r.Round && old.Digest == digest(r.Change, r.Config) && (!r.Full || old.Since == "") {
		if err := old.Verify(ctx); !errors.Is(err, ErrVoid) {
			return old, err
		}
	}
	if err := r.Folder.archive(old, old != nil && old.Round < r.Round); err != nil {
		return nil, fmt.Errorf("archive the last round: %w", err)
	}
	return r.newPlan(ctx)
}

func (r *Request) newPlan(ctx context.Context) (*Plan, error) {
	c := r.Change
	p := &Plan{
		Version: version, Round: r.Round, folder: r.Folder, Files: map[Treatment]int{},
		Comparison: c.Comparison, Base: c.Base.Commit, Head: c.Head.Commit, Digest: digest(c, r.Config),
	}
	var files []File
	var open []finding.Finding
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { p.Tree, err = worktree.Take(groupCtx, r.Folder.Root); return err })
	group.Go(func() (err error) { open, err = toAnswerFor(groupCtx, c, r.Ledger); return err })
	group.Go(func() (err error) {
		var fresh []change.File
		if p.Since, fresh, err = r.unreviewed(groupCtx); err == nil {
			files, err = manifest(groupCtx, c, fresh, r.Config)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p.describe(files)
	p.Jobs = divide(files, open)
	if err := r.writePrompts(ctx, p, open); err != nil {
		return nil, err
	}
	if err := store.WriteJSON(p.Path(manifestFile), storedManifest{version, files}); err != nil {
		return nil, err
	}
	return p, store.WriteJSON(p.Path(planFile), p)
}

type storedManifest struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`
}

func (p *Plan) describe(files []File) {
	for _, f := range files {
		p.Files[f.Treatment]++
		if f.Treatment == Ignored {
			p.Ignored = append(p.Ignored, f.Path)
		} else if f.TooLarge {
			p.TooLarge = append(p.TooLarge, f.Path)
		}
	}
	for path := range p.Tree.Entries {
		if isOwnStream(filepath.Join(p.folder.Root, path)) {
			p.Streams = append(p.Streams, path)
		}
	}
}

// unreviewed returns what is left to review: the commits since the last finished round, if the
// head has only moved forward from there on the same base, and else the whole change.
func (r *Request) unreviewed(ctx context.Context) (since string, files []change.File, err error) {
	c, repo := r.Change, git.From(r.Change.Git)
	last := lastReport(r.Ledger)
	if r.Full || c.Head.Commit == "" || last.Finished == "" || last.Base != "" && last.Base != c.Base.Commit {
		return "", c.Files, nil
	}
	// A commit that cannot be found was rewritten, which is an answer and no error.
	isAncestor := func(a, b string) bool { base, _ := repo.MergeBase(ctx, a, b); return base == a }
	since, _ = repo.Commit(ctx, last.Finished)
	if since == "" || !isAncestor(since, c.Head.Commit) || c.Base.Commit != "" && !isAncestor(c.Base.Commit, since) {
		return "", c.Files, nil
	}
	files, err = repo.DiffCommits(ctx, since, c.Head.Commit)
	return since, files, err
}

// lastReport is the reviewer's latest report. One in another format, as a fork's is taken to be,
// is none to build on: there silence resolves, so each round must see everything.
func lastReport(l ledger.Ledger) ledger.Source {
	for _, s := range l.Sources {
		if s.Name == Source && s.Format == finding.FormatReview {
			return s
		}
	}
	return ledger.Source{}
}

func (r *Request) writePrompts(ctx context.Context, p *Plan, open []finding.Finding) error {
	all, err := r.Guidance.Learnings()
	if err != nil {
		return err
	}
	b := briefing{schema: shape.Schema[answer.Review](), since: p.Since}
	if b.code, err = r.Change.Head.ReadLines(ctx, keys(open, func(f finding.Finding) string { return f.File })); err != nil {
		return err
	}
	g := guide{r.Guidance, map[string][]instruction{}}
	for _, job := range p.Jobs {
		instructions, err := g.instructions(job.paths())
		if err != nil {
			return err
		}
		rules := learnings.InScope(all, job.paths())
		job.Rules = keys(rules, func(l learnings.Learning) string { return l.ID })
		// A reviewer that outlives a killed run must not answer for a later plan under the same name.
		job.Prompt, job.Output = "prompts/"+job.ID+".md", fmt.Sprintf("answers/%s.%.8s.json", job.ID, p.Digest)
		if err := store.WriteScratch(p.Path(job.Prompt), b.prompt(job, instructions, rules)); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(p.Path("answers"), 0o777), store.WriteScratch(p.Path(schemaFile), b.schema))
}

// Path is where a file of the round lies.
func (p *Plan) Path(name string) string { return p.folder.current(filepath.FromSlash(name)) }

// Spec opens the plan's change again.
func (p *Plan) Spec() change.Spec {
	return change.Spec{Comparison: p.Comparison, Base: p.Base, Head: p.Head, ExactBase: true}
}
