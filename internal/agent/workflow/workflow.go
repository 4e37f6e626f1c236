package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/home"
	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Refusal is the error for a step that the workflow's rules do not allow.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// ErrNoFeature is wrapped by the error for a branch on which no feature is in progress.
var ErrNoFeature = errors.New("no feature is in progress on this branch")

// Workflow is the features in progress in one working tree.
type Workflow struct {
	home   home.Home
	branch string
	// all has the latest first.
	all     []*Checkpoint
	damaged []damage
}

// Open reads the checkpoints of a repository's working tree.
func Open(ctx context.Context, repo *git.Repo) (*Workflow, error) {
	h, err := home.Of(repo)
	if err != nil {
		return nil, err
	}
	w := &Workflow{home: h}
	w.all, w.damaged = loadAll(h)
	branch, err := repo.CurrentBranch(ctx)
	w.branch = cmp.Or(branch, detached)
	return w, err
}

// Damage says what is wrong with each checkpoint that cannot be read.
func (w *Workflow) Damage() (problems []error) {
	for _, d := range w.damaged {
		problems = append(problems, d.err)
	}
	return problems
}

// find returns the named feature, or else this branch's latest.
func (w *Workflow) find(feature string) (*Checkpoint, error) {
	if feature != "" {
		if err := checkName(feature); err != nil {
			return nil, err
		}
		c, err := load(w.home, feature)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is not in progress: `gatepost workflow pickup --list` shows what is", feature)
		}
		return c, err
	}
	own := onBranch(w.all, w.branch)
	switch {
	case len(own) > 0:
		return own[0], nil
	case len(w.damaged) > 0:
		return nil, fmt.Errorf("this branch has no checkpoint that can be read: mend or remove %s", w.damaged[0].file)
	case len(w.all) > 0:
		return nil, fmt.Errorf("%w; other branches have %s, which --feature can name", ErrNoFeature, namesOf(w.all))
	}
	return nil, fmt.Errorf("%w: `gatepost workflow start FEATURE` begins one", ErrNoFeature)
}

// findOne is find for a command that changes the checkpoint, and so must not guess.
func (w *Workflow) findOne(feature string) (*Checkpoint, error) {
	own := onBranch(w.all, w.branch)
	if feature == "" && len(own) > 1 {
		return nil, fmt.Errorf("this branch has several features in progress (%s): name one with --feature", namesOf(own))
	}
	return w.find(feature)
}

// Start begins a feature on this branch.
func (w *Workflow) Start(ctx context.Context, feature string, l lane.Lane, mode string) (Status, error) {
	if err := checkName(feature); err != nil {
		return Status{}, err
	}
	c := &Checkpoint{Feature: feature, file: []byte("{}")}
	edits := []edit{
		set("/schema_version", schemaVersion), set("/feature", feature), set("/feature_slug", feature), set("/branch", w.branch),
		set("/started_at", now()), set("/last_activity_at", now()), set("/mode", mode),
		set("/artifacts", map[string]*artifact{"spec": nil, "implementation": nil, "plan": nil, "schema": nil}),
		set("/audits", []audit{}), set[*progress]("/stage_in_progress", nil), set("/decisions", []decision{}),
		set("/session_chain", []string{}), set("/base_commit", w.home.Repo.Head),
	}
	edits = append(edits, enterLane(l)...)
	err := locked(ctx, w.home, func() error {
		if err := w.checkUnused(feature); err != nil {
			return err
		}
		return save(w.home, c, edits...)
	})
	if err != nil {
		return Status{}, err
	}
	return statusOf(w.home, c), nil
}

// enterLane puts a feature at the start of a lane.
func enterLane(l lane.Lane) []edit {
	edits := []edit{
		set("/lane", l), set("/current_stage", firstStageOf(l)), set("/stages_completed", []int{}),
		set("/stages_skipped", []int{}), set("/stages_skipped_reasons", struct{}{}),
	}
	for _, s := range stages[:firstStageOf(l)-1] {
		edits = append(edits, skipStage(s.number, "the "+string(l)+" lane")...)
	}
	return edits
}

// checkUnused returns an error if a checkpoint has the name in any letter case, as some disks know no difference.
func (w *Workflow) checkUnused(feature string) error {
	all, damaged := loadAll(w.home)
	for _, d := range damaged {
		if strings.EqualFold(d.file, w.home.Display(fileOf(feature))) {
			return fmt.Errorf("%s has a checkpoint already: mend or remove %s", feature, d.file)
		}
	}
	for _, c := range all {
		if strings.EqualFold(c.Feature, feature) {
			return refuse("%s Go on with `gatepost workflow next`, or take a stricter lane with `gatepost workflow start %s --lane LANE --why REASON`.",
				statusOf(w.home, c).Headline(), proc.Word(c.Feature))
		}
	}
	return nil
}

// ChangeLane moves a feature to a stricter lane, and back to that lane's first stage. Its files stay,
// and so do the verdicts for which the auditor was asked in full.
func (w *Workflow) ChangeLane(ctx context.Context, feature string, l lane.Lane, why string) (status Status, err error) {
	if !text.IsReason(why) {
		return status, errors.New("--why needs a reason")
	}
	if _, err := w.find(feature); err != nil {
		return status, err
	}
	err = update(ctx, w.home, feature, func(c *Checkpoint) error {
		if !c.Lane.IsLighterThan(l) {
			return refuse("%s is on the %s lane, and can only move to a stricter one: abandon it to start over", feature, c.Lane)
		}
		moved := c.decide(fmt.Sprintf("moved from the %s lane to the %s lane: %s", c.Lane, l, why))
		err := save(w.home, c, append(enterLane(l), moved)...)
		status = statusOf(w.home, c)
		return err
	})
	return status, err
}

// Next says where a feature stands, and what its stage still lacks. It changes nothing and runs no test.
func (w *Workflow) Next(ctx context.Context, feature string) (Status, error) {
	c, err := w.find(feature)
	if err != nil {
		return Status{}, err
	}
	status := statusOf(w.home, c)
	if c.Branch != w.branch {
		status.Notes = append(status.Notes, fmt.Sprintf("Its branch is %s, and this is %s.", c.Branch, w.branch))
		return status, nil
	}
	others := slices.DeleteFunc(onBranch(w.all, w.branch), func(other *Checkpoint) bool { return other.Feature == c.Feature })
	if len(others) > 0 {
		status.Notes = append(status.Notes, "This branch also has "+namesOf(others)+", so advance needs --feature.")
	}
	g := gate{Workflow: w, checkpoint: c, isDry: true}
	err = g.check(ctx)
	var refusal Refusal
	if errors.As(err, &refusal) {
		status.Missing = string(refusal)
		return status, nil
	}
	if err == nil && c.stage().focus != "" && !g.owesProof {
		status.Task = "Nothing more at this stage."
		status.Commands = status.Commands[1:]
	}
	return status, err
}

// Pickup is Next with all that has happened so far.
func (w *Workflow) Pickup(ctx context.Context, feature string) (Status, error) {
	c, err := w.find(feature)
	if err != nil {
		return Status{}, err
	}
	status, err := w.Next(ctx, c.Feature)
	status.History = c.history()
	return status, err
}

// List returns the features in progress on every branch, the latest first.
func (w *Workflow) List() []Status {
	list := []Status{}
	for _, c := range w.all {
		list = append(list, statusOf(w.home, c))
	}
	return list
}

// Abandon archives a feature's checkpoint with the reason, and says so.
func (w *Workflow) Abandon(ctx context.Context, feature, why string) (message string, err error) {
	if !text.IsReason(why) {
		return "", errors.New("--why needs a reason")
	}
	found, err := w.findOne(feature)
	if err != nil {
		return "", err
	}
	err = update(ctx, w.home, found.Feature, func(c *Checkpoint) error {
		if err := save(w.home, c, c.decide("abandoned: "+why)); err != nil {
			return err
		}
		file, err := archive(w.home, c.Feature)
		message = fmt.Sprintf("Abandoned %s at %s. Its checkpoint is now %s, and no code was touched.", c.Feature, c.stage(), file)
		return err
	})
	return message, err
}
