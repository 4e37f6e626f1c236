package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/gatepost/gatepost/internal/agent/dispatch"
	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

// printAnswer prints a dispatch verb's answer as JSON. A refusal takes its place, and becomes exit code 1.
func printAnswer[T any](streams terminal.Streams, answer T, err error) error {
	if err == nil {
		return terminal.WriteJSON(streams.Out, answer)
	}
	refusal, refused := errors.AsType[*evidence.Refusal](err)
	if !refused {
		return err
	}
	streams.Warnf("gatepost: %s\n", text.Printable(refusal.Error()))
	return cmp.Or[error](terminal.WriteJSON(streams.Out, map[string]*evidence.Refusal{"error": refusal}), terminal.Exit(1))
}

// policyFlags choose the config that a dispatch log is held to.
type policyFlags struct {
	Config string `placeholder:"FILE" help:"Read this config in place of .gatepost.yml."`
}

// open reads the config as it is on disk in the repository around dir. The caller must Close the change.
func (f policyFlags) open(ctx context.Context, dir, failOn string) (check.Pass, error) {
	c, err := change.Open(ctx, change.Spec{Dir: dir, Comparison: change.Worktree, Untracked: config.IsFileName})
	if err != nil {
		return check.Pass{}, err
	}
	flags := githook.Flags{Config: f.Config, FailOn: failOn}
	cfg, err := flags.LoadConfig(ctx, c)
	if err != nil {
		c.Close()
		return check.Pass{}, err
	}
	return check.Pass{Change: c, Config: cfg}, nil
}

func (f policyFlags) policy(ctx context.Context, dir string) (*dispatch.Policy, error) {
	pass, err := f.open(ctx, dir, "")
	if err != nil {
		return nil, err
	}
	defer pass.Change.Close()
	return dispatch.NewPolicy(pass.Config.Dispatch), nil
}

// recording is how a command that takes --session appears in the log, unless its flags say otherwise.
type recording struct {
	policyFlags
	// dir is a folder of the repository.
	dir                 string
	command, task, role string
}

// recorder returns nil without --session.
func (r recording) recorder(ctx context.Context, flags modelcli.SessionFlags) (*dispatch.Recorder, error) {
	if err := flags.Check(); err != nil || flags.Session == nil {
		return nil, err
	}
	policy, err := r.policy(ctx, r.dir)
	if err != nil {
		return nil, err
	}
	log, err := dispatch.Find(ctx, r.dir)
	if err != nil {
		return nil, err
	}
	assignment := dispatch.Assignment{Session: *flags.Session, Task: cmp.Or(flags.Task, r.task), Role: cmp.Or(flags.Role, r.role)}
	return log.Recorder(policy, r.command, assignment, dispatch.Tier(flags.ModelTier))
}
