package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// CommitTime returns when a commit was made, in whole seconds.
func (r *Repo) CommitTime(ctx context.Context, commit string) (time.Time, error) {
	line, err := r.line(ctx, "rev-list", "--timestamp", "--max-count=1", commit, "--")
	if err != nil {
		return time.Time{}, err
	}
	stamp, _, _ := strings.Cut(line, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(seconds, 0), err
}
