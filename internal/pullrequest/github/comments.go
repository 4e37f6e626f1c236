package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// MaxBody is the most that a comment may hold. GitHub counts characters; we count bytes.
const MaxBody = 65536

// Comment is a comment in a pull request's timeline, or an inline one. The two kinds are
// numbered separately, each in ascending order.
type Comment struct {
	ID     int64
	Inline bool
	// ReplyTo is the first comment of the thread, for every other comment in it.
	ReplyTo int64
	// Path is an inline comment's file, and From and To are the lines that it is on now. Those
	// are 0 once it is outdated, and for a comment on the whole file.
	Path              string
	From, To          int
	Author, Body, URL string
	Created           time.Time
	// MaybeEdited means that it takes a request to learn whether someone else edited it.
	MaybeEdited bool

	editedByOther bool
	node          string
}

// setLines ignores the line that GitHub gives a comment on a whole file, and the first line that
// an outdated one may keep.
func (c *Comment) setLines(subjectType string, startLine, line int) {
	if line > 0 && !strings.EqualFold(subjectType, "file") {
		c.From = cmp.Or(startLine, line)
		c.To = line
	}
}

// Timeline lists the comments that are not inline, oldest first.
func (c *Client) Timeline(ctx context.Context, number int) ([]Comment, error) {
	return list("read comments", func(o gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.rest.Issues.ListComments(ctx, c.owner, c.name, number, &gh.IssueListCommentsOptions{ListOptions: o})
	}, fromIssueComment)
}

func fromIssueComment(c *gh.IssueComment) Comment {
	return Comment{
		ID: c.GetID(), Author: c.GetUser().GetLogin(), Body: c.GetBody(), URL: c.GetHTMLURL(), node: c.GetNodeID(),
		Created: c.GetCreatedAt().Time, MaybeEdited: !c.GetUpdatedAt().Equal(c.GetCreatedAt()),
	}
}

// Inline lists the comments of all review threads, oldest first.
func (c *Client) Inline(ctx context.Context, number int) ([]Comment, error) {
	return list("read review comments", func(o gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.rest.PullRequests.ListComments(ctx, c.owner, c.name, number, &gh.PullRequestListCommentsOptions{ListOptions: o})
	}, fromReviewComment)
}

func fromReviewComment(c *gh.PullRequestComment) Comment {
	comment := Comment{
		ID: c.GetID(), Inline: true, ReplyTo: c.GetInReplyTo(), Path: c.GetPath(),
		Author: c.GetUser().GetLogin(), Body: c.GetBody(), URL: c.GetHTMLURL(), node: c.GetNodeID(),
		Created: c.GetCreatedAt().Time, MaybeEdited: !c.GetUpdatedAt().Equal(c.GetCreatedAt()),
	}
	comment.setLines(c.GetSubjectType(), c.GetStartLine(), c.GetLine())
	return comment
}

// Say adds a comment to the timeline. An error other than ErrForbidden, ErrNotFound, ErrRejected
// and ErrRateLimited leaves open whether it landed. The same holds for Reply and Review.
func (c *Client) Say(ctx context.Context, number int, body string) error {
	_, _, err := c.rest.Issues.CreateComment(ctx, c.owner, c.name, number, &gh.IssueComment{Body: &body})
	return explain("post a comment", err)
}

// Reply adds a comment to the thread that starts with the comment first.
func (c *Client) Reply(ctx context.Context, number int, first int64, body string) error {
	path := fmt.Sprintf("repos/%s/%s/pulls/%d/comments/%d/replies", c.owner, c.name, number, first)
	req, err := c.rest.NewRequest(http.MethodPost, path, &gh.PullRequestComment{Body: &body})
	if err == nil {
		_, err = c.rest.Do(ctx, req, nil)
	}
	return explain("reply in a thread", err)
}

// Edit replaces a comment's text.
func (c *Client) Edit(ctx context.Context, comment Comment, body string) (err error) {
	if comment.Inline {
		_, _, err = c.rest.PullRequests.EditComment(ctx, c.owner, c.name, comment.ID, &gh.PullRequestComment{Body: &body})
	} else {
		_, _, err = c.rest.Issues.EditComment(ctx, c.owner, c.name, comment.ID, &gh.IssueComment{Body: &body})
	}
	return explain("edit a comment", err)
}

// Draft is the first comment of a new thread, on lines From to To of the head.
type Draft struct {
	Path     string
	From, To int
	Body     string
}

// Review starts a thread for each draft. GitHub takes them all or none.
// ErrRejected means that it may take some of them without the others.
func (c *Client) Review(ctx context.Context, number int, commit, body string, drafts []Draft) error {
	right := gh.String("RIGHT")
	review := &gh.PullRequestReviewRequest{CommitID: &commit, Body: &body, Event: gh.String("COMMENT")}
	for _, d := range drafts {
		comment := &gh.DraftReviewComment{Path: &d.Path, Body: &d.Body, Line: &d.To, Side: right}
		if d.From < d.To {
			comment.StartLine = &d.From
			comment.StartSide = right
		}
		review.Comments = append(review.Comments, comment)
	}
	_, _, err := c.rest.PullRequests.CreateReview(ctx, c.owner, c.name, number, review)
	err = explain("post a review", err)
	if errors.Is(err, ErrRejected) && strings.Contains(err.Error(), "pending review") {
		return errors.New("post a review: the token's user has a pending review on this pull request: submit or discard it, and run again")
	}
	return err
}

// CommentOnFile starts a thread on a whole file of the diff, which a review cannot do. It ignores
// the draft's lines.
func (c *Client) CommentOnFile(ctx context.Context, number int, commit string, d Draft) error {
	comment := &gh.PullRequestComment{CommitID: &commit, Path: &d.Path, Body: &d.Body, SubjectType: gh.String("file")}
	_, _, err := c.rest.PullRequests.CreateComment(ctx, c.owner, c.name, number, comment)
	return explain("comment on a file", err)
}
