package checktest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// repository is a temporary one that none of the user's git settings reach.
type repository struct{ dir string }

func (r repository) build(ctx context.Context, edit Change) error {
	if err := r.git(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	if len(edit.Base) > 0 {
		if err := r.stage(ctx, edit.Base); err != nil {
			return err
		}
		if err := r.git(ctx, "commit", "--quiet", "--message=base"); err != nil {
			return err
		}
	}
	for _, name := range edit.Deleted {
		if _, ok := edit.Base[name]; !ok {
			return fmt.Errorf("cannot delete %q: Base has no such file", name)
		}
		if err := r.git(ctx, "rm", "--quiet", "--", name); err != nil {
			return err
		}
	}
	return r.stage(ctx, edit.Head)
}

// stage writes files and stages them, even those that a .gitignore among them lists.
func (r repository) stage(ctx context.Context, files Files) error {
	for name, content := range files {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%q is not a path inside the repository, with forward slashes", name)
		}
		path := filepath.Join(r.dir, local)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return r.git(ctx, "add", "--all", "--force")
}

func (r repository) git(ctx context.Context, args ...string) error {
	// In a hook, git's variables point at the repository that is being committed to.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_LITERAL_PATHSPECS=1")
	command := []string{"git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	result, err := proc.Run(ctx, proc.Command{Args: append(command, args...), Dir: r.dir, Env: env})
	if err != nil {
		return err
	}
	if result.Code != 0 {
		return fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(result.Stderr)))
	}
	return nil
}
