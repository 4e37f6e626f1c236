package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// HooksDir returns the folder in which git looks for this working tree's hooks.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		// An empty core.hooksPath switches hooks off, and git cannot make it absolute.
		value, scope, _ := r.Setting(ctx, "core.hooksPath")
		if value == "" && scope != "" {
			return os.DevNull, nil
		}
	}
	return filepath.FromSlash(dir), err
}

// Setting returns the value of a config key and the scope that set it, or "" for both.
func (r *Repo) Setting(ctx context.Context, key string) (value, scope string, err error) {
	answer, err := r.line(ctx, "config", "--show-scope", "--get", key)
	if exitedWith(err, 1) {
		return "", "", nil
	}
	scope, value, _ = strings.Cut(answer, "\t")
	return value, scope, err
}
