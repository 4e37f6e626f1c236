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

// fetchFlags make a fetch bring objects and change nothing else.
var fetchFlags = []string{"--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"}

// A shallow clone is deepened by a growing number of commits, and past the last step made whole.
const (
	firstDepth  = 32
	depthFactor = 8
	lastDepth   = 100_000
)

// FetchHistory gets from origin what a clone lacks to compare two commits: the commits, and
// their history down to the merge base. base may be empty. It writes no ref and no file.
func (r *Repo) FetchHistory(ctx context.Context, login Credential, base, head string) error {
	commits := nonEmpty(base, head)
	// --depth would cut short a clone that is already deeper.
	count, _ := r.line(ctx, "rev-list", "--count", "--max-count="+strconv.Itoa(lastDepth), "--all")
	held, _ := strconv.Atoi(count)
	for depth := max(held, firstDepth); ; depth *= depthFactor {
		boundary, err := r.shallowCommits()
		if err != nil {
			return err
		}
		if r.offline().reachesMergeBase(ctx, commits, boundary) {
			return nil
		}
		shallow := len(boundary) > 0
		whole := !shallow || depth > lastDepth
		args := append([]string{"fetch"}, fetchFlags...)
		switch {
		case !whole:
			args = append(args, "--depth="+strconv.Itoa(depth))
		case shallow:
			args = append(args, "--unshallow")
		}
		_, err = r.askOrigin(ctx, login, "", slices.Concat(args, []string{"--", "origin"}, commits))
		if err != nil || whole {
			return err
		}
	}
}

func nonEmpty(ids ...string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" })
}

// offline returns r without a partial clone's habit of fetching each missing object by itself.
func (r *Repo) offline() *Repo { return r.with("GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0") }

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

// FetchContent gets the trees and files of some commits that a partial clone has left on origin.
// It takes one fetch, or two where trees are missing as well. Empty ids are ignored.
func (r *Repo) FetchContent(ctx context.Context, login Credential, commits ...string) error {
	partial, err := r.isPartial(ctx)
	if err != nil || !partial {
		return err
	}
	// Without negotiation, or origin would leave out all that hangs from the commits that we have.
	fetch := slices.Concat([]string{"-c", "fetch.negotiationAlgorithm=noop", "fetch"}, fetchFlags,
		[]string{"--filter=blob:none", "--stdin", "--", "origin"})
	var asked []string
	for {
		missing, err := r.missingObjects(ctx, nonEmpty(commits...))
		switch {
		case err != nil || len(missing) == 0:
			return err
		case slices.Equal(missing, asked):
			return fmt.Errorf("origin did not send the object %s", missing[0])
		}
		if _, err := r.askOrigin(ctx, login, strings.Join(missing, "\n")+"\n", fetch); err != nil {
			return err
		}
		asked = missing
	}
}

func (r *Repo) isPartial(ctx context.Context) (bool, error) {
	switches, err := r.switches(ctx, `^remote\.origin\.promisor$`)
	return switches["remote.origin.promisor"] == "true", err
}

// missingObjects lists, in order, what the clone lacks of the commits' own trees.
func (r *Repo) missingObjects(ctx context.Context, commits []string) ([]string, error) {
	args := slices.Concat([]string{"rev-list", "--quiet", "--objects", "--no-walk", "--missing=print"}, commits, []string{"--"})
	out, err := r.line(ctx, args...)
	missing := strings.Fields(strings.ReplaceAll(out, "?", ""))
	slices.Sort(missing)
	return missing, err
}

// OriginBranch asks origin for the commit at the tip of a branch, which is "" if it has no such branch.
func (r *Repo) OriginBranch(ctx context.Context, login Credential, branch string) (string, error) {
	ref := "refs/heads/" + branch
	out, err := r.askOrigin(ctx, login, "", []string{"ls-remote", "--heads", "--", "origin", ref})
	// The answer also has each branch whose name merely ends in ref.
	for line := range strings.SplitSeq(out, "\n") {
		if id, ok := strings.CutSuffix(line, "\t"+ref); ok {
			return id, err
		}
	}
	return "", err
}

// askOrigin runs a command with the clone's own credentials and, if that fails, with ours.
func (r *Repo) askOrigin(ctx context.Context, login Credential, input string, args []string) (string, error) {
	quiet := r.with("GIT_TERMINAL_PROMPT=0")
	out, err := quiet.run(ctx, strings.NewReader(input), args...)
	if err != nil && login.Token != "" && login.ServerURL != "" {
		out, err = quiet.with(login.environ()...).run(ctx, strings.NewReader(input), args...)
	}
	return string(out), err
}

// environ puts the token in variables, which other users of the machine cannot read. git sends it
// only to its own server.
func (c Credential) environ() []string {
	key := "http." + strings.TrimSuffix(c.ServerURL, "/") + "/.extraheader"
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+c.Token))
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	for _, value := range []string{"", header} { // the empty value clears the clone's own header
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}
