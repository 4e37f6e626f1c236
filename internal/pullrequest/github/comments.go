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
	// From and To are the lines that an inline comment is on now: 0 once it is outdated.
	From, To          int
	Author, Body, URL string
	Created           time.Time
	// MaybeEdited is false if the text is certainly its author's first.
	MaybeEdited bool

	node string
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
	}, func(c *gh.PullRequestComment) Comment {
		return Comment{
			ID: c.GetID(), Inline: true, ReplyTo: c.GetInReplyTo(), From: cmp.Or(c.GetStartLine(), c.GetLine()), To: c.GetLine(),
			Author: c.GetUser().GetLogin(), Body: c.GetBody(), URL: c.GetHTMLURL(), node: c.GetNodeID(),
			Created: c.GetCreatedAt().Time, MaybeEdited: !c.GetUpdatedAt().Equal(c.GetCreatedAt()),
		}
	})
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
			comment.StartLine, comment.StartSide = &d.From, right
		}
		review.Comments = append(review.Comments, comment)
	}
	_, _, err := c.rest.PullRequests.CreateReview(ctx, c.owner, c.name, number, review)
	if err = explain("post a review", err); errors.Is(err, ErrRejected) && strings.Contains(err.Error(), "pending review") {
		return errors.New("post a review: the token's user has a pending review on this pull request: submit or discard it, and run again")
	}
	return err
}
