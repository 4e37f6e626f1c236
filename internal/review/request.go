package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/review/learnings"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/treegate/worktree"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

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

// Plan returns the round's plan: the one under way if it still holds, or else a new one. The
// caller holds the folder's Lock.
func (r *Request) Plan(ctx context.Context) (*Plan, error) {
	old, err := r.Folder.latestPlan()
	if err != nil {
		return nil, err
	}
	if old != nil && old.Round == r.Round && old.Digest == digest(r.Change, r.Config) && (!r.Full || old.Since == "") {
		if err := old.Verify(ctx); !errors.Is(err, errVoid) {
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
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		repo, err := git.From(c.Git).Plain(groupCtx)
		if err != nil {
			return err
		}
		defer repo.Close()
		p.Tree, err = worktree.TakeIn(groupCtx, repo)
		return err
	})
	group.Go(func() error { return r.writeJobs(groupCtx, p) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for path := range p.Tree.Entries {
		if isOwnStream(filepath.Join(p.folder.Root, path)) {
			p.Streams = append(p.Streams, path)
		}
	}
	data, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return p, store.WriteUnsynced(p.Path(planFile), data)
}

// writeJobs fills in the plan's jobs, and writes every file of the round but the plan itself.
func (r *Request) writeJobs(ctx context.Context, p *Plan) error {
	open, err := toAnswerFor(ctx, r.Change, r.Ledger)
	if err != nil {
		return err
	}
	var fresh []change.File
	if p.Since, fresh, err = r.unreviewed(ctx); err != nil {
		return err
	}
	files, err := manifest(ctx, r.Change, fresh, r.Config)
	if err != nil {
		return err
	}
	p.describe(files)
	p.Jobs = divide(files, open)
	if err := errors.Join(os.MkdirAll(p.Path("prompts"), 0o777), os.MkdirAll(p.Path("answers"), 0o777)); err != nil {
		return err
	}
	var writes errgroup.Group
	writes.Go(func() error { return r.writePrompts(ctx, p, open) })
	writes.Go(func() error {
		data, err := json.MarshalIndent(storedManifest{version, files}, "", "  ")
		return errors.Join(err, p.write(manifestFile, append(data, '\n')))
	})
	return writes.Wait()
}

// write makes a file of a round that is being planned. None is read until the plan itself is there.
func (p *Plan) write(name string, data []byte) error { return os.WriteFile(p.Path(name), data, 0o666) }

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
	// Another config may select files that the earlier rounds passed over.
	if slices.ContainsFunc(files, func(f change.File) bool { return f.Old.Path == cmp.Or(r.Config.Path, config.FileName) }) {
		return "", c.Files, err
	}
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
	b := briefing{schema: strictjson.Schema[answer.Review](), since: p.Since}
	if b.code, err = r.Change.Head.ReadLines(ctx, keys(open, func(f finding.Finding) string { return f.File })); err != nil {
		return err
	}
	g := guide{r.Guidance, map[string][]instruction{}}
	var prompt []byte
	for _, job := range p.Jobs {
		instructions, err := g.instructions(job.paths())
		if err != nil {
			return err
		}
		rules := learnings.InScope(all, job.paths())
		job.Rules = keys(rules, func(l learnings.Learning) string { return l.ID })
		// A reviewer that outlives a killed run must not answer for a later plan under the same name.
		job.Prompt, job.Output = "prompts/"+job.ID+".md", fmt.Sprintf("answers/%s.%.8s.json", job.ID, p.Digest)
		prompt = b.appendPrompt(prompt[:0], job, instructions, rules)
		if err := p.write(job.Prompt, prompt); err != nil {
			return err
		}
	}
	return p.write(schemaFile, b.schema)
}
