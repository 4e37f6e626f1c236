package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// IndexEntry is a row of the index. A path with a conflict has a row for each side.
type IndexEntry struct {
	Entry
	Conflict bool
	// Assumed and Skipped are the assume-unchanged and skip-worktree flags.
	Assumed, Skipped bool
}

// IndexEntries lists the index, sorted by path: all of it, or what is at or below literal paths.
func (r *Repo) IndexEntries(ctx context.Context, under ...string) ([]IndexEntry, error) {
	records, err := r.literal().fields(ctx, append([]string{"ls-files", "-z", "-v", "--stage", "--"}, under...)...)
	if err != nil {
		return nil, err
	}
	entries := make([]IndexEntry, len(records))
	for i, record := range records {
		if entries[i], err = parseIndexRow(record); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// parseIndexRow reads "TAG MODE ID STAGE", a tab and a path. The tag of an Assumed file is in lower case.
func parseIndexRow(record string) (IndexEntry, error) {
	meta, path, _ := strings.Cut(record, "\t")
	tag, meta, _ := strings.Cut(meta, " ")
	mode, meta, _ := strings.Cut(meta, " ")
	id, stage, _ := strings.Cut(meta, " ")
	entry, err := parseEntry(path, mode, id)
	return IndexEntry{Entry: entry, Conflict: stage != "0", Assumed: tag >= "a", Skipped: strings.EqualFold(tag, "S")}, err
}

// literal returns r with the paths in its commands taken as they are spelt.
func (r *Repo) literal() *Repo { return r.with("GIT_LITERAL_PATHSPECS=1") }

// CurrentBranch returns the short name of the branch that HEAD is on, or "" if it is detached.
func (r *Repo) CurrentBranch(ctx context.Context) (string, error) {
	// The file saves a process. With reftables it is there too, but names ".invalid".
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	name, ok := strings.CutPrefix(string(head), "ref: refs/heads/")
	if ok && !strings.HasPrefix(name, ".") {
		return strings.TrimRight(name, "\r\n"), nil
	}
	ref, err := r.line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if exitedWith(err, 1) {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// IsSparse reports whether the working tree is a sparse checkout.
func (r *Repo) IsSparse(ctx context.Context) (bool, error) {
	switches, err := r.switches(ctx, `^core\.sparsecheckout$`)
	return switches["core.sparsecheckout"] == "true", err
}

// StagedPaths compares a commit, or nothing if it is "", with the index, path by path: it pairs
// no renames, and leaves out paths with a conflict.
func (r *Repo) StagedPaths(ctx context.Context, commit string) ([]Delta, error) {
	return r.unpaired(ctx, []string{"diff-index", "--cached", "--ita-invisible-in-index", "--diff-filter=u", r.treeish(commit)})
}

// TouchedPaths lists the tracked files whose size, times or mode on disk are not those that the
// index recorded. It misses files that are Assumed or Skipped, and submodules.
func (r *Repo) TouchedPaths(ctx context.Context) ([]string, error) {
	return r.fields(ctx, slices.Concat(distrustConfig, []string{"diff-files", "-z", "--name-only", "--ignore-submodules=all"})...)
}

// PersonalIgnores returns the patterns of the user's own ignore file, core.excludesFile.
func (r *Repo) PersonalIgnores(ctx context.Context) (string, error) {
	name, err := r.line(ctx, "config", "--type=path", "--get", "core.excludesFile")
	switch {
	case exitedWith(err, 1):
		name = personalFile("ignore")
	case err != nil || name == "":
		return "", err
	case !filepath.IsAbs(name):
		name = filepath.Join(r.Root, name)
	}
	data, err := os.ReadFile(name)
	// git goes on without a file that it may not read.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return "", fmt.Errorf("read core.excludesFile: %w", err)
	}
	return string(data), nil
}

// UntrackedPaths lists the untracked files and nested repositories that neither a .gitignore nor
// the given patterns cover; info/exclude has no say. It also lists, as masks, each .gitignore
// that is in force although it is itself ignored.
func (r *Repo) UntrackedPaths(ctx context.Context, ignores string) (untracked, masks []string, err error) {
	file, err := os.CreateTemp("", "gatepost-ignore-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(ignores)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, nil, err
	}
	args := slices.Concat(distrustConfig, []string{"ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", "--exclude-from=" + file.Name()})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		untracked, err = r.fields(ctx, args...)
		return err
	})
	group.Go(func() (err error) {
		masks, err = r.fields(ctx, slices.Concat(args, []string{"--exclude=!.gitignore"})...)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	masks = slices.DeleteFunc(masks, func(path string) bool {
		_, visible := slices.BinarySearch(untracked, path)
		return visible
	})
	for i := range untracked {
		untracked[i] = strings.TrimSuffix(untracked[i], "/")
	}
	return untracked, masks, nil
}
