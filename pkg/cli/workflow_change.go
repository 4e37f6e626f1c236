package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/workflow"
	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/agent/workflow/prove"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/auditor"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

// workflowChangeFlags are those of the commands that judge a change, with or without a feature in progress.
type workflowChangeFlags struct {
	githook.Comparison
	textOrJSONFlag
}

func (f *workflowChangeFlags) open(ctx context.Context, work func(*workflow.Workflow, *check.Pass) error) error {
	c, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	cfg, err := config.Load(ctx, c)
	if err != nil {
		return err
	}
	w, err := openWorkflowIfAny(ctx, git.From(c.Git))
	if err != nil {
		return err
	}
	return work(w, &check.Pass{Change: c, Config: cfg})
}

// openWorkflowIfAny gives a bare repository a workflow without features.
func openWorkflowIfAny(ctx context.Context, repo *git.Repo) (*workflow.Workflow, error) {
	if repo.Root == "" {
		return &workflow.Workflow{}, nil
	}
	return workflow.Open(ctx, repo)
}

type workflowLaneCmd struct {
	workflowChangeFlags
	Expect *lane.Lane `enum:"full,stability-fix,trivial" placeholder:"LANE" help:"Exit 1 unless the change fits this lane: ${enum}."`
}

// laneReport is the output of `workflow lane`.
type laneReport struct {
	Lane    lane.Lane `json:"lane"`
	Reasons []string  `json:"reasons"`
	// Recorded is the lane of this branch's feature.
	Recorded lane.Lane `json:"recorded,omitempty"`
	// Misfits are why the change does not fit the expected lane.
	Misfits []string `json:"misfits,omitempty"`
}

func (c *workflowLaneCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return c.open(ctx, func(w *workflow.Workflow, pass *check.Pass) error {
		assessment, recorded, err := w.Assess(ctx, pass.Change, pass.Config)
		if err != nil {
			return err
		}
		report := laneReport{Lane: assessment.Lane(), Reasons: assessment.Reasons(), Recorded: recorded}
		lines := []string{string(report.Lane)}
		for _, reason := range report.Reasons {
			lines = append(lines, "  "+reason)
		}
		if len(assessment.Misfits(recorded)) > 0 {
			lines = append(lines, fmt.Sprintf("The lane on record is %s, which the change does not fit. The record is unchanged.", recorded))
		}
		if c.Expect != nil {
			report.Misfits = assessment.Misfits(*c.Expect)
			lines = append(lines, describeFit(*c.Expect, report.Misfits))
		}
		return printJudgement(streams, c.Format, report, lines, len(report.Misfits) == 0)
	})
}

func describeFit(l lane.Lane, misfits []string) string {
	if len(misfits) == 0 {
		return fmt.Sprintf("The change fits the %s lane.", l)
	}
	return fmt.Sprintf("The change does not fit the %s lane: %s", l, strings.Join(misfits, "; "))
}

// printJudgement prints a report or its lines, and returns the exit code as an error.
func printJudgement[T any](streams terminal.Streams, format string, report T, lines []string, passes bool) (err error) {
	if format == "json" {
		err = terminal.WriteJSON(streams.Out, report)
	} else {
		printLines(streams, lines)
	}
	if err == nil && !passes {
		return terminal.Exit(1)
	}
	return err
}

type workflowProveCmd struct {
	workflowChangeFlags
	Command *string `name:"run" placeholder:"COMMAND" help:"The shell line that runs the tests, from the root (default: the config's, or detected)."`
}

func (c *workflowProveCmd) Run(ctx context.Context, streams terminal.Streams) error {
	command := ""
	if c.Command != nil {
		command = strings.TrimSpace(*c.Command)
		if command == "" {
			return errors.New("--run needs a shell line")
		}
	}
	return c.open(ctx, func(w *workflow.Workflow, pass *check.Pass) error {
		progress, done := streams.Progress()
		pass.Progress = progress
		result, err := prove.Run(ctx, pass, command)
		done()
		if err == nil && result.Proven {
			err = w.RecordProof(ctx, pass.Change, command)
		}
		if err != nil {
			return err
		}
		var lines []string
		for _, line := range result.Commands {
			lines = append(lines, "ran: "+line)
		}
		return printJudgement(streams, c.Format, result, append(lines, strings.Split(result.Message, "\n")...), result.Proven)
	})
}

// joinLane tells a review's session the lane of this branch's feature.
func joinLane(ctx context.Context, s *review.Session) error {
	w, err := openWorkflowIfAny(ctx, git.From(s.Pass.Change.Git))
	if err != nil {
		return err
	}
	s.Lane, err = w.Review(ctx, s.Pass)
	return err
}

// auditorStage finds the workflow's part in a call of the auditor, which also works where git finds no repository.
func auditorStage(ctx context.Context, streams terminal.Streams) (open auditor.OpenStage, done func()) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, func() {}
	}
	open = func(ctx context.Context, feature, stage string) (auditor.Stage, error) {
		w, err := openWorkflowIfAny(ctx, repo)
		if err != nil {
			return auditor.Stage{}, err
		}
		for _, problem := range w.Damage() {
			streams.Explain("gatepost", problem)
		}
		return w.Audit(ctx, feature, stage)
	}
	return open, repo.Close
}
