package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Level is how much an Observation matters.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Tip  Level = "tip"  // there is a check that the config does not name
	Warn Level = "warn" // commits are checked, but something gets past
	Fail Level = "fail" // a commit would not be checked
)

// Observation is one line of a diagnosis. Fix is empty at level OK.
type Observation struct {
	Level                 Level
	Subject, Message, Fix string
}

// Diagnose says whether a commit of what is staged would be checked, part by part.
func Diagnose(ctx context.Context, c *change.Change) ([]Observation, error) {
	found := diagnoseConfig(ctx, c)
	if cfg, err := config.Load(ctx, c); err == nil {
		found = append(found, diagnoseLinters(ctx, c, cfg)...)
	}
	skip := os.Getenv("GATEPOST_SKIP")
	if skip != "" {
		found = append(found, Observation{Warn, "environment", "GATEPOST_SKIP skips " + skip, "unset GATEPOST_SKIP"})
	}
	for _, h := range allHooks {
		status, err := managers.Inspect(ctx, git.From(c.Git), h.name)
		if err != nil {
			return nil, err
		}
		found = append(found, h.diagnose(status))
	}
	for _, agent := range allAgents {
		if agent.inUse(c.Root) {
			found = append(found, agent.diagnose(c.Root))
		}
	}
	return append(found, diagnoseWorkflow(c.Root)), nil
}

func diagnoseWorkflow(root string) Observation {
	path := workflowIn(root)
	if path == "" {
		return Observation{Warn, "pull requests", "no GitHub workflow runs Gatepost, so --no-verify gets past", "gatepost init"}
	}
	return Observation{OK, "pull requests", path + " runs Gatepost", ""}
}

func diagnoseConfig(ctx context.Context, c *change.Change) []Observation {
	cfg, err := config.Load(ctx, c)
	switch {
	case err != nil:
		return []Observation{{Fail, "config", err.Error(), "correct the config, and stage it if it is tracked"}}
	case cfg.Path == "":
		return append([]Observation{{OK, "config", "none, so the defaults apply", ""}}, offersFor(cfg)...)
	}
	found := []Observation{{OK, "config", cfg.Path, ""}}
	if cfg.FailOn == finding.None {
		found = append(found, Observation{Warn, "config", "`fail_on: none` reports findings and blocks none", "remove fail_on"})
	}
	for _, tool := range slices.Concat(cfg.Typecheck, cfg.Tools) {
		program := managers.ProgramOf(tool.Run)
		if program != "" && !isInstalled(c.Root, tool.Dir, program) {
			found = append(found, Observation{Warn, tool.Name, program + " is not installed, so a commit that needs it is INCOMPLETE", "install " + program})
		}
	}
	return append(found, offersFor(cfg)...)
}

// isInstalled reports whether a tool that runs in dir could start a program.
func isInstalled(root, dir, program string) bool {
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(root, dir, program)
	}
	_, err := proc.LookInProject(root, dir, program)
	return err == nil
}

func (h hook) diagnose(status managers.Status) Observation {
	by := fmt.Sprintf(" (%s)", status.Manager)
	switch {
	case h.isCoveredBy(status):
		return Observation{OK, h.name, "runs gatepost" + by, ""}
	case status.Runs():
		return Observation{Warn, h.name, "runs only " + strings.Join(status.Only, ", ") + by, "for every check, run `gatepost " + h.args + "` there"}
	case h.name == "pre-commit":
		return Observation{Fail, h.name, status.Problem, status.Fix}
	}
	return Observation{Warn, h.name, h.guards + " are not checked: " + status.Problem, status.Fix}
}
