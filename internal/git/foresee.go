package git

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// DirtyPaths lists the files that may differ from HEAD on disk or in the index: changed ones, untracked
// ones that are not ignored, and those that the index tells git not to look at.
func (r *Repo) DirtyPaths(ctx context.Context) ([]string, error) {
	var survey Survey
	var flagged []string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		survey, err = r.survey(ctx, "--untracked-files=all")
		return err
	})
	group.Go(func() (err error) {
		flagged, err = r.fields(ctx, "ls-files", "-z", "-v")
		return err
	})
	err := group.Wait()
	paths := slices.Concat(survey.Staged, survey.Edited, survey.Untracked)
	for _, record := range flagged {
		tag, path, _ := strings.Cut(record, " ")
		if tag != "H" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Picked lists, oldest first, the commits that a user's revisions name for cherry-pick or revert:
// each one alone, or all that a range holds.
func (r *Repo) Picked(ctx context.Context, revisions []string) ([]string, error) {
	out, err := r.line(ctx, slices.Concat([]string{"rev-list", "--no-walk=unsorted", "--reverse", "--end-of-options"}, revisions, []string{"--"})...)
	if exitedWith(err, 128) {
		return nil, ErrUnknownRevision
	}
	return strings.Fields(out), err
}

// RefNames lists the full names of the refs that match some patterns, as in "refs/heads".
func (r *Repo) RefNames(ctx context.Context, patterns ...string) ([]string, error) {
	out, err := r.line(ctx, append([]string{"for-each-ref", "--format=%(refname)", "--"}, patterns...)...)
	return strings.Fields(out), err
}

// Apply stages the patches in some files, which may be mails, with `git apply` options of the user's.
func (s *Scratch) Apply(ctx context.Context, options, files []string) error {
	_, err := s.run(ctx, nil, slices.Concat(scratchConfig, []string{"apply", "--cached", "--whitespace=nowarn"}, options, []string{"--"}, files)...)
	return err
}
