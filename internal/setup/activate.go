package setup

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/githook/managers"
	"github.com/gatepost/gatepost/internal/proc"
)

// activate has a manager write its own hooks, without which git never reads its config. Where
// that would switch off a hook of the user's, or the manager is missing, it says what to run.
func (in *Installer) activate(ctx context.Context, manager managers.Manager, dir string, args ...string) error {
	owners, others := hookOwners(dir)
	missing := 0
	for _, h := range in.hooks() {
		if owners[h.name] != manager {
			missing++
		}
	}
	if missing == 0 {
		return nil
	}
	command := strings.Join(append([]string{string(manager)}, args...), " ")
	program, err := proc.LookInProject(in.Repo.Root, ".", string(manager))
	switch {
	case err != nil:
		in.pending = true
		in.Warn(fmt.Sprintf("%s is not installed, so git does not read its hooks yet; install it and run `%s`", manager, command))
		return nil //nolint:nilerr // The config is written, and the warning says what is left.
	case !hasHookOf(dir, manager) && (len(others) > 0 || !within(in.Repo.CommonDir, dir) && !within(in.Repo.Root, dir)):
		in.pending = true
		in.Warn(fmt.Sprintf("git does not read %s's hooks yet; run `%s`, which takes the place of the hooks in %s", manager, command, in.shown(dir)))
		return nil
	}
	if err := in.removeNative(dir); err != nil {
		return err
	}
	if in.DryRun {
		in.Say("would run `" + command + "`")
		return nil
	}
	result, err := proc.Run(ctx, proc.Command{Args: append([]string{program}, args...), Dir: in.Repo.Root})
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("`%s` failed, so commits are not checked:\n%s", command, strings.TrimSpace(string(result.Stdout)+string(result.Stderr)))
	}
	if err == nil {
		in.Say("ran `" + command + "`")
	}
	return err
}

// hasHookOf reports whether a manager has any hook in dir, which puts it in charge of the folder.
func hasHookOf(dir string, manager managers.Manager) bool {
	owners, _ := hookOwners(dir)
	return slices.Contains(slices.Collect(maps.Values(owners)), manager)
}

// hookOwners tells who wrote each hook in dir, and lists those that are not Gatepost's.
func hookOwners(dir string) (owners map[string]managers.Manager, others []string) {
	owners = map[string]managers.Manager{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if strings.Contains(strings.TrimSuffix(name, keptSuffix), ".") || !managers.IsExecutable(path) {
			continue
		}
		script, _ := os.ReadFile(path)
		if owners[name] = managers.ManagerOf(path, script); !managers.IsOurs(script) {
			others = append(others, name)
		}
	}
	return owners, others
}
