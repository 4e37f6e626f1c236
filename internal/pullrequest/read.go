package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
)

// maxComparisons bounds the earlier heads whose diff to the present one a run asks for.
const maxComparisons = 3

// reader fetches a pull request, and remembers between passes what a run can take as fixed.
type reader struct {
	client *github.Client
	number int
	key    string
	// head is the pull request's head at the last read, even one that then failed.
	head string

	// threadsErr is why GraphQL gave no threads. The comments hold the whole state, so a run
	// goes on without them, and only cannot resolve any.
	threadsErr error
	// unheard says, for each command that has to wait, what could not be asked about it.
	unheard []string

	writers map[string]bool
	diffs   map[string]*github.Comparison // by earlier head; nil where there is none
	patches map[string]github.Patch       // the pull request's diff; nil until it is needed
}

func newReader(client *github.Client, number int, key string) *reader {
	return &reader{client: client, number: number, key: key, writers: map[string]bool{}, diffs: map[string]*github.Comparison{}}
}

func (r *reader) read(ctx context.Context) (*snapshot, error) {
	var raw comments
	var err error
	if raw.pull, err = r.client.Pull(ctx, r.number); err != nil {
		return nil, err
	}
	r.head = raw.pull.Head
	// The summary is read first. A thread that another run edits meanwhile is then newer than
	// the summary, which is the order that merging the two allows for.
	if raw.timeline, err = r.client.Timeline(ctx, r.number); err != nil {
		return nil, err
	}
	if raw.inline, err = r.client.Inline(ctx, r.number); err != nil {
		return nil, err
	}
	if raw.login, err = r.login(ctx, slices.Concat(raw.timeline, raw.inline)); err != nil {
		return nil, err
	}
	if len(raw.inline) > 0 && r.threadsErr == nil {
		raw.nodes, r.threadsErr = r.client.Threads(ctx, r.number)
	}
	snap, err := newSnapshot(raw, r.key)
	if err != nil {
		return nil, err
	}
	r.unheard = nil
	for _, c := range snap.unjudged() {
		// A command that we may not ask about waits for a run that may. One that can only let
		// findings through also waits for GraphQL, which knows who edited it.
		switch err := r.inquire(ctx, c); {
		case err == nil:
		case errors.Is(err, github.ErrForbidden), c.canWrite && r.threadsErr != nil && c.Verb != reopen:
			r.unheard = append(r.unheard, fmt.Sprintf("The command in %s is not honoured yet: %v", c.comment.URL, err))
		default:
			return nil, err
		}
	}
	return snap, nil
}

// login returns the name that our comments bear.
func (r *reader) login(ctx context.Context, all []github.Comment) (string, error) {
	account, err := r.client.Account(ctx)
	if err != nil {
		return "", err
	}
	for _, c := range all {
		app, isApp := strings.CutSuffix(c.Author, github.BotSuffix)
		if !isApp || c.Author == account.Login {
			continue
		}
		switch _, m, found := marker.Cut(c.Body); {
		case !found || m.Key != r.key:
		case app == account.Login: // GraphQL often spells an app's name bare
			return c.Author, nil
		case account.Presumed:
			return "", fmt.Errorf("only GraphQL can say whether the token is that of %s, who wrote %s: check GITHUB_GRAPHQL_URL", c.Author, c.URL)
		}
	}
	return account.Login, nil
}

func (r *reader) inquire(ctx context.Context, c *command) (err error) {
	var asked bool
	if c.canWrite, asked = r.writers[c.By]; !asked && c.By != "" {
		if c.canWrite, err = r.client.CanWrite(ctx, c.By); err != nil {
			return err
		}
		r.writers[c.By] = c.canWrite
	}
	if c.canWrite {
		c.editedByOther, err = r.client.EditedByOther(ctx, c.comment)
	}
	c.known = err == nil
	return err
}

// carry follows rows to head through GitHub's comparison, which a publisher without a checkout
// has too. After a force push there is none, and the matcher goes by the surrounding code.
func (r *reader) carry(ctx context.Context, head string) ledger.Carry {
	return func(row *ledger.Row) (finding.Place, bool) {
		if row.Closure != nil || row.File == "" {
			return finding.Place{}, false
		}
		diff, asked := r.diffs[row.Head]
		if !asked && len(r.diffs) < maxComparisons && IsCommit(row.Head) {
			if comparison, err := r.client.Compare(ctx, row.Head, head); err == nil && comparison.FastForward {
				diff = &comparison
			}
			r.diffs[row.Head] = diff
		}
		if diff == nil {
			return finding.Place{}, false
		}
		return follow(diff, row.File, row.Line)
	}
}

func follow(diff *github.Comparison, file string, line int) (finding.Place, bool) {
	i := slices.IndexFunc(diff.Files, func(f github.File) bool { return f.PreviousPath == file || f.PreviousPath == "" && f.Path == file })
	if i < 0 {
		return finding.Place{File: file, From: line, To: line}, diff.AllFiles
	}
	changed := diff.Files[i]
	place := finding.Place{File: changed.Path}
	if line > 0 && (changed.Patch != "" || !changed.Altered) {
		place.From, place.To = changed.Patch.Carry(line)
	}
	return place, true
}

func (r *reader) readPatches(ctx context.Context) error {
	files, err := r.client.Files(ctx, r.number)
	if err != nil {
		return err
	}
	r.patches = map[string]github.Patch{}
	for _, f := range files {
		r.patches[f.Path] = f.Patch
	}
	return nil
}
