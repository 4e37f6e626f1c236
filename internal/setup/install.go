// Package setup wires Gatepost into a repository's hooks, and takes it out again.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/store"
)

// Installer edits one repository.
type Installer struct {
	Repo *git.Repo
	// DryRun says what would be done and writes nothing.
	DryRun bool
	// Shared allows a hooks folder that other repositories use too.
	Shared bool
	// NoPrePush leaves the pre-push hook out.
	NoPrePush bool
	// Say is told each thing done, and Warn each thing left for the user to do.
	Say, Warn func(line string)

	// pending is whether the user was told to start the manager.
	pending bool
}

// Targets is what to install into or remove from.
type Targets struct {
	// Git is whether git hooks are among them.
	Git bool
	// Manager runs the git hooks. Empty is the one in use for Install, and every one for Remove.
	Manager managers.Manager
	Agents  []Agent
}

// Install adds Gatepost to the targets. A second call changes nothing.
func (in *Installer) Install(ctx context.Context, targets Targets) error {
	return in.locked(ctx, func() error { return in.install(ctx, targets) })
}

func (in *Installer) install(ctx context.Context, targets Targets) error {
	if targets.Git {
		if err := in.installHooks(ctx, targets.Manager); err != nil {
			return err
		}
	}
	for _, agent := range targets.Agents {
		if err := in.installAgent(agent); err != nil {
			return err
		}
	}
	return nil
}

func (in *Installer) installHooks(ctx context.Context, manager managers.Manager) error {
	dir, err := in.Repo.HooksDir(ctx)
	if err != nil {
		return err
	}
	chosen := manager != ""
	if !chosen {
		manager = in.managerInUse(dir)
	}
	switch manager {
	case managers.Lefthook:
		err = in.installLefthook(ctx, dir)
	case managers.Husky:
		err = in.installHusky(ctx, dir)
	default:
		err = in.installNative(ctx, dir)
	}
	if err == nil && in.pending && !chosen && !hasHookOf(dir, manager) {
		// Until the manager takes over, git's own hooks keep this clone protected.
		in.Warn("until then, native hooks run Gatepost")
		in.pending, err = false, in.installNative(ctx, dir)
	}
	if err != nil || in.DryRun || in.pending {
		return err
	}
	status, err := managers.Commit(ctx, in.Repo)
	if err == nil && !status.Runs() {
		in.Warn(fmt.Sprintf("commits are not checked yet: %s; fix: %s", status.Problem, status.Fix))
	}
	return err
}

// managerInUse goes by who wrote the pre-commit hook, and then by whose config is there. Under the
// pre-commit framework it is Native: our hook and that one's run each other, whichever came first.
func (in *Installer) managerInUse(dir string) managers.Manager {
	path := filepath.Join(dir, "pre-commit")
	script, _ := os.ReadFile(path)
	switch manager := managers.ManagerOf(path, script); {
	case managers.IsOurs(script), manager == managers.PreCommit:
		return managers.Native
	case manager != managers.Native:
		return manager
	case in.lefthookConfig() != "":
		return managers.Lefthook
	case exists(in.huskyDir(dir)):
		return managers.Husky
	}
	return managers.Native
}

// Remove takes out of the targets what Install put in, and nothing else.
func (in *Installer) Remove(ctx context.Context, targets Targets) error {
	return in.locked(ctx, func() error {
		dir, err := in.Repo.HooksDir(ctx)
		if err != nil {
			return err
		}
		from := func(manager managers.Manager) bool {
			return targets.Git && (targets.Manager == "" || targets.Manager == manager)
		}
		// One file that cannot be edited must not keep Gatepost in the others.
		if from(managers.Native) {
			err = in.removeEveryNative(ctx, dir)
		}
		if from(managers.Lefthook) {
			err = errors.Join(err, in.removeLefthook())
		}
		if from(managers.Husky) {
			err = errors.Join(err, in.removeHusky(dir))
		}
		for _, agent := range targets.Agents {
			err = errors.Join(err, in.removeAgent(agent))
		}
		return err
	})
}

func (in *Installer) locked(ctx context.Context, work func() error) error {
	if in.Repo.Root == "" {
		return errors.New("there is no working tree here, so there are no commits to check: run from one")
	}
	if !in.DryRun {
		unlock, err := store.Lock(ctx, filepath.Join(in.Repo.CommonDir, "gatepost-install.lock"))
		if err != nil {
			return err
		}
		defer unlock()
	}
	return work()
}

// hook is a git hook that Gatepost uses.
type hook struct {
	name string
	// args are what it gives gatepost, as shell words.
	args string
	// guards is what goes unchecked without it.
	guards string
}

const prePush = "pre-push"

// allHooks are the git hooks that Gatepost uses. Git runs pre-commit for no clean merge, and
// neither for a cherry-pick, revert or rebase, which is what pre-push is for.
var allHooks = []hook{
	{"pre-commit", "check --hook pre-commit", "commits"},
	{"pre-merge-commit", "check --hook pre-merge-commit", "clean merges"},
	{"commit-msg", `move --commit-msg "$1"`, "moves"},
	{prePush, "check --hook pre-push", "rebases and cherry-picks"},
}

func (in *Installer) hooks() []hook {
	return slices.DeleteFunc(slices.Clone(allHooks), func(h hook) bool { return in.NoPrePush && h.name == prePush })
}
