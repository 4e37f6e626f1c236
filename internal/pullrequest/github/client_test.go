package github

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
)

type fixture struct {
	*githubtest.Server
	client     *Client
	base, head string
	waits      []time.Duration
}

func numbered(count int) string {
	var b strings.Builder
	for n := range count {
		fmt.Fprintf(&b, "line %d\n", n+1)
	}
	return b.String()
}

// newFixture has a pull request that changes lines 10 and 30 of a.txt, and only renames a second file.
func newFixture(t *testing.T) *fixture {
	f := &fixture{Server: githubtest.New(t)}
	f.base = f.Commit("base", map[string]string{"a.txt": numbered(40), "old.txt": "moved\n"})
	changed := strings.NewReplacer("line 10\n", "ten\n", "line 30\n", "thirty\n").Replace(numbered(40))
	f.head = f.Commit("head", map[string]string{"a.txt": changed, "new.txt": "moved\n"}, f.base)
	f.SetBranch("main", f.base)
	f.SetBranch("topic", f.head)
	f.Open(githubtest.Pull{Branch: "topic"})
	var err error
	f.client, err = New(Config{
		Repository: githubtest.Repository, Token: githubtest.Token, APIURL: f.APIURL, GraphQLURL: f.GraphQLURL,
		Sleep: func(_ context.Context, d time.Duration) error { f.waits = append(f.waits, d); return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestWaitsAndRetries(t *testing.T) {
	type fault = githubtest.Fault
	for name, c := range map[string]struct {
		fault
		waits, err string
		comments   int
	}{
		"403 with Retry-After": {fault{Failure: githubtest.SecondaryLimit, RetryAfter: 7, Times: 1}, "[7s]", "", 1},
		"403 without":          {fault{Failure: githubtest.SecondaryLimit, Times: 2}, "[1m0s 2m0s]", "", 1},
		"429 with Retry-After": {fault{Failure: githubtest.TooManyRequests, RetryAfter: 3, Times: 2}, "[3s 3s]", "", 1},
		"429 without":          {fault{Failure: githubtest.TooManyRequests, Times: 1}, "[1m0s]", "", 1},
		"too quickly":          {fault{Failure: githubtest.TooQuickly, Times: 1}, "[1m0s]", "", 1},
		"limit that lasts":     {fault{Failure: githubtest.TooManyRequests}, "[1m0s 2m0s]", "rate limit", 0},
		"distant reset":        {fault{Failure: githubtest.PrimaryLimit}, "[]", "rate limit", 0},
		"no permission":        {fault{Failure: githubtest.Forbidden}, "[]", "not accessible", 0},
		"502 after the write":  {fault{Failure: githubtest.BadGatewayAfterWrite, Times: 1}, "[]", "502", 1},
		"empty answer":         {fault{Failure: githubtest.EmptyAnswer}, "[]", "empty", 0},
		"301":                  {fault{Failure: githubtest.Moved, Times: 1}, "[]", "moved", 0},
	} {
		f := newFixture(t)
		f.Inject(c.fault)
		err := f.client.Say(t.Context(), 1, "text")
		if fmt.Sprint(f.waits) != c.waits || (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) || len(f.Comments(1)) != c.comments {
			t.Errorf("%s: waited %v, got %v and %d comments", name, f.waits, err, len(f.Comments(1)))
		}
		// go-github on its own would now refuse calls until the primary reset.
		f.Heal()
		if _, err := f.client.Pull(t.Context(), 1); err != nil {
			t.Errorf("%s: the next call failed: %v", name, err)
		}
	}
}

func TestGraphQLWaitsForTheResetAndRetriesServerErrors(t *testing.T) {
	f := newFixture(t)
	f.Inject(githubtest.Fault{Failure: githubtest.PrimaryLimit, RetryAfter: 100, Times: 1})
	f.Inject(githubtest.Fault{Failure: githubtest.BadGateway, Times: 1})
	account, err := f.client.Account(t.Context())
	if err != nil || account != (Account{Login: githubtest.Bot}) || len(f.waits) != 2 || f.waits[0] < 70*time.Second || f.waits[0] > 101*time.Second {
		t.Errorf("got %+v, %v after %v", account, err, f.waits)
	}
}

func TestPagingAndPacing(t *testing.T) {
	f := newFixture(t)
	for range 25 {
		drafts := []Draft{{"a.txt", 10, 10, "a"}, {"a.txt", 9, 11, "b"}, {"a.txt", 30, 30, "c"}, {"a.txt", 7, 7, "d"}, {"a.txt", 33, 33, "e"}}
		if err := f.client.Review(t.Context(), 1, f.head, "review", drafts); err != nil {
			t.Fatal(err)
		}
	}
	comments, err := f.client.Inline(t.Context(), 1)
	threads, threadsErr := f.client.Threads(t.Context(), 1)
	if err = errors.Join(err, threadsErr); err != nil || len(comments) != 125 || threads[comments[124].ID].ID == "" || len(f.waits) != 25-writeBurst {
		t.Errorf("%d comments, %d threads, %d pauses, %v", len(comments), len(threads), len(f.waits), err)
	}
}

func TestOneBadAnchorRejectsTheWholeReview(t *testing.T) {
	f := newFixture(t)
	for name, bad := range map[string]Draft{
		"outside the hunks": {"a.txt", 14, 14, "x"}, "across two hunks": {"a.txt", 10, 30, "x"}, "past the end": {"a.txt", 99, 99, "x"},
		"pure rename": {"new.txt", 1, 1, "x"}, "not in the diff": {"b.txt", 1, 1, "x"}, "too long": {"a.txt", 10, 10, strings.Repeat("x", MaxBody+1)},
	} {
		if err := f.client.Review(t.Context(), 1, f.head, "review", []Draft{{"a.txt", 10, 10, "good"}, bad}); !errors.Is(err, ErrRejected) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := f.client.Review(t.Context(), 1, f.base, "review", nil); !errors.Is(err, ErrRejected) || len(f.Threads(1)) != 0 {
		t.Errorf("a commit of the base: %v, and %d threads", err, len(f.Threads(1)))
	}
}

func TestBadConfig(t *testing.T) {
	for want, c := range map[string]Config{
		"OWNER/NAME":      {Repository: "o/..", Token: "t"},
		"no GitHub token": {Repository: "o/r"},
		"GITHUB_API_URL":  {Repository: "o/r", Token: "t", GraphQLURL: "https://example.com/api/graphql"},
		"http or https":   {Repository: "o/r", Token: "t", APIURL: "example.com", GraphQLURL: "example.com"},
	} {
		if _, err := New(c); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGraphQLStaysOnTheAPIsHost(t *testing.T) {
	for api, want := range map[string]string{
		"": "https://api.github.com/graphql", "https://example.com/api/v3/": "https://example.com/api/graphql",
		"https://api.example.com": "https://api.example.com/graphql", "http://v3": "http://v3/graphql",
	} {
		if c, err := New(Config{Repository: "o/r", Token: "t", APIURL: api}); err != nil || c.graphQLURL != want {
			t.Errorf("%q: got %+v, %v", api, c, err)
		}
	}
}

func TestServerThatHangsUsesUpThePatienceOnce(t *testing.T) {
	f := newFixture(t)
	transport := f.client.transport
	transport.timeout, transport.patience = 20*time.Millisecond, 30*time.Millisecond
	f.Before(func(githubtest.Exchange) { <-t.Context().Done() })
	var err error
	for range 3 {
		_, err = f.client.Pull(t.Context(), 1)
	}
	if !strings.Contains(fmt.Sprint(err), "does not answer") {
		t.Errorf("got %v", err)
	}
}
