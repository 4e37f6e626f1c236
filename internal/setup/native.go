package setup

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/proc"
)

// Managers rename the hook that they find. The pre-commit framework goes on running it.
const (
	preCommitSuffix = ".legacy"
	lefthookSuffix  = ".old"
)

// installNative writes git's own hooks. A hook that is already there is kept and runs first.
func (in *Installer) installNative(ctx context.Context, dir string) error {
	if err := in.checkHooksDir(ctx, dir); err != nil {
		return err
	}
	binary, err := ownPath()
	if err != nil {
		return err
	}
	for _, h := range in.hooks() {
		if err := in.writeHook(ctx, h, filepath.Join(dir, h.name), h.script(binary)); err != nil {
			return fmt.Errorf("install %s: %w", h.name, err)
		}
	}
	if manifest, _ := os.ReadFile(in.path("package.json")); bytes.Contains(manifest, []byte(`"simple-git-hooks"`)) {
		in.Warn("simple-git-hooks replaces these hooks whenever it installs: add their gatepost commands to its config")
	}
	if !within(in.Repo.CommonDir, dir) && within(in.Repo.Root, dir) {
		in.Say("note: " + in.shown(dir) + " is in the working tree: another worktree has these hooks only once they are committed")
	}
	return nil
}

func (in *Installer) checkHooksDir(ctx context.Context, dir string) error {
	setting, scope, err := in.Repo.Setting(ctx, "core.hooksPath")
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("git runs no hooks here: core.hooksPath (%s config) is %q, which is not a folder; unset it", scope, setting)
	}
	if in.isShared(dir, scope) {
		return fmt.Errorf("core.hooksPath in your %s git config sends every repository's hooks to %s\n"+
			"pass --shared to install there for all of them, or give this one its own:\n"+
			"git config core.hooksPath %s", scope, dir, proc.Quote(filepath.Join(in.Repo.CommonDir, "hooks")))
	}
	return nil
}

// isShared reports whether dir, set at this scope, serves other repositories without the user's leave.
func (in *Installer) isShared(dir, scope string) bool {
	return !in.Shared && (scope == "global" || scope == "system") && !within(in.Repo.Root, dir) && !within(in.Repo.CommonDir, dir)
}

// ownPath prefers this binary's name on PATH, which outlasts an upgrade where that is a symlink.
func ownPath() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the gatepost binary: %w", err)
	}
	if onPath, err := proc.LookPath("gatepost"); err == nil {
		a, _ := os.Stat(binary)
		b, _ := os.Stat(onPath)
		if os.SameFile(a, b) {
			return onPath, nil
		}
	}
	return binary, nil
}

func (in *Installer) writeHook(ctx context.Context, h hook, path string, script []byte) error {
	existing, _ := os.ReadFile(path)
	manager := managers.ManagerOf(path, existing)
	if legacy, _ := os.ReadFile(path + preCommitSuffix); manager == managers.PreCommit && managers.IsOurs(legacy) {
		path, existing = path+preCommitSuffix, legacy
	}
	did := "installed"
	switch {
	case !exists(path):
	case bytes.Equal(existing, script) && managers.IsExecutable(path):
		in.Say(in.shown(path) + ": already installed")
		return nil
	case managers.IsOurs(existing):
		did = "updated"
	default:
		if status, err := managers.Inspect(ctx, in.Repo, h.name); err == nil && h.servedBy(status) {
			in.Say(in.shown(path) + ": already runs gatepost")
			return nil
		}
		if err := in.keep(path, existing); err != nil {
			return err
		}
		did += "; the hook that was there runs first, from " + h.name + keptSuffix
		if manager == managers.Lefthook || manager == managers.Husky {
			in.Warn(fmt.Sprintf("%s will overwrite %s when it next installs; `gatepost install --%[1]s` lasts", manager, in.shown(path)))
		}
	}
	if err := in.write(path, script, 0o755); err != nil {
		return err
	}
	in.did(path, did)
	return nil
}

// servedBy reports whether a hook with this status does all that h would.
func (h hook) servedBy(status managers.Status) bool {
	return status.Runs() && (len(status.Only) == 0 || h.name == "commit-msg" && status.Only[0] == "move")
}

// keep moves someone else's hook aside, unless that would overwrite a different one.
func (in *Installer) keep(path string, content []byte) error {
	if kept, _ := os.ReadFile(path + keptSuffix); exists(path+keptSuffix) && !bytes.Equal(kept, content) {
		return fmt.Errorf("%s was replaced since the last install, and %s holds an older hook: merge the two or delete one",
			in.shown(path), filepath.Base(path)+keptSuffix)
	}
	return in.apply(func() error { return os.Rename(path, path+keptSuffix) })
}

// removeEveryNative clears the hooks folder in use and, if that is another, git's own.
func (in *Installer) removeEveryNative(ctx context.Context, dir string) error {
	_, scope, err := in.Repo.Setting(ctx, "core.hooksPath")
	if err != nil {
		return err
	}
	if script, _ := os.ReadFile(filepath.Join(dir, "pre-commit")); !in.isShared(dir, scope) {
		err = in.removeNative(dir)
	} else if managers.IsOurs(script) {
		in.Warn("the hooks in " + dir + " serve every repository and were left; pass --shared to remove them")
	}
	if own := filepath.Join(in.Repo.CommonDir, "hooks"); err == nil && own != dir {
		err = in.removeNative(own)
	}
	return err
}

// removeNative deletes our hooks, also where a manager has renamed them, and puts those they
// chained in their place.
func (in *Installer) removeNative(dir string) error {
	for _, h := range allHooks {
		hookPath := filepath.Join(dir, h.name)
		for _, path := range []string{hookPath, hookPath + preCommitSuffix, hookPath + lefthookSuffix} {
			if script, _ := os.ReadFile(path); !managers.IsOurs(script) {
				continue
			}
			if err := in.removeHook(path, hookPath); err != nil {
				return fmt.Errorf("uninstall %s: %w", h.name, err)
			}
		}
	}
	return nil
}

func (in *Installer) removeHook(path, hookPath string) error {
	kept := hookPath + keptSuffix
	script, _ := os.ReadFile(kept)
	// A manager that has since taken its place back must not be left to run its own old hook.
	restore := exists(kept) && (path == hookPath || managers.ManagerOf(kept, script) == managers.Native)
	did, remove := "removed", func() error { return os.Remove(path) }
	if restore {
		did, remove = "removed; the earlier hook is back", func() error { return os.Rename(kept, path) }
	}
	if err := in.apply(remove); err != nil {
		return err
	}
	in.did(path, did)
	return nil
}
