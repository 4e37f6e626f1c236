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
	// Narrowing is as in Lane.
	Narrowing string
}

// Plan returns the round's plan: the one under way if it still holds, or else a new one. The
// caller holds the folder's Lock.
func (r *Request) Plan(ctx context.Context) (*Plan, error) {
	old, err := r.Folder.latestPlan()
	if err != nil {
		return nil, err
	}
	if r.isServedBy(old) {
		err := old.Verify(ctx)
		if !errors.Is(err, errVoid) {
			return old, err
		}
	}
	finished := old != nil && old.Round < r.Round
	if err := r.Folder.archive(old, finished); err != nil {
		return nil, fmt.Errorf("archive the last round: %w", err)
	}
	return r.newPlan(ctx)
}

// isServedBy reports whether a stored plan, which may be nil, is for the round that r asks for.
func (r *Request) isServedBy(p *Plan) bool {
	if p == nil || p.Round != r.Round || p.Narrowed && r.Narrowing == "" {
		return false
	}
	wideEnough := !r.Full || p.Since == ""
	return wideEnough && p.Digest == digest(r.Change, r.Config)
}

// newPlan fingerprints the working tree while it writes the jobs, and writes the plan last.
func (r *Request) newPlan(ctx context.Context) (*Plan, error) {
	c := r.Change
	p := &Plan{
		Version: version, Round: r.Round, folder: r.Folder, Files: map[Treatment]int{}, Narrowed: r.Narrowing != "",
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
	open, blockers, err := priorFindings(ctx, r.Change, r.Ledger, r.Config.FailOn)
	if err != nil {
		return err
	}
	p.Blockers = blockers
	since, unreviewed, err := r.unreviewed(ctx)
	if err != nil {
		return err
	}
	p.Since = since
	files, err := manifest(ctx, r.Change, unreviewed, r.Config)
	if err != nil {
		return err
	}
	p.countFiles(files)
	p.Jobs = planJobs(files, open)
	for _, dir := range []string{"prompts", "answers"} {
		if err := os.MkdirAll(p.Path(dir), 0o777); err != nil {
			return err
		}
	}
	var writes errgroup.Group
	writes.Go(func() error { return r.writePrompts(ctx, p, open) })
	writes.Go(func() error { return p.writeManifest(files) })
	return writes.Wait()
}

// write makes a file of a round that is being planned. None is read until the plan itself is there.
func (p *Plan) write(name string, data []byte) error { return os.WriteFile(p.Path(name), data, 0o666) }

func (p *Plan) writeManifest(files []File) error {
	data, err := json.MarshalIndent(storedManifest{Version: version, Files: files}, "", "  ")
	if err != nil {
		return err
	}
	return p.write(manifestFile, append(data, '\n'))
}

type storedManifest struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`
}

func (p *Plan) countFiles(files []File) {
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
	c := r.Change
	since = r.reviewedAncestor(ctx)
	if since == "" {
		return "", c.Files, nil
	}
	files, err = git.From(c.Git).DiffCommits(ctx, since, c.Head.Commit)
	// A new config may select files that the earlier rounds passed over.
	configPath := cmp.Or(r.Config.Path, config.FileName)
	configChanged := slices.ContainsFunc(files, func(f change.File) bool { return f.Old.Path == configPath })
	if configChanged {
		return "", c.Files, err
	}
	return since, files, err
}

// reviewedAncestor returns the head of the last finished round if this round can build on it, or "".
func (r *Request) reviewedAncestor(ctx context.Context) string {
	base, head := r.Change.Base.Commit, r.Change.Head.Commit
	last := lastReport(r.Ledger)
	baseMoved := last.Base != "" && last.Base != base
	if r.Full || head == "" || last.Finished == "" || baseMoved {
		return ""
	}
	// Errors are dropped: a commit that git cannot find was rewritten, so the review starts over.
	repo := git.From(r.Change.Git)
	isAncestor := func(a, b string) bool {
		mergeBase, _ := repo.MergeBase(ctx, a, b)
		return mergeBase == a
	}
	reviewed, _ := repo.Commit(ctx, last.Finished)
	if reviewed == "" || !isAncestor(reviewed, head) {
		return ""
	}
	if base != "" && !isAncestor(base, reviewed) {
		return ""
	}
	return reviewed
}

// lastReport returns the ledger's record of the latest review. A record in another format, such
// as one from a fork, does not count: in those a finding is resolved by not being reported again,
// so every round must see the whole change.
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
	code, err := r.Change.Head.ReadLines(ctx, filesOf(open))
	if err != nil {
		return err
	}
	b := promptBuilder{schema: strictjson.Schema[answer.Review](), since: p.Since, code: code, narrowing: r.Narrowing}
	finder := instructionFinder{Files: r.Guidance, byFolder: map[string][]instruction{}}
	var prompt []byte
	for _, job := range p.Jobs {
		instructions, err := finder.instructions(job.paths())
		if err != nil {
			return err
		}
		rules := learnings.InScope(all, job.paths())
		job.Rules = mapSlice(rules, func(l learnings.Learning) string { return l.ID })
		job.Prompt = "prompts/" + job.ID + ".md"
		// The digest keeps a reviewer that outlives a killed run from answering a later plan's job.
		job.Output = fmt.Sprintf("answers/%s.%.8s.json", job.ID, p.Digest)
		prompt = b.appendPrompt(prompt[:0], job, instructions, rules)
		if err := p.write(job.Prompt, prompt); err != nil {
			return err
		}
	}
	return p.write(schemaFile, b.schema)
}
