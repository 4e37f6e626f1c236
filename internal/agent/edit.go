package agent

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// afterEdit formats files and reports their new ban findings, each in its own repository.
func afterEdit(ctx context.Context, e event.Event) (string, error) {
	paths, err := groupByRepository(ctx, e.Edited)
	if err != nil {
		return "", err
	}
	var feedback strings.Builder
	var errs []error
	for _, root := range slices.Sorted(maps.Keys(paths)) {
		errs = append(errs, checkEdited(ctx, &feedback, root, paths[root]))
	}
	return feedback.String(), errors.Join(errs...)
}

// groupByRepository maps each repository's root to the paths of its files. It leaves out files that
// are gone or in no working tree.
func groupByRepository(ctx context.Context, files []string) (map[string][]string, error) {
	paths := map[string][]string{}
	rootByDir := map[string]string{}
	for _, file := range files {
		// An edit through a symlink changes its target.
		target, err := filepath.EvalSymlinks(file)
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		dir := filepath.Dir(target)
		root, seen := rootByDir[dir]
		if !seen {
			root, err = rootOf(ctx, dir)
			if err != nil {
				return nil, err
			}
			rootByDir[dir] = root
		}
		if root == "" {
			continue
		}
		path, err := git.RepositoryPath(root, target)
		if err != nil {
			return nil, err
		}
		paths[root] = append(paths[root], path)
	}
	return paths, nil
}

// rootOf returns the top of the working tree around dir, or "".
func rootOf(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer repo.Close()
	return repo.Root, nil
}

// checkEdited formats the edited files of one repository, and writes their new ban findings to feedback.
func checkEdited(ctx context.Context, feedback *strings.Builder, root string, edited []string) error {
	c, err := formatter.Open(ctx, root, edited)
	if err != nil {
		return err
	}
	defer c.Close()
	paths := changedAmong(c, edited)
	if len(paths) == 0 {
		return nil
	}
	cfg, err := config.Load(ctx, c)
	if err != nil {
		return err
	}
	outcomes := formatter.NewProject(c, cfg).Rewrite(ctx, paths)
	reformatted := slices.ContainsFunc(outcomes, func(o formatter.Outcome) bool { return o.By != "" })
	if reformatted {
		// Findings must point at the lines as they are now.
		c, err = formatter.Open(ctx, root, edited)
		if err != nil {
			return err
		}
		defer c.Close()
	}
	result := check.Run(ctx, check.Pass{Change: c, Config: cfg, Paths: paths, Stage: config.Commit}, []check.Check{bans.Check})
	if len(result.Findings) > 0 || result.Verdict == verdict.Incomplete {
		feedback.WriteString("gatepost: the edit was made, but it needs another:\n")
		err = report.Text(feedback, result, false)
	}
	return errors.Join(err, formatter.Failures(outcomes))
}

// changedAmong keeps the edited paths that are part of the change. That leaves out ignored files,
// and those that the edit put back as they are in HEAD.
func changedAmong(c *change.Change, edited []string) []string {
	var paths []string
	for _, f := range c.Files {
		if slices.Contains(edited, f.New.Path) {
			paths = append(paths, f.New.Path)
		}
	}
	return paths
}
