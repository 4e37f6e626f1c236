package pullrequest

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const (
	maintainer = "maintainer"
	author     = "author"
	stranger   = "stranger"
)

type files = map[string]string

// pullRequest is pull request 1 of a fake GitHub, and the means to publish to it.
type pullRequest struct {
	*githubtest.Server
	t          testing.TB
	base, head string
	baseFiles  files
	files      files
	token      string
	options    Options
	slept      time.Duration
}

func open(t testing.TB, head files) *pullRequest { return openOn(t, githubtest.New(t), files{}, head) }

func openOn(t testing.TB, server *githubtest.Server, base, head files) *pullRequest {
	p := &pullRequest{Server: server, t: t, baseFiles: base, token: githubtest.Token, options: Options{MaxComments: DefaultMaxComments}}
	p.base = p.Commit("base", base)
	p.SetBranch("main", p.base)
	p.forcePush(head)
	p.Open(githubtest.Pull{Branch: "topic", Author: author})
	p.SetPermission(maintainer, "admin")
	p.SetPermission(author, "write")
	return p
}

func (p *pullRequest) push(all files)      { p.pushOn(p.head, all) }
func (p *pullRequest) forcePush(all files) { p.pushOn(p.base, all) }

func (p *pullRequest) pushOn(parent string, all files) {
	p.files, p.head = all, p.Commit("change", all, parent)
	p.SetBranch("topic", p.head)
}

// code is a file with one function for each body, far enough apart to have surroundings of its own.
func code(bodies ...string) string {
	var b strings.Builder
	for i, body := range bodies {
		fmt.Fprintf(&b, "// about f%d\nfunc f%[1]d() {\n\t%s\n\tend(%[1]d)\n}\n", i, body)
	}
	return b.String()
}

// A line such as `bad("x") // minor, unwaivable, title=T` is a finding.
var (
	severityWord = regexp.MustCompile(`critical|major|minor|trivial`)
	titleWord    = regexp.MustCompile(`title=(\S+)`)
)

// scan is the result of a stand-in check on the head.
func (p *pullRequest) scan() *verdict.Result {
	r := &verdict.Result{Base: p.base, Head: p.head, Checks: []verdict.Check{{Name: "scan", Status: verdict.OK}}, Files: []string{}}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if p.files[path] != p.baseFiles[path] {
			r.Files = append(r.Files, path)
		}
		lines := strings.Split(p.files[path], "\n")
		for i, line := range lines {
			call, remark, _ := strings.Cut(strings.TrimSpace(line), " // ")
			if !strings.HasPrefix(call, "bad(") {
				continue
			}
			f := finding.Finding{
				Source: "scan", Rule: "no-bad", Kind: finding.Defect, Severity: finding.Major, Status: finding.Open, File: path, Line: i + 1,
				Title: "Do not call " + call, Subject: call, Unwaivable: finding.Unwaivable(strings.Contains(remark, "unwaivable")),
			}
			if word := severityWord.FindString(remark); word != "" {
				f.Severity = finding.Severity(word)
			}
			if title := titleWord.FindStringSubmatch(remark); title != nil {
				f.Title = title[1]
			}
			f.Hash(lines)
			r.Findings = append(r.Findings, f)
		}
	}
	r.Finish()
	finding.Identify(r.Findings)
	return r
}

func (p *pullRequest) client() *github.Client {
	client, err := github.New(github.Config{
		Repository: githubtest.Repository, Token: p.token, APIURL: p.APIURL, GraphQLURL: p.GraphQLURL,
		Sleep: func(_ context.Context, d time.Duration) error { p.slept += d; return nil },
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return client
}

func (p *pullRequest) try(r *verdict.Result) Outcome {
	if r == nil {
		return Refresh(p.t.Context(), p.client(), 1, p.options)
	}
	return Publish(p.t.Context(), p.client(), 1, r, p.options)
}

// publish runs with a result, or with nil as for a comment event. It must go through with this
// verdict, and so must a repeat, without a write.
func (p *pullRequest) publish(r *verdict.Result, want verdict.Verdict) Outcome {
	p.t.Helper()
	out := p.try(r)
	if out.Err != nil || out.StatusErr != nil || out.Result.Verdict != want {
		p.t.Fatalf("got %s, %v, %v; want %s\n%s", out.Result.Verdict, out.Err, out.StatusErr, want, out.Summary)
	}
	p.Exchanges()
	if again := p.try(r); githubtest.Writes(p.Exchanges()) > 0 || again.Result.Verdict != want {
		p.t.Fatalf("a repeat gave %s and wrote %q", again.Result.Verdict, again.Writes)
	}
	return out
}

func (p *pullRequest) check(want verdict.Verdict) Outcome {
	p.t.Helper()
	return p.publish(p.scan(), want)
}

func (p *pullRequest) onComment(want verdict.Verdict) Outcome {
	p.t.Helper()
	return p.publish(nil, want)
}

// first returns the first comment of the nth thread.
func (p *pullRequest) first(n int) githubtest.Comment { return p.Threads(1)[n].Comments[0] }

// ours returns our comments of one kind in the timeline and among the replies.
func (p *pullRequest) ours(kind marker.Kind) []githubtest.Comment {
	all := p.Comments(1)
	for _, t := range p.Threads(1) {
		all = append(all, t.Comments...)
	}
	return slices.DeleteFunc(all, func(c githubtest.Comment) bool {
		_, m, _ := marker.Cut(c.Body)
		return m.Kind != kind || c.Author != githubtest.Bot
	})
}

func (p *pullRequest) wantSummary(parts ...string) {
	p.t.Helper()
	summaries := p.ours(marker.Summary)
	if len(summaries) != 1 {
		p.t.Fatalf("%d summaries", len(summaries))
	}
	text, _, _ := marker.Cut(summaries[0].Body)
	wantText(p.t, text, parts...)
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%.3000s", part, text)
		}
	}
}

// wantThreads compares each thread's banner, and a "/resolved" after it where that holds.
func (p *pullRequest) wantThreads(want ...string) {
	p.t.Helper()
	var got []string
	for _, t := range p.Threads(1) {
		state := "open"
		if banner := bannerLine().FindStringSubmatch(t.Comments[0].Body); banner != nil {
			state = strings.ToLower(strings.Fields(banner[1])[1])
		} else if strings.HasPrefix(t.Comments[0].Body, retiredText) {
			state = "retired"
		}
		if t.Resolved {
			state += "/resolved"
		}
		got = append(got, state)
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("threads are %q, want %q", got, want)
	}
}

// status returns the state of the head's latest status.
func (p *pullRequest) status() string {
	statuses := p.Statuses(p.head)
	if len(statuses) == 0 {
		return "none"
	}
	return statuses[len(statuses)-1].State
}

func (p *pullRequest) wantStatus(want string) {
	p.t.Helper()
	if got := p.status(); got != want {
		p.t.Errorf("status is %s, want %s", got, want)
	}
}

func failed(r *verdict.Result, name string) *verdict.Result {
	return WithFailure(r, name, fmt.Errorf("%s is not installed", name))
}

// breakReads makes GraphQL fail, and then also the REST route that a run falls back on.
func (p *pullRequest) breakReads(failure githubtest.Failure, route string) {
	p.Inject(githubtest.Fault{Failure: failure, Route: "graphql"})
	p.Inject(githubtest.Fault{Failure: failure, Route: route})
}
