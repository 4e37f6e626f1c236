package toolrun

import (
	"context"
	"slices"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/toolrun/mirror"
	"github.com/gatepost/gatepost/pkg/change"
)

// disk is what the working tree holds beside the snapshots.
type disk struct {
	git.Survey
	extras []mirror.Extra
}

func (s *session) surveyDisk(ctx context.Context) (*disk, error) {
	if s.repo.Root == "" {
		return &disk{}, nil
	}
	survey, err := s.repo.Survey(ctx)
	if err != nil {
		return nil, err
	}
	d := &disk{Survey: survey, extras: mirror.FindExtras(s.repo.Root, survey)}
	installed := map[string]bool{}
	for _, extra := range d.extras {
		if extra.Kind == mirror.NodeModules || extra.Kind == mirror.Virtualenv {
			installed[extra.Path] = true
		}
	}
	d.Untracked = slices.DeleteFunc(d.Untracked, func(name string) bool { return installed[name] })
	return d, nil
}

// compareDisk reports whether the files on disk are the head of c.
func (s *session) compareDisk(ctx context.Context, c *change.Change) (bool, error) {
	d, err := s.disk()
	if err != nil || s.repo.Root == "" {
		return false, err
	}
	diskIsIndex := len(d.Untracked) == 0 && len(d.Edited) == 0
	indexIsHead := c.Comparison != change.Commits || c.Head.Commit == s.repo.Head && len(d.Staged) == 0
	if !diskIsIndex || !indexIsHead {
		return false, nil
	}
	unwatched, err := s.repo.HasUnwatchedFiles(ctx)
	return !unwatched, err
}

// diskIsUnchanged reports whether the tracked files are still as they were at the survey.
func (s *session) diskIsUnchanged(ctx context.Context) bool {
	before, err := s.disk()
	if err != nil {
		return false
	}
	now, err := s.repo.SurveyTracked(ctx)
	return err == nil && len(now.Edited) == 0 && slices.Equal(now.Staged, before.Staged)
}

// Unstaged lists the paths at which the disk may differ from the head, as far as git status sees.
func (v *View) Unstaged() ([]string, error) {
	d, err := v.session.disk()
	if err != nil {
		return nil, err
	}
	if v.Change.Comparison == change.Commits {
		return slices.Concat(d.Edited, d.Untracked, d.Staged), nil
	}
	return slices.Concat(d.Edited, d.Untracked), nil
}

// DiskIsHead reports whether the files on disk are exactly the change's head.
func (v *View) DiskIsHead() (bool, error) { return v.session.diskIsHead() }

// IsOtherCommit reports whether the head is a commit other than the one that is checked out.
func (v *View) IsOtherCommit() bool {
	return v.Change.Comparison == change.Commits && v.Change.Head.Commit != v.session.repo.Head
}
