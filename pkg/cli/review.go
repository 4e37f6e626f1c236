package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
)

type reviewCmd struct {
	Whole  reviewRunCmd    `cmd:"" name:"run" default:"withargs" help:"Plan a round, run its jobs and merge them (the default)."`
	Plan   reviewPlanCmd   `cmd:"" help:"Write a round's prompts, for any agent to answer."`
	Merge  reviewMergeCmd  `cmd:"" help:"Judge a planned round by its answers."`
	Status reviewStatusCmd `cmd:"" help:"List the jobs of the latest round. Exit 1 while any is owed."`
}

func (*reviewCmd) Help() string {
	return "A whole round (`gatepost review run --help` lists its flags):\n\n" +
		"  gatepost review [--base REV | --staged | --worktree] --reviewer claude|codex|gemini [--model ID]\n" +
		"  gatepost review [--base REV | --staged | --worktree] --command 'CMD {prompt} {output}'"
}

// BeforeApply trades memory for time: most of what a round allocates lives until it ends.
func (*reviewCmd) BeforeApply() error {
	debug.SetGCPercent(400)
	return nil
}

// targetFlags choose a review's state.
type targetFlags struct {
	Target string `placeholder:"NAME" help:"What is under review (default: the current branch)."`
	Out    string `placeholder:"DIR" help:"Keep the state here, in place of .gatepost/review/TARGET."`
}

func (f *targetFlags) folder(ctx context.Context) (review.Folder, error) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return review.Folder{}, err
	}
	defer repo.Close()
	return review.Locate(ctx, repo, f.Target, f.Out)
}

// roundFlags are those of every command that works on a round.
type roundFlags struct {
	targetFlags
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
	Config string `placeholder:"FILE" help:"Read this config in place of .gatepost.yml."`
}

// planFlags say what a new round reviews.
type planFlags struct {
	githook.Comparison
	Full bool `help:"Review the whole change, whatever earlier rounds covered."`
}

// verdictFlags bear on a round's verdict.
type verdictFlags struct {
	FailOn string  `placeholder:"SEVERITY" help:"Block from this severity: critical, major, minor, trivial or none."`
	Rework *string `placeholder:"REASON" help:"Mark the round a FAIL that needs a new approach."`
}

// Validate runs before any work, so that a slip costs no model's time.
func (f *verdictFlags) Validate() error {
	if f.Rework != nil && strings.TrimSpace(*f.Rework) == "" {
		return errors.New("--rework needs a reason")
	}
	return nil
}

func (f *verdictFlags) merge(ctx context.Context, streams terminal.Streams, format string, s *review.Session, p *review.Plan) error {
	rework := ""
	if f.Rework != nil {
		rework = *f.Rework
	}
	result, err := s.Merge(ctx, p, rework)
	if err != nil {
		return err
	}
	return githook.Print(streams, format, result)
}

// start opens the change that comparison chooses and plans its round, all under the folder's lock.
func (f *roundFlags) start(ctx context.Context, what *planFlags, failOn string, work func(*review.Session, *review.Plan, bool) error) error {
	c, err := what.Open(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	s := &review.Session{}
	if s.Pass, err = f.pass(ctx, c, failOn); err != nil {
		return err
	}
	if s.Folder, err = review.Locate(ctx, git.From(c.Git), f.Target, f.Out); err != nil {
		return err
	}
	unlock, err := s.Folder.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	p, finished, err := s.Plan(ctx, what.Full)
	if err != nil {
		return err
	}
	return work(s, p, finished)
}

func (f *roundFlags) pass(ctx context.Context, c *change.Change, failOn string) (check.Pass, error) {
	cfg, err := (&githook.Flags{Config: f.Config, FailOn: failOn}).LoadConfig(ctx, c)
	return check.Pass{Change: c, Config: cfg}, err
}

type reviewRunCmd struct {
	planFlags
	modelcli.Flags
	roundFlags
	verdictFlags
}

func (c *reviewRunCmd) Run(ctx context.Context, streams terminal.Streams) error {
	runner, err := c.Runner()
	if err != nil {
		return err
	}
	return c.start(ctx, &c.planFlags, c.FailOn, func(s *review.Session, p *review.Plan, finished bool) error {
		if !finished {
			var done func()
			runner.Progress, done = streams.Progress()
			err := p.Run(ctx, *runner)
			if done(); err != nil {
				return err
			}
		}
		return c.merge(ctx, streams, c.Format, s, p)
	})
}

type reviewPlanCmd struct {
	planFlags
	roundFlags
}

func (c *reviewPlanCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return c.start(ctx, &c.planFlags, "", func(_ *review.Session, p *review.Plan, finished bool) error {
		return printStatus(streams, c.Format, p.Status(finished))
	})
}

type reviewMergeCmd struct {
	roundFlags
	verdictFlags
}

func (c *reviewMergeCmd) Run(ctx context.Context, streams terminal.Streams) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	folder, err := review.Locate(ctx, repo, c.Target, c.Out)
	if err != nil {
		return err
	}
	p, unlock, err := folder.Resume(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	wait := p.Inspect(ctx, repo)
	defer wait()
	planned, err := change.Open(ctx, p.Spec())
	if err != nil {
		return fmt.Errorf("open the change of round %d: %w", p.Round, err)
	}
	defer planned.Close()
	pass, err := c.pass(ctx, planned, c.FailOn)
	if err != nil {
		return err
	}
	return c.merge(ctx, streams, c.Format, &review.Session{Folder: folder, Pass: pass, Resumed: true}, p)
}

type reviewStatusCmd struct {
	targetFlags
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

func (c *reviewStatusCmd) Run(ctx context.Context, streams terminal.Streams) error {
	folder, err := c.folder(ctx)
	if err != nil {
		return err
	}
	status, err := folder.Status(ctx)
	if err == nil {
		err = printStatus(streams, c.Format, status)
	}
	if err == nil && (status.Owed > 0 || status.Void != "") {
		return terminal.Exit(1)
	}
	return err
}

func printStatus(streams terminal.Streams, format string, status review.Status) error {
	if format == "json" {
		return terminal.WriteJSON(streams.Out, status)
	}
	streams.Printf("%s", status)
	return nil
}
