package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Credential is a token for the repositories of one server.
type Credential struct{ ServerURL, Token string }

// FetchHistory gets from origin what a clone lacks to compare two commits: the commits, and
// their history down to the merge base. base may be empty. It writes no ref and no file.
func (r *Repo) FetchHistory(ctx context.Context, login Credential, base, head string) error {
	commits := slices.DeleteFunc([]string{base, head}, func(id string) bool { return id == "" })
	// --depth would cut short a clone that is already deeper.
	count, _ := r.line(ctx, "rev-list", "--count", "--max-count=100000", "--all")
	depth, _ := strconv.Atoi(count)
	for depth = max(depth, 32); ; depth *= 8 {
		boundary, err := r.shallowCommits()
		if err != nil || r.reachesMergeBase(ctx, commits, boundary) {
			return err
		}
		args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"}
		last := len(boundary) == 0 || depth > 100_000
		if !last {
			args = append(args, "--depth="+strconv.Itoa(depth))
		} else if len(boundary) > 0 {
			args = append(args, "--unshallow")
		}
		if _, err := r.askOrigin(ctx, login, slices.Concat(args, []string{"--", "origin"}, commits)); err != nil || last {
			return err
		}
	}
}

func (r *Repo) shallowCommits() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(data)), err
}

// reachesMergeBase is false while either side's own history ends at the clone's edge. A common
// ancestor is not enough: the true merge base may lie on a path that was cut.
func (r *Repo) reachesMergeBase(ctx context.Context, commits, boundary []string) bool {
	if len(commits) == 1 {
		_, err := r.Commit(ctx, commits[0])
		return err == nil
	}
	apart, err := r.line(ctx, "rev-list", commits[0]+"..."+commits[1], "--")
	return err == nil && !slices.ContainsFunc(boundary, func(id string) bool { return strings.Contains(apart, id) })
}

// OriginBranch returns the commit that a branch of origin points at, or "" if there is none.
// If origin cannot be reached, the clone's last knowledge of the branch will do.
func (r *Repo) OriginBranch(ctx context.Context, login Credential, branch string) (string, error) {
	out, err := r.askOrigin(ctx, login, []string{"ls-remote", "--", "origin", "refs/heads/" + branch})
	if err != nil {
		for _, prefix := range []string{"refs/remotes/origin/", "refs/heads/"} {
			if id, localErr := r.Commit(ctx, prefix+branch); localErr == nil {
				return id, nil
			}
		}
	}
	id, _, _ := strings.Cut(out, "\t")
	return id, err
}

// askOrigin tries the clone's own credentials, then ours. The token travels in the environment,
// where other users of the machine cannot read it, and git sends it only to its server.
func (r *Repo) askOrigin(ctx context.Context, login Credential, args []string) (string, error) {
	quiet := r.with("GIT_TERMINAL_PROMPT=0")
	out, err := quiet.line(ctx, args...)
	if err == nil || login.Token == "" || login.ServerURL == "" {
		return out, err
	}
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+login.Token))
	var env []string
	for _, value := range []string{"", header} { // the empty value clears the clone's own header
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=http.%s/.extraheader", n, strings.TrimSuffix(login.ServerURL, "/")),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	return quiet.with(append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))...).line(ctx, args...)
}

// RecordedParents returns a commit's parents, even those that a shallow clone hides.
func (r *Repo) RecordedParents(ctx context.Context, commit string) ([]string, error) {
	object, err := r.line(ctx, "cat-file", "commit", commit)
	headers, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(headers, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, id)
		}
	}
	return parents, err
}
