package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Failure is one way in which GitHub fails.
type Failure int

// The failures. Each leaves the state alone, but for BadGatewayAfterWrite.
const (
	SecondaryLimit       Failure = iota // 403 with GitHub's link to secondary rate limits
	TooManyRequests                     // 429
	PrimaryLimit                        // nothing remains until the reset: 403, or 200 from GraphQL
	TooQuickly                          // 422 "was submitted too quickly"
	BadGateway                          // 502 with an HTML body
	BadGatewayAfterWrite                // the request takes effect, then 502
	Forbidden                           // 403, or 200 with a FORBIDDEN error from GraphQL
	EmptyAnswer                         // 200 with no body
	Moved                               // 301 to the same address
	Missing                             // 404, as from a server that lacks the route
)

// Fault makes some requests fail.
type Fault struct {
	Failure
	// Route limits the fault to requests whose "METHOD route" holds this text.
	Route      string
	WritesOnly bool
	// Skip matching requests pass first. Then Times fail; 0 is all the rest.
	Skip, Times int
	// RetryAfter, in seconds, becomes the Retry-After header, or a PrimaryLimit's reset.
	RetryAfter int
}

// Inject adds a fault.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

// Quirk is a way in which a server may differ from the usual one, for as long as it lasts.
type Quirk int

// The quirks.
const (
	OldSchema          Quirk = iota // comments have no fullDatabaseId
	BareViewer                      // the viewer's login lacks "[bot]"
	LaggingReads                    // lists leave out all comments and statuses
	PendingReview                   // the token's user has a review that is not submitted
	SuffixedBots                    // in GraphQL, an author's login has "[bot]" as in REST
	LinesNeverNull                  // in GraphQL, an outdated thread keeps its line, and one line is also a first line
	PrivateStatuses                 // only a token that may post statuses may read them
	NullStatuses                    // GraphQL shows no statuses, and does not say why
	RenamesKeepThreads              // a thread follows its file to a new name, and is not outdated
)

// Adopt adds a quirk.
func (s *Server) Adopt(q Quirk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = append(s.quirks, q)
}

func (s *Server) has(q Quirk) bool { return slices.Contains(s.quirks, q) }

// RefuseAnchor rejects every review with a comment on this line, although the diff shows it.
// Line 0 stands for the whole file.
func (s *Server) RefuseAnchor(path string, line int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.badAnchors[fmt.Sprintf("%s:%d", path, line)] = true
}

// Before calls f ahead of each request. From there a test can move the head, kill the client or
// run a second client to its end.
func (s *Server) Before(f func(Exchange)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = f
}

// Heal undoes Inject, Adopt, RefuseAnchor and Before.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
	s.quirks = nil
	s.before = nil
	clear(s.badAnchors)
}

func (s *Server) nextFault(x Exchange) *Fault {
	for i, f := range s.faults {
		if !strings.Contains(x.Method+" "+x.Route, f.Route) || f.WritesOnly && !x.Write {
			continue
		}
		f.Skip--
		if f.Skip >= 0 {
			continue
		}
		f.Times--
		if f.Times == 0 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		return f
	}
	return nil
}

func (f *Fault) answer(c *call, x Exchange, serve func() answer) answer {
	if f.RetryAfter > 0 && f.Failure != PrimaryLimit {
		c.header.Set("Retry-After", strconv.Itoa(f.RetryAfter))
	}
	limited := object{
		"message":           "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
		"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
	}
	switch f.Failure {
	case SecondaryLimit:
		return answer{http.StatusForbidden, limited}
	case TooManyRequests:
		return answer{http.StatusTooManyRequests, limited}
	case PrimaryLimit:
		c.header.Set("X-RateLimit-Remaining", "0")
		if f.RetryAfter > 0 {
			c.header.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Unix()+int64(f.RetryAfter), 10))
		}
		return eitherAPI(x, "RATE_LIMITED", "API rate limit exceeded for installation.")
	case TooQuickly:
		return unprocessable("was submitted too quickly")
	case Forbidden:
		return eitherAPI(x, "FORBIDDEN", notAccessible)
	case Missing:
		return notFound
	case EmptyAnswer:
		return answer{http.StatusOK, ""}
	case Moved:
		c.header.Set("Location", c.URL.String())
		return refusal(http.StatusMovedPermanently, "Moved Permanently")
	case BadGatewayAfterWrite:
		serve()
	case BadGateway:
	}
	c.header.Set("Content-Type", "text/html")
	return answer{http.StatusBadGateway, "<html><body><h1>Unicorn!</h1></body></html>"}
}

// eitherAPI is a 403 from REST, and from GraphQL a 200 that holds an error.
func eitherAPI(x Exchange, kind, message string) answer {
	if x.Route == "/graphql" {
		return answer{http.StatusOK, object{"data": nil, "errors": []object{{"type": kind, "message": message}}}}
	}
	return refusal(http.StatusForbidden, message)
}

const (
	notAccessible = "Resource not accessible by integration"
	documentation = "https://docs.github.com/rest"
)

var (
	notFound  = refusal(http.StatusNotFound, "Not Found")
	forbidden = refusal(http.StatusForbidden, notAccessible)
)

func refusal(status int, message string) answer {
	return answer{status, object{"message": message, "documentation_url": documentation, "status": strconv.Itoa(status)}}
}

// unprocessable is the 422 of the reviews endpoint, whose errors are strings.
func unprocessable(text string) answer {
	return answer{http.StatusUnprocessableEntity, object{
		"message": "Unprocessable Entity", "errors": []string{text}, "documentation_url": documentation, "status": "422",
	}}
}

// invalid is the 422 of the other endpoints, whose errors are objects.
func invalid(resource, field, text string) answer {
	return answer{http.StatusUnprocessableEntity, object{
		"message": "Validation Failed", "documentation_url": documentation, "status": "422",
		"errors": []object{{"resource": resource, "code": "custom", "field": field, "message": text}},
	}}
}
