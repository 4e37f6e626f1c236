package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gatepost/gatepost/internal/git"
)

func (s *step) workspace() string { return cmp.Or(s.getenv("GITHUB_WORKSPACE"), ".") }

// dir is the folder of the checkout, from which the inputs' paths start.
func (s *step) dir() string { return pathFrom(s.workspace(), s.in.workingDirectory) }

func pathFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// openCheckout opens the repository that actions/checkout made. The caller must call release
// once the checks have run.
func (s *step) openCheckout(ctx context.Context) (repo *git.Repo, release func(), err error) {
	endTrust := func() {}
	repo, err = git.Open(ctx, s.dir())
	if git.IsForeignOwner(err) {
		// In a container job the steps run as root, in a workspace that the runner's user owns.
		if endTrust, err = s.trustCheckout(); err != nil {
			return nil, nil, fmt.Errorf("let git work in a checkout that another user owns: %w", err)
		}
		repo, err = git.Open(ctx, s.dir())
	}
	if errors.Is(err, git.ErrNoRepository) {
		err = fmt.Errorf("%s is not a git repository: run actions/checkout before this step, "+
			"and if that has a path, give the same as the input working-directory", s.dir())
	}
	if err != nil {
		endTrust()
		return nil, nil, err
	}
	return repo, func() {
		repo.Close()
		endTrust()
	}, nil
}

// trustCheckout lets git work in the checkout whoever owns it, until end is called. That holds for
// this process and the tools that it starts, and for no later step.
func (s *step) trustCheckout() (end func(), err error) {
	const variable = "GIT_CONFIG_GLOBAL"
	file, err := os.CreateTemp(s.getenv("RUNNER_TEMP"), "gatepost-gitconfig-")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(git.TrustingConfig(s.possibleRoots()...))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	before, wasSet := os.LookupEnv(variable)
	end = func() {
		_ = os.Remove(file.Name())
		if wasSet {
			_ = os.Setenv(variable, before)
		} else {
			_ = os.Unsetenv(variable)
		}
	}
	return end, os.Setenv(variable, file.Name())
}

// possibleRoots lists the working directory and each folder above it that is in the workspace.
func (s *step) possibleRoots() []string {
	workspace, _ := filepath.Abs(s.workspace())
	dir, _ := filepath.Abs(s.dir())
	roots := []string{dir}
	for {
		below, err := filepath.Rel(workspace, dir)
		if err != nil || below == "." || !filepath.IsLocal(below) {
			return roots
		}
		dir = filepath.Dir(dir)
		roots = append(roots, dir)
	}
}
