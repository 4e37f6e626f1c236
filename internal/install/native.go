// Package install wires Gatepost into a repository's hooks, and takes it out again.
package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/store"
)

// Native writes git's own hooks and returns a line for each. A hook that is already there is
// kept and runs first. A hooks folder that other repositories use too is refused unless shared.
func Native(ctx context.Context, repo *git.Repo, shared bool) ([]string, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	setting, scope, err := repo.Setting(ctx, "core.hooksPath")
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("git runs no hooks here: core.hooksPath (%s config) is %s, which is not a folder; unset it", scope, setting)
	}
	if inside := within(repo.Root, dir) || within(repo.CommonDir, dir); !inside && !shared && (scope == "global" || scope == "system") {
		return nil, fmt.Errorf("core.hooksPath in your %s git config sends every repository's hooks to %s\n"+
			"pass --shared to install there for all of them, or give this one its own:\n"+
			"git config core.hooksPath %s", scope, dir, filepath.Join(repo.CommonDir, "hooks"))
	}
	binary, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find the gatepost binary: %w", err)
	}
	var done []string
	for _, h := range hooks {
		did, err := h.write(dir, binary)
		if err != nil {
			return done, fmt.Errorf("install %s: %w", h.name, err)
		}
		done = append(done, fmt.Sprintf("%s: %s", shown(repo, filepath.Join(dir, h.name)), did))
	}
	return done, nil
}

// RemoveNative deletes our hooks and puts back those they chained.
func RemoveNative(ctx context.Context, repo *git.Repo) ([]string, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	var done []string
	for _, h := range hooks {
		path := filepath.Join(dir, h.name)
		if script, _ := os.ReadFile(path); !isOurs(script) {
			continue
		}
		did := "removed; the earlier hook is back"
		if err = os.Rename(path+keptSuffix, path); errors.Is(err, fs.ErrNotExist) {
			did, err = "removed", os.Remove(path)
		}
		if err != nil {
			return done, fmt.Errorf("uninstall %s: %w", h.name, err)
		}
		done = append(done, fmt.Sprintf("%s: %s", shown(repo, path), did))
	}
	if len(done) == 0 {
		done = append(done, "no Gatepost hook in "+shown(repo, dir))
	}
	return done, nil
}

func (h hook) write(dir, binary string) (did string, err error) {
	path, script := filepath.Join(dir, h.name), h.script(binary)
	existing, _ := os.ReadFile(path)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		did = "installed"
	case err != nil:
		return "", err
	case bytes.Equal(existing, script) && isExecutable(info):
		return "already installed", nil
	case isOurs(existing):
		did = "updated"
	default:
		if err := keep(path, existing); err != nil {
			return "", err
		}
		did = "installed; the hook that was there runs first, from " + h.name + keptSuffix
	}
	return did, store.WriteFile(path, script, 0o755)
}

// keep moves someone else's hook aside, unless that would overwrite a different one.
func keep(path string, content []byte) error {
	if kept, err := os.ReadFile(path + keptSuffix); err == nil && !bytes.Equal(kept, content) {
		return fmt.Errorf("%s was replaced since the last install, and %s holds an older hook: merge the two or delete one",
			path, filepath.Base(path)+keptSuffix)
	}
	return os.Rename(path, path+keptSuffix)
}

func isExecutable(info fs.FileInfo) bool {
	return filepath.Separator == '\\' || info.Mode()&0o100 != 0
}

func within(dir, path string) bool {
	return dir != "" && strings.HasPrefix(path+string(filepath.Separator), dir+string(filepath.Separator))
}

// shown is a path as the user knows it.
func shown(repo *git.Repo, path string) string {
	if rel, err := filepath.Rel(repo.Root, path); err == nil && within(repo.Root, path) {
		return filepath.ToSlash(rel)
	}
	return path
}
