package githook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
)

// update is a ref that a push creates or moves.
type update struct {
	ref string // its name on the remote
	// from is empty for a new ref.
	from, to string
}

// push is the unpublished history below one tip.
type push struct {
	ref, tip string
	// bases are the published commits that it builds on.
	bases []string
}

// CheckPush is the pre-push hook. It judges each pushed tip by what it adds to the commits that
// are already on a remote, prints a result for each and returns the worst exit code as an error.
func (f *Flags) CheckPush(ctx context.Context, streams terminal.Streams, selector Selector) error {
	if f.Head != "" {
		return errors.New("--head needs --base")
	}
	updates, err := readUpdates(streams.In)
	if err != nil {
		return err
	}
	pushes, err := unpublished(ctx, updates)
	if err != nil {
		return err
	}
	if len(pushes) == 0 {
		streams.Warnf("gatepost: no new commits to check\n")
	}
	var worst terminal.Exit
	for _, p := range pushes {
		if len(p.bases) == 0 {
			streams.Warnf("gatepost: %s: no remote has any of its history, so every file counts as new\n", text.Printable(p.ref))
		} else if len(pushes) > 1 {
			streams.Warnf("gatepost: %s:\n", text.Printable(p.ref))
		}
		var exit terminal.Exit
		err := f.judgePush(ctx, streams, p, selector)
		if !errors.As(err, &exit) {
			return fmt.Errorf("%s: %w", p.ref, err)
		}
		if exit != 0 && len(p.bases) == 0 {
			streams.Warnf("gatepost: to publish this history as it is, push once with --no-verify; later pushes are blamed only for what they add\n")
		}
		// As in a single verdict, a blocking finding outranks a check that could not run.
		if exit == 1 || worst == 0 {
			worst = exit
		}
	}
	return worst
}

// judgePush treats the bases like the parents of a merge: a finding must be new against them all.
func (f *Flags) judgePush(ctx context.Context, streams terminal.Streams, p push, selector Selector) error {
	if len(p.bases) == 0 {
		p.bases = []string{""}
	}
	var changes []*change.Change
	for _, base := range p.bases {
		c, err := change.Open(ctx, change.Spec{Comparison: change.Commits, Base: base, Head: p.tip, ExactBase: true})
		if err != nil {
			return err
		}
		defer c.Close()
		changes = append(changes, c)
	}
	changes[0].OtherParents = changes[1:]
	return f.judge(ctx, streams, changes[0], nil, selector)
}

// unpublished leaves out the updates that bring no commit, and those that repeat a tip.
func unpublished(ctx context.Context, updates []update) ([]push, error) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	var pushes []push
	for _, u := range updates {
		tip, err := repo.Commit(ctx, u.to)
		if err != nil {
			kind, _ := repo.ObjectType(ctx, u.to)
			if kind == "blob" || kind == "tree" {
				continue
			}
			return nil, err
		}
		if slices.ContainsFunc(pushes, func(p push) bool { return p.tip == tip }) {
			continue
		}
		bases, found, err := repo.Unpublished(ctx, tip, u.from)
		if err != nil {
			return nil, err
		}
		if found {
			pushes = append(pushes, push{u.ref, tip, bases})
		}
	}
	return pushes, nil
}

// readUpdates reads what git tells a pre-push hook.
func readUpdates(in io.Reader) ([]update, error) {
	// The pre-commit framework keeps git's lines to itself and names the first ref in variables.
	to := cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), os.Getenv("PRE_COMMIT_LOCAL_BRANCH"))
	from := os.Getenv("PRE_COMMIT_FROM_REF")
	if to != "" && !strings.HasPrefix(from, "-") {
		return []update{{cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_BRANCH"), to), from, to}}, nil
	}
	if terminal.IsTerminal(in) {
		return nil, errors.New("--hook pre-push reads the pushed refs from git on standard input\n" +
			"under lefthook set `use_stdin: true`; by hand, run `gatepost check --base @{push}`")
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, fmt.Errorf("read the pushed refs: %w", err)
	}
	return parseUpdates(text.Lines(text.Decode(data)))
}

// parseUpdates reads lines of "LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID", leaving out deletions and
// notes, which are no source code. LOCAL_REF is as the user typed it, so it may hold spaces.
func parseUpdates(lines []string) ([]update, error) {
	var updates []update
	for _, line := range lines {
		fields := strings.Fields(line)
		n := len(fields)
		if n == 0 {
			continue
		}
		if n < 4 || !isObjectID(fields[n-3]) || !isObjectID(fields[n-1]) {
			return nil, fmt.Errorf("%q is not a line that git gives a pre-push hook: want LOCAL_REF ID REMOTE_REF ID", text.Clip(line, 200))
		}
		u := update{ref: fields[n-2], from: fields[n-1], to: fields[n-3]}
		if isNull(u.from) {
			u.from = ""
		}
		if !isNull(u.to) && !strings.HasPrefix(u.ref, "refs/notes/") {
			updates = append(updates, u)
		}
	}
	return updates, nil
}

func isObjectID(s string) bool { return len(s) >= 40 && strings.Trim(s, "0123456789abcdef") == "" }

func isNull(id string) bool { return strings.Trim(id, "0") == "" }
