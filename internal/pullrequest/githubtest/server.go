// Package githubtest is a stateful fake of GitHub on loopback. It speaks GitHub's wire format,
// refuses what GitHub refuses, and takes its diffs from a real bare repository, which tests may
// push to and fetch from. A request for a route that it does not know fails the test.
package githubtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The one repository that a Server holds, and the account behind a workflow's token.
const (
	Owner      = "octo"
	Name       = "shop"
	Repository = Owner + "/" + Name
	Bot        = "github-actions[bot]"
)

// The tokens that a Server accepts.
const (
	Token          = "fake-token"            // a workflow that may do everything
	NoResolveToken = "fake-token-no-resolve" // lacks contents: write
	NoStatusToken  = "fake-token-no-status"  // lacks statuses: write
	ReadOnlyToken  = "fake-token-read-only"  // a fork's or Dependabot's workflow
	PersonToken    = "fake-token-person"     // the personal token of Person
	AppToken       = "fake-token-app"        // an installation token of another app
)

// Person owns PersonToken and has write access.
const Person = "token-owner"

// Ghost stands for an account that has been deleted.
const Ghost = "ghost"

type grant struct {
	login                    string
	comment, resolve, status bool
}

var grants = map[string]grant{
	Token:          {Bot, true, true, true},
	NoResolveToken: {Bot, true, false, true},
	NoStatusToken:  {Bot, true, true, false},
	ReadOnlyToken:  {login: Bot},
	PersonToken:    {Person, true, true, true},
	AppToken:       {"shop-gate[bot]", true, true, true},
}

// T is the part of testing.TB that a Server uses.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Server is the fake. Its methods are safe to call while requests are served.
type Server struct {
	// The values of GITHUB_SERVER_URL, GITHUB_API_URL and GITHUB_GRAPHQL_URL.
	URL, APIURL, GraphQLURL string
	*Git

	t   T
	mux *http.ServeMux

	mu          sync.Mutex
	lastID      int64
	clock       time.Time
	pulls       []*pull
	statuses    map[string][]Status
	permissions map[string]string
	badAnchors  map[string]bool
	faults      []*Fault
	quirks      []Quirk
	before      func(Exchange)
	log         []Exchange
}

// Exchange is one request and its answer.
type Exchange struct {
	Method string
	// Route is the path as GitHub's OpenAPI description spells it, or "/graphql".
	Route string
	// Write is true for a request that asks for a change.
	Write           bool
	Request, Answer []byte
	Status          int
}

// New starts a Server with an empty repository whose default branch is main.
func New(t T) *Server { return start(t, "", "/graphql") }

// NewEnterprise starts a Server with the paths of GitHub Enterprise Server.
func NewEnterprise(t T) *Server { return start(t, "/api/v3", "/api/graphql") }

func start(t T, restPath, graphQLPath string) *Server {
	t.Helper()
	s := &Server{
		Git: newGit(t), t: t, mux: http.NewServeMux(),
		lastID:   1 << 33, // GitHub's ids no longer fit 32 bits
		clock:    time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		statuses: map[string][]Status{}, permissions: map[string]string{Person: "write"}, badAnchors: map[string]bool{},
	}
	for pattern, h := range s.routes() {
		method, route, _ := strings.Cut(pattern, " ")
		s.handle(method, restPath+route, route, h)
	}
	s.handle(http.MethodPost, graphQLPath, "/graphql", s.graphQL)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("fake GitHub: unknown route %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	listener := httptest.NewServer(s.mux)
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	s.APIURL = listener.URL + restPath
	s.GraphQLURL = listener.URL + graphQLPath
	return s
}

// call is a request as a handler sees it. Handlers run one at a time.
type call struct {
	*http.Request
	grant
	body   []byte
	header http.Header // of the answer
}

type answer struct {
	status int
	body   any
}

type handler func(*call) answer

func (s *Server) handle(method, path, route string, h handler) {
	s.mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client was killed mid-request
		}
		x := Exchange{Method: method, Route: route, Request: body, Write: method != http.MethodGet}
		if route == "/graphql" {
			x.Write = isMutation(body)
		}
		s.mu.Lock()
		before := s.before
		s.mu.Unlock()
		if before != nil {
			before(x)
		}
		x = s.exchange(x, &call{Request: r, body: body, header: w.Header()}, h)
		w.WriteHeader(x.Status)
		_, _ = w.Write(x.Answer)
	})
}

func (s *Server) exchange(x Exchange, c *call, h handler) Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = s.clock.Add(time.Second)
	c.header.Set("Content-Type", "application/json; charset=utf-8")
	c.header.Set("X-RateLimit-Limit", "1000")
	c.header.Set("X-RateLimit-Remaining", "999")
	c.header.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(50*time.Minute).Unix(), 10))
	serve := func() answer { return s.admit(c, h) }
	var a answer
	fault := s.nextFault(x)
	if fault != nil {
		a = fault.answer(c, x, serve)
	} else {
		a = serve()
	}
	x.Status = a.status
	if raw, ok := a.body.(string); ok {
		x.Answer = []byte(raw)
	} else {
		x.Answer, _ = json.Marshal(a.body)
	}
	s.log = append(s.log, x)
	return x
}

// admit checks the token and the repository's name before it lets the handler run.
func (s *Server) admit(c *call, h handler) answer {
	var known bool
	c.grant, known = grants[strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")]
	if !known {
		return refusal(http.StatusUnauthorized, "Bad credentials")
	}
	owner := c.PathValue("owner")
	if owner != "" && owner+"/"+c.PathValue("repo") != Repository {
		return notFound
	}
	s.followBranches()
	return h(c)
}

// Exchanges returns the requests served since the last call, in order.
func (s *Server) Exchanges() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	s.log = nil
	return log
}

// Writes counts the exchanges that asked for a change, granted or not.
func Writes(exchanges []Exchange) int {
	n := 0
	for _, x := range exchanges {
		if x.Write {
			n++
		}
	}
	return n
}

// SetPermission gives a person admin, write, read or none. Anyone else has read.
func (s *Server) SetPermission(login, permission string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.permissions[login] = permission
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// page cuts out the page that the request asks for and sets the Link header.
func page[E any](c *call, all []E, render func(E) object) []object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size <= 0 {
		size = 30
	}
	size = min(size, 100)
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	if number*size < len(all) {
		query.Set("page", strconv.Itoa(number+1))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode()))
	}
	return each(all[min((number-1)*size, len(all)):min(number*size, len(all))], render)
}

func each[E any](items []E, render func(E) object) []object {
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i] = render(item)
	}
	return objects
}
