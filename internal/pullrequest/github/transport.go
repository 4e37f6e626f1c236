package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxTries       = 4
	requestTimeout = time.Minute
	// maxWait bounds the time that one Client waits for GitHub to recover, over all its requests.
	maxWait = 4 * time.Minute
	// GitHub allows 80 writes a minute and asks for a second between them. A short burst keeps
	// an ordinary run quick and a long one under that limit.
	writeBurst = 20
	writePause = time.Second
)

// ErrRateLimited is wrapped by the error for a rate limit that outlasts our patience.
var ErrRateLimited = errors.New("GitHub's rate limit is used up")

// Sleeper waits, unless the context ends first.
type Sleeper func(context.Context, time.Duration) error

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// transport authenticates, paces and retries. It sits below go-github, which retries nothing,
// does not know 429, and after a secondary limit may refuse all calls until the primary reset.
type transport struct {
	token string
	hosts []string // the only ones that get the token
	sleep Sleeper
	// timeout bounds one attempt, and patience is what is left of maxWait.
	timeout, patience time.Duration
	requests, writes  int
}

// repeatable marks a POST that does no harm when it is sent twice.
type repeatable struct{}

// readOnly marks a POST that changes nothing.
type readOnly struct{}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	reads := req.Method == http.MethodGet || ctx.Value(readOnly{}) != nil
	t.requests++
	if !reads {
		t.writes++
		if t.writes > writeBurst {
			if err := t.sleep(ctx, writePause); err != nil {
				return nil, err
			}
		}
	}
	// A server error can follow a write that landed, so what creates something is not sent again.
	mayRepeat := reads || req.Method != http.MethodPost || ctx.Value(repeatable{}) != nil
	for try := 1; ; try++ {
		if t.patience < 0 {
			return nil, errors.New("GitHub does not answer")
		}
		resp, body, err := t.send(req)
		if errors.Is(err, context.DeadlineExceeded) {
			t.patience -= t.timeout
		}
		limited := err == nil && isRateLimit(resp, body)
		wait := time.Second << (try - 1)
		answered := err == nil && resp.StatusCode < http.StatusInternalServerError
		if limited {
			wait = rateLimitWait(resp.Header, try)
		} else if answered || !mayRepeat || ctx.Err() != nil {
			return forLibrary(resp, body, err)
		}
		if try == maxTries || wait > t.patience {
			if limited {
				return nil, fmt.Errorf("%w: try again in %s", ErrRateLimited, wait.Round(time.Second))
			}
			return forLibrary(resp, body, err)
		}
		t.patience -= wait
		if err := t.sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// send makes one attempt and reads the whole answer.
func (t *transport) send(original *http.Request) (resp *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(original.Context(), t.timeout)
	defer cancel()
	req := original.Clone(ctx)
	if req.GetBody != nil {
		req.Body, err = req.GetBody()
		if err != nil {
			return nil, nil, err
		}
	}
	if slices.Contains(t.hosts, req.URL.Host) {
		req.Header.Set("Authorization", "Bearer "+t.token)
	}
	resp, err = http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	body, err = io.ReadAll(resp.Body)
	return resp, body, errors.Join(err, resp.Body.Close())
}

// forLibrary readies an answer for go-github, which would take an empty one for an empty list.
func forLibrary(resp *http.Response, body []byte, err error) (*http.Response, error) {
	if err != nil {
		return nil, err
	}
	if len(body) == 0 && resp.StatusCode < http.StatusMultipleChoices {
		return nil, errors.New("GitHub's answer is empty")
	}
	resp.Header.Del("X-RateLimit-Remaining")
	resp.Header.Del("X-RateLimit-Reset")
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

func isRateLimit(resp *http.Response, body []byte) bool {
	says := func(text string) bool { return strings.Contains(strings.ToLower(string(body)), text) }
	switch resp.StatusCode {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return resp.Header.Get("Retry-After") != "" || resp.Header.Get("X-RateLimit-Remaining") == "0" ||
			says("rate limit") || says("submitted too quickly")
	case http.StatusUnprocessableEntity:
		return says("submitted too quickly")
	case http.StatusOK:
		return resp.Request.Method == http.MethodPost && graphQLRateLimited(body)
	default:
		return false
	}
}

func rateLimitWait(header http.Header, try int) time.Duration {
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31)
	if err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseUint(header.Get("X-RateLimit-Reset"), 10, 33)
	if err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(int64(reset), 0)), 0) + time.Second
	}
	return time.Minute << (try - 1)
}

// checkRedirect refuses what net/http does to a write that meets a 301: send it on as a read.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if req.Method != via[0].Method || len(via) > 3 {
		return errors.New("the repository has moved: use its new name")
	}
	return nil
}
