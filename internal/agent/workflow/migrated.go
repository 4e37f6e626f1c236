package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/fix"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// stepTimeout ends a step that sets no timeout.
const stepTimeout = 10 * time.Minute

// Migrated does what follows a schema migration: the config's steps, the generators, and then the
// typecheck, whose result it returns. It stops at the first that fails, with an error that names it.
// Progress and the steps' own output go to log.
func (w *Workflow) Migrated(ctx context.Context, log io.Writer) (*verdict.Result, error) {
	before, err := w.openCurrent(ctx)
	if err != nil {
		return nil, err
	}
	cfg := before.config
	before.close()
	type step struct {
		name string
		run  func() error
	}
	var steps []step
	for _, s := range cfg.Workflow.Migrated {
		steps = append(steps, step{cmp.Or(s.Name, s.Run), func() error { return w.runStep(ctx, s, log) }})
	}
	if len(cfg.Generated) > 0 {
		steps = append(steps, step{"generated", func() error { return w.regenerate(ctx, cfg, log) }})
	}
	var result *verdict.Result
	steps = append(steps, step{"typecheck", func() (err error) {
		result, err = w.typecheck(ctx)
		return err
	}})
	for i, s := range steps {
		label := fmt.Sprintf("step %d of %d (%s)", i+1, len(steps), text.LogLine(s.name))
		fmt.Fprintln(log, label)
		if err := s.run(); err != nil {
			return result, fmt.Errorf("%s failed: %w", label, err)
		}
	}
	return result, nil
}

// openCurrent opens the change of this branch's feature or, without one, what is not committed.
func (w *Workflow) openCurrent(ctx context.Context) (*work, error) {
	return w.openWork(ctx, cmp.Or(w.current(), &Checkpoint{Base: &w.home.Repo.Head}))
}

// runStep runs in the working tree, since a step exists for its effects.
func (w *Workflow) runStep(ctx context.Context, step config.MigrationStep, log io.Writer) error {
	root := w.home.Repo.Root
	search := append(proc.ProjectBins(root, cmp.Or(step.Dir, ".")), os.Getenv("PATH"))
	result, err := proc.Run(ctx, proc.Command{
		Args: proc.Shell(step.Run), Dir: filepath.Join(root, step.Dir), Stdout: log, Stderr: log, Timeout: cmp.Or(step.Timeout, stepTimeout),
		Env: append(proc.ToolEnv(), "PATH="+strings.Join(search, string(os.PathListSeparator))),
	})
	if err == nil && result.Code != 0 {
		return refuse("it exited with code %d", result.Code)
	}
	return err
}

func (w *Workflow) regenerate(ctx context.Context, cfg *config.Config, log io.Writer) error {
	result, err := fix.Regenerate(ctx, w.home.Repo.Root, cfg)
	if errors.Is(err, fix.ErrCouldNotFix) {
		return Refusal(err.Error())
	}
	if err != nil {
		return err
	}
	for _, fixed := range result.Fixed {
		fmt.Fprintln(log, "updated", text.LogLine(fixed.Path))
	}
	if len(result.Left) > 0 {
		return refuse("%s was not written: %s", result.Left[0].Path, result.Left[0].Why)
	}
	return nil
}

// typecheck looks at the disk anew, since the earlier steps have written to it.
func (w *Workflow) typecheck(ctx context.Context) (*verdict.Result, error) {
	work, err := w.openCurrent(ctx)
	if err != nil {
		return nil, err
	}
	defer work.close()
	checks, err := suite.Select(work.config, []string{"typecheck"})
	if err != nil {
		return nil, err
	}
	result := check.Run(ctx, check.Pass{Change: work.change, Config: work.config}, checks)
	switch result.Verdict {
	case verdict.Fail:
		return result, Refusal("there are new type errors")
	case verdict.Incomplete:
		return result, errors.New("it could not check everything")
	default:
		return result, nil
	}
}
