package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Conversation is all that a run has to know of a pull request before it writes.
type Conversation struct {
	Pull             Pull
	Timeline, Inline []Comment
	// Threads holds each thread by the id of its first comment.
	Threads map[int64]Thread
	// Statuses holds the head's latest status in each context, if HasStatuses is set.
	Statuses    []Status
	HasStatuses bool
}

// The parts of the query. The statuses are reached through a field that may be null, so that a
// token without the right to read them loses nothing else.
const (
	commentFields = `id fullDatabaseId body url createdAt lastEditedAt author { __typename login } editor { __typename login }`

	timelineField = `comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { ` + commentFields + ` } }`
	threadsField  = `reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        id isResolved isOutdated path line startLine subjectType
        comments(first: 100) { pageInfo { hasNextPage } nodes { state ` + commentFields + ` } }
      }
    }`
	statusesField = `object(expression: %q) { ... on Commit { oid status { contexts { context state description targetUrl } } } }`

	conversationQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { url headRefOid author { __typename login } %s }
    %s
  }
}`
)

// errLongThread sends a run to REST, which pages through the comments of all threads at once.
var errLongThread = errors.New("a thread has more than 100 comments")

// Conversation reads a pull request through GraphQL: in one request, and one more for each further
// 100 comments or threads. head is the commit that the caller takes for its head, or empty.
func (c *Client) Conversation(ctx context.Context, number int, head string) (Conversation, error) {
	statuses := fmt.Sprintf(statusesField, cmp.Or(head, fmt.Sprintf("refs/pull/%d/head", number)))
	first, err := c.conversationPage(ctx, number, nil, timelineField+" "+threadsField, statuses)
	if err != nil {
		return Conversation{}, err
	}
	conversation := Conversation{Pull: first.pull(number), Threads: map[int64]Thread{}}
	conversation.Statuses, conversation.HasStatuses = first.statuses()
	conversation.Timeline, err = c.wholeTimeline(ctx, number, first)
	if err != nil {
		return Conversation{}, err
	}
	page := first
	if first.PullRequest.Comments.PageInfo.HasNextPage {
		// Callers count on the threads being no older than the timeline.
		page, err = c.conversationPage(ctx, number, nil, threadsField, "")
	}
	for err == nil {
		threads := page.PullRequest.ReviewThreads
		err = conversation.addThreads(threads.Nodes)
		if err != nil || !threads.PageInfo.HasNextPage {
			break
		}
		page, err = c.conversationPage(ctx, number, &threads.PageInfo.EndCursor, threadsField, "")
	}
	slices.SortFunc(conversation.Inline, byID)
	return conversation, err
}

// HeadAndTimeline is the part of Conversation that shows whether a push or another run came between.
func (c *Client) HeadAndTimeline(ctx context.Context, number int) (head string, timeline []Comment, err error) {
	first, err := c.conversationPage(ctx, number, nil, timelineField, "")
	if err != nil {
		return "", nil, err
	}
	timeline, err = c.wholeTimeline(ctx, number, first)
	return first.PullRequest.HeadRefOid, timeline, err
}

func (c *Client) wholeTimeline(ctx context.Context, number int, page repositoryNode) ([]Comment, error) {
	var timeline []Comment
	for {
		comments := page.PullRequest.Comments
		for _, node := range comments.Nodes {
			comment, err := node.comment()
			if err != nil {
				return nil, err
			}
			timeline = append(timeline, comment)
		}
		if !comments.PageInfo.HasNextPage {
			slices.SortFunc(timeline, byID)
			return timeline, nil
		}
		var err error
		page, err = c.conversationPage(ctx, number, &comments.PageInfo.EndCursor, timelineField, "")
		if err != nil {
			return nil, err
		}
	}
}

func byID(a, b Comment) int { return cmp.Compare(a.ID, b.ID) }

// conversationPage asks for some fields of the pull request, and of its repository.
func (c *Client) conversationPage(ctx context.Context, number int, after *string, pullFields, repositoryFields string) (repositoryNode, error) {
	var data struct {
		Viewer     struct{ Login string }
		Repository repositoryNode
	}
	query := fmt.Sprintf(conversationQuery, pullFields, repositoryFields)
	variables := map[string]any{"owner": c.owner, "name": c.name, "number": number, "after": after}
	failures, err := c.partialGraphQL(ctx, query, variables, &data)
	page := data.Repository
	for _, failure := range failures {
		if failure.isUnder("repository", "object") {
			page.Object = nil
		} else if err == nil {
			err = failure.asError()
		}
	}
	switch {
	case err != nil:
	case page.PullRequest.HeadRefOid == "":
		err = errors.New("the answer holds no pull request")
	case page.PullRequest.Comments.PageInfo.repeats(after), page.PullRequest.ReviewThreads.PageInfo.repeats(after):
		err = errors.New("the answer's next page is the same page")
	default:
		c.setViewer(data.Viewer.Login)
	}
	return page, explain("read the pull request", err)
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   string
}

func (p pageInfo) repeats(after *string) bool {
	return p.HasNextPage && after != nil && p.EndCursor == *after
}

type connection[Node any] struct {
	PageInfo pageInfo
	Nodes    []Node
}

type repositoryNode struct {
	PullRequest struct {
		URL, HeadRefOid string
		Author          actor
		Comments        connection[commentNode]
		ReviewThreads   connection[threadNode]
	}
	Object *struct {
		Oid    string
		Status struct {
			Contexts []struct{ Context, State, Description, TargetURL string }
		}
	}
}

func (r repositoryNode) pull(number int) Pull {
	p := r.PullRequest
	return Pull{Number: number, Author: p.Author.login(), URL: p.URL, Head: p.HeadRefOid}
}

func (r repositoryNode) statuses() (statuses []Status, known bool) {
	if r.Object == nil || r.Object.Oid != r.PullRequest.HeadRefOid {
		return nil, false
	}
	for _, s := range r.Object.Status.Contexts {
		statuses = append(statuses, Status{s.Context, strings.ToLower(s.State), s.Description, s.TargetURL})
	}
	return statuses, true
}

// actor is an author or an editor. It is zero for an account that was deleted.
type actor struct {
	Type  string `json:"__typename"`
	Login string
}

// login spells the name as REST does, where an app cannot be mistaken for a person of the same name.
func (a actor) login() string {
	if a.Type == "Bot" && !strings.HasSuffix(a.Login, BotSuffix) {
		return a.Login + BotSuffix
	}
	return a.Login
}

type commentNode struct {
	ID, Body, URL, State string
	FullDatabaseID       json.Number
	CreatedAt            time.Time
	LastEditedAt         *time.Time
	Author, Editor       actor
}

func (n commentNode) comment() (Comment, error) {
	id, err := n.FullDatabaseID.Int64()
	if err != nil {
		return Comment{}, fmt.Errorf("read the id of %s: %w", n.URL, err)
	}
	return Comment{
		ID: id, Author: n.Author.login(), Body: n.Body, URL: n.URL, Created: n.CreatedAt,
		node: n.ID, editedByOther: n.editedByOther(),
	}, nil
}

// editedByOther takes an editor whose account is gone for someone else.
func (n commentNode) editedByOther() bool {
	edited := n.LastEditedAt != nil || n.Editor.Login != ""
	return edited && n.Editor.login() != n.Author.login()
}

type threadNode struct {
	ID, Path, SubjectType  string
	IsResolved, IsOutdated bool
	Line, StartLine        int
	Comments               connection[commentNode]
}

func (c *Conversation) addThreads(threads []threadNode) error {
	for _, thread := range threads {
		if thread.Comments.PageInfo.HasNextPage {
			return errLongThread
		}
		var first int64
		for _, node := range thread.Comments.Nodes {
			if node.State == "PENDING" {
				continue // a draft of the token's user, which nobody else can see
			}
			comment, err := node.comment()
			if err != nil {
				return err
			}
			comment.Inline = true
			comment.ReplyTo = first
			comment.Path = thread.Path
			if !thread.IsOutdated {
				comment.setLines(thread.SubjectType, thread.StartLine, thread.Line)
			}
			c.Inline = append(c.Inline, comment)
			if first == 0 {
				first = comment.ID
				c.Threads[first] = Thread{ID: thread.ID, Resolved: thread.IsResolved}
			}
		}
	}
	return nil
}
