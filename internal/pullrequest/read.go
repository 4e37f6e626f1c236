package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
)

// reader fetches a pull request, and remembers between passes what a run can take as fixed.
type reader struct {
	client *github.Client
	number int
	key    string
	// head is the pull request's head at the last read, even one that then failed.
	head string
	// checked is the commit that the run has a result for, if any.
	checked string
	// requestsAtRead is the client's count of requests when the last read began.
	requestsAtRead int

	// useREST means that the one GraphQL query has failed, so the run reads piece by piece.
	useREST bool
	// threadsErr is why GraphQL gave no threads. The comments hold the whole state, so a run
	// goes on without them, and only cannot resolve any.
	threadsErr error
	// postponed says, for each command that has to wait, what could not be asked about it.
	postponed []string

	canWrite map[string]bool         // by login
	diffs    map[string]*pushDiff    // by earlier head; nil where there is none
	patches  map[string]github.Patch // the pull request's diff; nil until it is needed
}

func newReader(client *github.Client, number int, key string) *reader {
	return &reader{client: client, number: number, key: key, canWrite: map[string]bool{}, diffs: map[string]*pushDiff{}}
}

func (r *reader) read(ctx context.Context) (*snapshot, error) {
	r.requestsAtRead = r.client.Requests()
	conversation, err := r.conversation(ctx)
	if err != nil {
		return nil, err
	}
	login, err := r.login(ctx, slices.Concat(conversation.Timeline, conversation.Inline))
	if err != nil {
		return nil, err
	}
	snap, err := newSnapshot(conversation, login, r.key)
	if err != nil {
		return nil, err
	}
	r.postponed = nil
	for _, c := range snap.unjudged() {
		err := r.askAboutAuthor(ctx, c)
		if err == nil {
			continue
		}
		// A command that can only let findings through may wait for GraphQL, which knows who edited it.
		waitsForGraphQL := c.canWrite && r.threadsErr != nil && c.Verb != reopen
		if !waitsForGraphQL && !errors.Is(err, github.ErrForbidden) {
			return nil, err
		}
		r.postponed = append(r.postponed, fmt.Sprintf("The command in %s is not honoured yet: %v", c.comment.URL, err))
	}
	return snap, nil
}

func (r *reader) conversation(ctx context.Context) (github.Conversation, error) {
	if !r.useREST {
		conversation, err := r.client.Conversation(ctx, r.number, r.checked)
		if err == nil {
			r.head = conversation.Pull.Head
			return conversation, nil
		}
		r.useREST = true
	}
	var c github.Conversation
	var err error
	c.Pull, err = r.client.Pull(ctx, r.number)
	if err != nil {
		return c, err
	}
	r.head = c.Pull.Head
	// The summary is read first. A thread that another run edits meanwhile is then newer than
	// the summary, which is the order that merging the two allows for.
	c.Timeline, err = r.client.Timeline(ctx, r.number)
	if err != nil {
		return c, err
	}
	c.Inline, err = r.client.Inline(ctx, r.number)
	if len(c.Inline) > 0 && r.threadsErr == nil {
		c.Threads, r.threadsErr = r.client.Threads(ctx, r.number)
	}
	return c, err
}

// stillCurrent guards a write against a push, a command or another run's summary that came after
// the snapshot. If the snapshot was the run's very last request, there is nothing newer to ask.
func (r *reader) stillCurrent(ctx context.Context, snap *snapshot) (bool, error) {
	if r.client.Requests() == r.requestsAtRead+1 {
		return true, nil
	}
	head, timeline, err := r.headAndTimeline(ctx)
	if err != nil {
		return false, err
	}
	same := func(a, b github.Comment) bool { return a.ID == b.ID && a.Body == b.Body }
	return head == snap.Pull.Head && slices.EqualFunc(timeline, snap.Timeline, same), nil
}

func (r *reader) headAndTimeline(ctx context.Context) (string, []github.Comment, error) {
	if !r.useREST {
		head, timeline, err := r.client.HeadAndTimeline(ctx, r.number)
		if err == nil {
			return head, timeline, nil
		}
		r.useREST = true
	}
	timeline, err := r.client.Timeline(ctx, r.number)
	if err != nil {
		return "", nil, err
	}
	pull, err := r.client.Pull(ctx, r.number)
	return pull.Head, timeline, err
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
		_, m, found := marker.Cut(c.Body)
		switch {
		case !found || m.Key != r.key:
		case app == account.Login: // GraphQL often spells an app's name bare
			return c.Author, nil
		case account.Presumed:
			return "", fmt.Errorf("only GraphQL can say whether the token is that of %s, who wrote %s: check GITHUB_GRAPHQL_URL", c.Author, c.URL)
		}
	}
	return account.Login, nil
}

// askAboutAuthor fills in a command's authority.
func (r *reader) askAboutAuthor(ctx context.Context, c *command) (err error) {
	_, asked := r.canWrite[c.By]
	if !asked && c.By != "" {
		canWrite, err := r.client.CanWrite(ctx, c.By)
		if err != nil {
			return err
		}
		r.canWrite[c.By] = canWrite
	}
	c.canWrite = r.canWrite[c.By]
	if c.canWrite {
		c.editedByOther, err = r.client.EditedByOther(ctx, c.comment)
	}
	c.known = err == nil
	return err
}
