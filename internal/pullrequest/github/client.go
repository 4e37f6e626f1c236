// Package github makes the few calls that Gatepost needs of GitHub.
//
// A Client reads a pull request's whole conversation with one GraphQL query, and offers the same
// facts through REST for a server that cannot answer it. Comments are written through REST. Below
// both APIs, one transport adds the token, paces writes, waits out rate limits, and repeats only
// the requests that do no harm twice.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// Errors that callers act on. Each is wrapped with GitHub's own words.
var (
	ErrForbidden = errors.New("the token may not do this")
	ErrNotFound  = errors.New("not found, or hidden from the token")
	ErrRejected  = errors.New("GitHub rejected it")
)

// Config says where a repository is and how to reach it.
type Config struct {
	Repository string // OWNER/NAME
	Token      string
	// An empty APIURL means github.com, and an empty GraphQLURL the usual place beside APIURL.
	APIURL, GraphQLURL string
	// Sleep replaces real waiting.
	Sleep Sleeper
}

// Client reaches one repository. It is not for concurrent use: GitHub wants requests in series.
type Client struct {
	owner, name string
	rest        *gh.Client
	transport   *transport
	graphQLURL  string
	// commentID is the GraphQL field that holds a comment's REST id on this server.
	commentID string
	account   Account
}

var repositoryName = lazy.Regexp(`^([\w-][\w.-]*)/([\w.-]*[\w-][\w.-]*)$`)

// New checks the config and sends nothing.
func New(c Config) (*Client, error) {
	name := repositoryName().FindStringSubmatch(c.Repository)
	switch {
	case name == nil:
		return nil, fmt.Errorf("repository %q: want OWNER/NAME", c.Repository)
	case c.Token == "":
		return nil, errors.New("no GitHub token: set GITHUB_TOKEN")
	case c.APIURL == "" && c.GraphQLURL != "":
		// The default would send one server's token to another.
		return nil, errors.New("GITHUB_GRAPHQL_URL is set: set GITHUB_API_URL too")
	}
	api, err := parseURL(strings.TrimSuffix(cmp.Or(c.APIURL, "https://api.github.com"), "/") + "/")
	if err != nil {
		return nil, err
	}
	beside := *api
	beside.Path = strings.TrimSuffix(api.Path, "v3/") + "graphql"
	graphQL, err := parseURL(cmp.Or(c.GraphQLURL, beside.String()))
	if err != nil {
		return nil, err
	}
	t := &transport{
		token: strings.TrimSpace(c.Token), hosts: []string{api.Host, graphQL.Host}, sleep: c.Sleep, timeout: requestTimeout, patience: maxWait,
	}
	if t.sleep == nil {
		t.sleep = sleep
	}
	rest := gh.NewClient(&http.Client{Transport: t, CheckRedirect: checkRedirect})
	rest.BaseURL = api
	rest.UserAgent = "gatepost"
	return &Client{owner: name[1], name: name[2], rest: rest, transport: t, graphQLURL: graphQL.String(), commentID: "fullDatabaseId"}, nil
}

// Requests counts the calls made so far. A call that had to be repeated counts once.
func (c *Client) Requests() int { return c.transport.requests }

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("GitHub address %q: want an http or https URL", text)
	}
	return u, nil
}

// explain names the action that failed and gives the cause in GitHub's words, without the URL.
func explain(action string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	answer, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return fmt.Errorf("%s: %w", action, err)
	}
	status := answer.Response.StatusCode
	words := fmt.Sprintf("%d %s", status, cmp.Or(answer.Message, http.StatusText(status)))
	for _, detail := range answer.Errors {
		words += ": " + cmp.Or(detail.Message, detail.Code)
	}
	kinds := map[int]error{http.StatusForbidden: ErrForbidden, http.StatusNotFound: ErrNotFound, http.StatusUnprocessableEntity: ErrRejected}
	kind := kinds[status]
	if kind != nil {
		return fmt.Errorf("%s: %w (%s)", action, kind, words)
	}
	return fmt.Errorf("%s: GitHub answered %s", action, words)
}

// list reads every page and converts each item.
func list[From, To any](action string, get func(gh.ListOptions) ([]From, *gh.Response, error), convert func(From) To) ([]To, error) {
	var all []To
	for options := (gh.ListOptions{PerPage: 100}); ; {
		items, resp, err := get(options)
		if err != nil {
			return nil, explain(action, err)
		}
		for _, item := range items {
			all = append(all, convert(item))
		}
		if resp.NextPage <= options.Page {
			return all, nil
		}
		options.Page = resp.NextPage
	}
}

// CanWrite reports whether a person has write access to the repository.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	err = explain("read the permission of "+login, err)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission()), err
}

// Status is a commit status.
type Status struct {
	Context, State, Description, URL string
}

// Statuses returns a commit's latest status in each context.
func (c *Client) Statuses(ctx context.Context, commit string) ([]Status, error) {
	return list("read commit statuses", func(o gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		combined, resp, err := c.rest.Repositories.GetCombinedStatus(ctx, c.owner, c.name, commit, &o)
		if err != nil {
			return nil, nil, err
		}
		return combined.Statuses, resp, nil
	}, func(s *gh.RepoStatus) Status {
		return Status{s.GetContext(), s.GetState(), s.GetDescription(), s.GetTargetURL()}
	})
}

// SetStatus posts a commit status.
func (c *Client) SetStatus(ctx context.Context, commit string, s Status) error {
	status := &gh.RepoStatus{Context: &s.Context, State: &s.State, Description: &s.Description}
	if s.URL != "" {
		status.TargetURL = &s.URL
	}
	_, _, err := c.rest.Repositories.CreateStatus(context.WithValue(ctx, repeatable{}, true), c.owner, c.name, commit, status)
	return explain("post the commit status", err)
}
