package git

import (
	"bytes"
	"context"
	"slices"
	"strings"
)

// Survey is how a working tree stands. A folder is listed without its content or a final slash.
type Survey struct {
	// Staged paths differ between HEAD and the index, Edited ones between the index and the disk.
	Staged, Edited     []string
	Untracked, Ignored []string
}

// Survey compares the disk with the index. It opens no folder that an ignore rule names.
func (r *Repo) Survey(ctx context.Context) (Survey, error) {
	return r.survey(ctx, "--untracked-files=normal", "--ignored=matching")
}

// SurveyTracked is a quicker Survey, without Untracked and Ignored.
func (r *Repo) SurveyTracked(ctx context.Context) (Survey, error) {
	return r.survey(ctx, "--untracked-files=no")
}

func (r *Repo) survey(ctx context.Context, flags ...string) (Survey, error) {
	records, err := r.fields(ctx, slices.Concat([]string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none"}, flags)...)
	var s Survey
	for _, record := range records {
		if len(record) < 4 {
			continue
		}
		path := strings.TrimSuffix(record[3:], "/")
		switch record[0] {
		case '?':
			s.Untracked = append(s.Untracked, path)
		case '!':
			s.Ignored = append(s.Ignored, path)
		default:
			if record[0] != ' ' {
				s.Staged = append(s.Staged, path)
			}
			if record[1] != ' ' {
				s.Edited = append(s.Edited, path)
			}
		}
	}
	return s, err
}

// HasUnwatchedFiles reports whether the index marks any file assume-unchanged or skip-worktree,
// so that a Survey says nothing about it.
func (r *Repo) HasUnwatchedFiles(ctx context.Context) (bool, error) {
	out, err := r.run(ctx, nil, "ls-files", "-z", "-v")
	for record := range bytes.SplitSeq(out, []byte{0}) {
		if len(record) > 0 && record[0] != 'H' {
			return true, err
		}
	}
	return false, err
}
