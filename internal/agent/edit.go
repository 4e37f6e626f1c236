package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/event"
	"github.com/gatepost/gatepost/internal/agent/protocol"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/linters"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// afterEdit formats files and reports what is newly wrong with them, each in its own repository.
func afterEdit(ctx context.Context, e event.Event) (protocol.Answer, error) {
	paths, err := groupByRepository(ctx, e.Edited)
	if err != nil {
		return protocol.Answer{}, err
	}
	var joined protocol.Answer
	var errs []error
	for _, root := range slices.Sorted(maps.Keys(paths)) {
		answer, err := checkEdited(ctx, root, paths[root])
		joined = joined.And(answer)
		errs = append(errs, err)
	}
	return joined, errors.Join(errs...)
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

// checkEdited formats and checks the edited files of one repository.
func checkEdited(ctx context.Context, root string, edited []string) (protocol.Answer, error) {
	c, err := formatter.Open(ctx, root, edited)
	if err != nil {
		return protocol.Answer{}, err
	}
	defer c.Close()
	paths := changedAmong(c, edited)
	if len(paths) == 0 {
		return protocol.Answer{}, nil
	}
	cfg, err := config.Load(ctx, c)
	if err != nil {
		return protocol.Answer{}, err
	}
	formatters := formatter.NewProject(c, cfg)
	outcomes := formatters.Rewrite(ctx, paths)
	var notice protocol.Answer
	var problems strings.Builder
	for _, o := range outcomes {
		name := text.Printable(o.Path)
		if o.By != "" {
			line := fmt.Sprintf("gatepost: %s reformatted %s, so read it again before you edit it.\n", text.Printable(o.By), name)
			notice = notice.And(protocol.Answer{Verb: protocol.Tell, Text: line})
		}
		problem := syntaxErrorAfter(ctx, c, formatters, o)
		if problem != "" && !cfg.Excludes(o.Path) {
			fmt.Fprintf(&problems, "%s: syntax error: %s\n", name, text.Printable(problem))
		}
	}
	linting := linters.FileChecks(cfg)
	if notice.Verb != protocol.Pass || len(linting) > 0 {
		// Findings must point at the lines as they are now.
		c, err = reopen(ctx, root, edited, len(linting) > 0)
		if err != nil {
			return notice, err
		}
		defer c.Close()
	}
	result := runChecks(ctx, check.Pass{Change: c, Config: cfg, Paths: paths, Stage: config.Commit}, append(linting, bans.Check))
	if len(result.Findings) > 0 || result.Verdict == verdict.Incomplete {
		problems.WriteString(render(result))
	}
	if problems.Len() > 0 {
		notice = notice.And(block("gatepost: the edit was made, but it needs another:\n" + problems.String()))
	}
	return notice, formatter.Failures(outcomes)
}

// reopen compares HEAD with the disk again. A linter also needs the untracked files that may be its
// settings or an import, which are the small ones.
func reopen(ctx context.Context, root string, edited []string, forLinters bool) (*change.Change, error) {
	const maxSourceSize = 256 << 10
	if !forLinters {
		return formatter.Open(ctx, root, edited)
	}
	return change.Open(ctx, change.Spec{Dir: root, Comparison: change.Worktree, Untracked: func(path string) bool {
		info, err := os.Lstat(filepath.Join(root, path))
		return slices.Contains(edited, path) || err == nil && info.Size() <= maxSourceSize
	}})
}

// syntaxErrorAfter returns the syntax error of a file that has been through its formatter, or "".
func syntaxErrorAfter(ctx context.Context, c *change.Change, formatters *formatter.Project, o formatter.Outcome) string {
	_, complaint, isRejected := strings.Cut(o.Left, formatter.ErrUnparsable.Error()+": ")
	if isRejected {
		// A file in another encoding is left unformatted, but need not be wrong.
		if strings.Contains(complaint, "not UTF-8") {
			return ""
		}
		return complaint
	}
	choices, _ := formatters.Choose(ctx, o.Path)
	if len(choices) > 0 {
		return ""
	}
	at := slices.IndexFunc(c.Files, func(f change.File) bool { return f.New.Path == o.Path })
	return newSyntaxError(ctx, c, c.Files[at])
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
