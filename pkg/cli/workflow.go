package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/workflow"
	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type workflowCmd struct {
	Lane     workflowLaneCmd     `cmd:"" help:"Say how much process a change needs."`
	Prove    workflowProveCmd    `cmd:"" help:"Show that a fix's test fails without the fix."`
	Start    workflowStartCmd    `cmd:"" help:"Begin a feature or a fix on this branch."`
	Advance  workflowAdvanceCmd  `cmd:"" help:"End the present stage. Exit 1 if it lacks something."`
	Next     workflowNextCmd     `cmd:"" help:"Say where the work stands and what to do."`
	Pickup   workflowPickupCmd   `cmd:"" help:"Say all that has happened to a feature, and what to do."`
	Abandon  workflowAbandonCmd  `cmd:"" help:"Archive a feature's checkpoint, and touch no code."`
	Migrated workflowMigratedCmd `cmd:"" help:"After a schema migration: run the config's steps and the generators, then typecheck."`
}

// inWorkflow does work in the repository around the current folder, and prints the lines that it
// returns. It names damaged checkpoints, and gives a refusal the exit code 1.
func inWorkflow(ctx context.Context, streams terminal.Streams, work func(*workflow.Workflow) ([]string, error)) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	w, err := workflow.Open(ctx, repo)
	if err != nil {
		return err
	}
	for _, problem := range w.Damage() {
		streams.Explain("gatepost", problem)
	}
	lines, err := work(w)
	var refusal workflow.Refusal
	if errors.As(err, &refusal) {
		streams.Explain("gatepost", err)
		return terminal.Exit(1)
	}
	if err == nil {
		printLines(streams, lines)
	}
	return err
}

func printLines(streams terminal.Streams, lines []string) {
	for _, line := range lines {
		streams.Printf("%s\n", text.LogLine(line))
	}
}

type featureFlag struct {
	Feature string `placeholder:"NAME" help:"The feature (default: this branch's)."`
}

type textOrJSONFlag struct {
	Format string `enum:"text,json" default:"text" help:"Output format: ${enum}."`
}

// status prints a feature's status. A branch without a feature is no error, and is null in JSON.
func (f textOrJSONFlag) status(streams terminal.Streams, status workflow.Status, err error) ([]string, error) {
	isIdle := errors.Is(err, workflow.ErrNoFeature)
	switch {
	case isIdle && f.Format == "json":
		return []string{"null"}, nil
	case isIdle:
		return []string{err.Error()}, nil
	case err == nil && f.Format == "json":
		return nil, terminal.WriteJSON(streams.Out, status)
	}
	return status.Lines(), err
}

type workflowStartCmd struct {
	Feature string    `arg:"" help:"A short name, such as user-login."`
	Lane    lane.Lane `enum:"full,stability-fix,trivial" default:"full" help:"The lane: ${enum}."`
	Mode    string    `enum:"new-feature,audit" default:"new-feature" help:"new-feature, or audit to specify code that exists."`
	Why     *string   `placeholder:"REASON" help:"Move a feature in progress to a stricter lane, for this reason."`
}

func (c *workflowStartCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return inWorkflow(ctx, streams, func(w *workflow.Workflow) ([]string, error) {
		if c.Why != nil {
			status, err := w.ChangeLane(ctx, c.Feature, c.Lane, *c.Why)
			return status.Lines(), err
		}
		status, err := w.Start(ctx, c.Feature, c.Lane, c.Mode)
		return status.Lines(), err
	})
}

type workflowAdvanceCmd struct {
	Artifact string  `xor:"end" placeholder:"FILE" help:"The file that the stage has made."`
	Skip     *string `xor:"end" placeholder:"REASON" help:"End the stage without it. This is for a person to pass."`
	featureFlag
}

func (c *workflowAdvanceCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return inWorkflow(ctx, streams, func(w *workflow.Workflow) ([]string, error) {
		if c.Skip != nil {
			return w.Skip(ctx, c.Feature, *c.Skip)
		}
		return w.Advance(ctx, c.Feature, c.Artifact)
	})
}

type workflowNextCmd struct {
	featureFlag
	textOrJSONFlag
}

func (c *workflowNextCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return inWorkflow(ctx, streams, func(w *workflow.Workflow) ([]string, error) {
		status, err := w.Next(ctx, c.Feature)
		return c.status(streams, status, err)
	})
}

type workflowPickupCmd struct {
	List bool `help:"List the features in progress on every branch."`
	featureFlag
	textOrJSONFlag
}

func (c *workflowPickupCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return inWorkflow(ctx, streams, func(w *workflow.Workflow) (lines []string, _ error) {
		if !c.List {
			status, err := w.Pickup(ctx, c.Feature)
			return c.status(streams, status, err)
		}
		if c.Format == "json" {
			return nil, terminal.WriteJSON(streams.Out, w.List())
		}
		for _, s := range w.List() {
			lines = append(lines, fmt.Sprintf("%s Branch %s, last active %s.", s.Headline(), s.Branch, s.LastActivity))
		}
		if len(lines) == 0 {
			lines = []string{"No feature is in progress."}
		}
		return lines, nil
	})
}

type workflowAbandonCmd struct {
	Why string `required:"" placeholder:"REASON" help:"Why the work stops."`
	featureFlag
}

func (c *workflowAbandonCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return inWorkflow(ctx, streams, func(w *workflow.Workflow) ([]string, error) {
		message, err := w.Abandon(ctx, c.Feature, strings.TrimSpace(c.Why))
		return []string{message}, err
	})
}

type workflowMigratedCmd struct{}

func (*workflowMigratedCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return inWorkflow(ctx, streams, func(w *workflow.Workflow) ([]string, error) {
		result, err := w.Migrated(ctx, streams.Out)
		if result == nil {
			return nil, err
		}
		// The step's error says more than the result's exit code.
		printErr := githook.Print(streams, "text", result)
		return nil, cmp.Or(err, printErr)
	})
}
