package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type graphQLRequest struct {
	Query     string         `json:"query"`
	Variables map[string]any `json:"variables,omitempty"`
}

type graphQLError struct {
	Type, Message string
	// Path leads to the field that failed, by names and list indexes.
	Path []any
}

func (e graphQLError) isUnder(parent, field string) bool {
	return len(e.Path) >= 2 && e.Path[0] == parent && e.Path[1] == field
}

func (e graphQLError) asError() error {
	switch e.Type {
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return fmt.Errorf("%w (%s)", ErrForbidden, e.Message)
	case "NOT_FOUND":
		return fmt.Errorf("%w (%s)", ErrNotFound, e.Message)
	default:
		return errors.New(e.Message)
	}
}

func graphQLRateLimited(body []byte) bool {
	var answer struct{ Errors []graphQLError }
	return json.Unmarshal(body, &answer) == nil && slices.ContainsFunc(answer.Errors, func(e graphQLError) bool {
		return strings.HasPrefix(e.Type, "RATE_LIMIT") || strings.Contains(e.Message, "rate limit") ||
			strings.Contains(e.Message, "submitted too quickly")
	})
}

// graphQL fills data. An answer with errors is a failure even if it holds some data.
func (c *Client) graphQL(ctx context.Context, action, query string, variables map[string]any, data any) error {
	failures, err := c.partialGraphQL(ctx, query, variables, data)
	if err == nil && len(failures) > 0 {
		err = failures[0].asError()
	}
	return explain(action, err)
}

// partialGraphQL fills as much of data as GitHub answers, and returns the errors for the rest.
func (c *Client) partialGraphQL(ctx context.Context, query string, variables map[string]any, data any) ([]graphQLError, error) {
	if strings.HasPrefix(query, "mutation") {
		ctx = context.WithValue(ctx, repeatable{}, true)
	} else {
		ctx = context.WithValue(ctx, readOnly{}, true)
	}
	answer := struct {
		Data   any
		Errors []graphQLError
	}{Data: data}
	req, err := c.rest.NewRequest(http.MethodPost, c.graphQLURL, graphQLRequest{query, variables})
	if err == nil {
		_, err = c.rest.Do(ctx, req, &answer)
	}
	return answer.Errors, err
}

// Thread is what only GraphQL knows of a review thread.
type Thread struct {
	ID       string
	Resolved bool
}

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { %s } } }
      }
    }
  }
}`

// legacyCommentID is all that an older Enterprise Server has. github.com's ids have outgrown it.
const legacyCommentID = "databaseId"

type threadPage = connection[struct {
	ID         string
	IsResolved bool
	// The first id comes as a string, and the second as a number.
	Comments connection[struct{ FullDatabaseID, DatabaseID json.Number }]
}]

// Threads returns a pull request's threads by the id of their first comment. It asks for
// little, so it can work on a server where Conversation does not.
func (c *Client) Threads(ctx context.Context, number int) (map[int64]Thread, error) {
	threads := map[int64]Thread{}
	variables := map[string]any{"owner": c.owner, "name": c.name, "number": number, "after": nil}
	for {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads threadPage }
			}
		}
		err := c.graphQL(ctx, "read review threads", fmt.Sprintf(threadsQuery, c.commentID), variables, &data)
		if err != nil && c.commentID != legacyCommentID && strings.Contains(err.Error(), c.commentID) {
			c.commentID = legacyCommentID
			continue
		}
		if err != nil {
			return nil, err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, t := range page.Nodes {
			for _, first := range t.Comments.Nodes {
				id, err := cmp.Or(first.FullDatabaseID, first.DatabaseID).Int64()
				if err == nil {
					threads[id] = Thread{t.ID, t.IsResolved}
				}
			}
		}
		if !page.PageInfo.HasNextPage || variables["after"] == page.PageInfo.EndCursor {
			return threads, nil
		}
		variables["after"] = page.PageInfo.EndCursor
	}
}

// Toggle resolves each open thread and unresolves each resolved one. It needs contents: write.
// Only trying tells whether the token has that: viewerCanResolve is false for an app either way.
func (c *Client) Toggle(ctx context.Context, threads []Thread) error {
	// Larger requests run into GitHub's resource limits.
	for batch := range slices.Chunk(threads, 10) {
		var parameters, fields []string
		variables := map[string]any{}
		for i, t := range batch {
			name := fmt.Sprint("t", i)
			mutation := "resolveReviewThread"
			if t.Resolved {
				mutation = "unresolveReviewThread"
			}
			variables[name] = t.ID
			parameters = append(parameters, "$"+name+": ID!")
			fields = append(fields, fmt.Sprintf("%s: %s(input: {threadId: $%[1]s}) { thread { id } }", name, mutation))
		}
		query := fmt.Sprintf("mutation(%s) { %s }", strings.Join(parameters, ", "), strings.Join(fields, " "))
		if err := c.graphQL(ctx, "resolve threads", query, variables, &struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

const editorQuery = `query($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt author { __typename login } editor { __typename login } } } }`

// EditedByOther reports whether someone other than its author wrote a comment's present text.
func (c *Client) EditedByOther(ctx context.Context, comment Comment) (bool, error) {
	if !comment.MaybeEdited {
		return comment.editedByOther, nil
	}
	var data struct{ Node commentNode }
	err := c.graphQL(ctx, "read who edited a comment", editorQuery, map[string]any{"id": comment.node}, &data)
	return data.Node.editedByOther(), err
}
