package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// busyRound returns a pull request whose next run has every kind of write to make.
func busyRound(t *testing.T) *pullRequest {
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`, `bad("c")`, `good()`)})
	p.try(p.scan())
	p.push(files{"a.go": code(`good()`, `bad("b")`, `bad("c")`, `good()`)})
	p.try(p.scan())
	p.Reply(p.first(2).ID, maintainer, "/gatepost dismiss fine")
	p.Reply(p.first(1).ID, stranger, "/gatepost dismiss no")
	p.push(files{"a.go": code(`bad("a")`, `good()`, `bad("c")`, `bad("d")`)})
	p.Exchanges()
	return p
}

func (p *pullRequest) wantBusyRoundDone() {
	p.t.Helper()
	p.wantThreads("open", "addressed/resolved", "dismissed/resolved", "open")
	p.wantSummary("Blocking (2)", "| FAIL | 2 | 1 | 2 |", "Fixed (1)", "Dismissed (1)")
	p.wantStatus("failure")
	if answers := p.ours(marker.Answer); len(answers) != 1 {
		p.t.Errorf("%d answers", len(answers))
	}
}

func busyRoundWrites(t *testing.T) int {
	p := busyRound(t)
	p.try(p.scan())
	return githubtest.Writes(p.Exchanges())
}

func TestOneRunRidesOutAPassingFaultOnAnyWrite(t *testing.T) {
	t.Parallel()
	for write := range busyRoundWrites(t) {
		for _, failure := range []githubtest.Failure{githubtest.BadGateway, githubtest.BadGatewayAfterWrite, githubtest.TooQuickly} {
			t.Run(fmt.Sprint(write, "-", failure), func(t *testing.T) {
				p := busyRound(t)
				p.Inject(githubtest.Fault{Failure: failure, WritesOnly: true, Skip: write, Times: 1})
				p.check(verdict.Fail)
				p.wantBusyRoundDone()
			})
		}
	}
}

func TestNextRunFinishesAfterAKillBetweenAnyTwoWrites(t *testing.T) {
	t.Parallel()
	for writes := range busyRoundWrites(t) {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			p := busyRound(t)
			p.Inject(githubtest.Fault{Failure: githubtest.BadGateway, WritesOnly: true, Skip: writes})
			if out := p.try(p.scan()); out.Result.Verdict != verdict.Fail || errors.Join(out.Err, out.StatusErr) == nil {
				t.Errorf("got %s and no error", out.Result.Verdict)
			}
			p.Heal()
			p.check(verdict.Fail)
			p.wantBusyRoundDone()
		})
	}
}

func TestTwoRunsAtOnceLeaveOneLiveThreadAndOneSummary(t *testing.T) {
	for write := range 3 {
		t.Run(fmt.Sprint(write), func(t *testing.T) {
			p := open(t, files{"a.go": code(`bad("a")`)})
			p.atWrite(write, func() { p.try(p.scan()) })
			p.check(verdict.Fail)
			p.wantSummary("Blocking (1)")
			if write == 0 {
				p.wantThreads("open", "retired/resolved")
			} else {
				p.wantThreads("open")
			}
		})
	}
}

// atWrite calls f once, when a run that has made n writes is about to make the next.
func (p *pullRequest) atWrite(n int, f func()) {
	p.Before(func(x githubtest.Exchange) {
		if x.Write {
			if n--; n < 0 {
				p.Before(nil)
				f()
			}
		}
	})
}

func TestDecisionSurvivesARunThatOverwritesIt(t *testing.T) {
	for write := range 3 {
		p := open(t, files{"a.go": code(`bad("a")`)})
		p.check(verdict.Fail)
		p.push(files{"a.go": code("bad(\"a\") // title=Reworded\n\tmore()")})
		p.atWrite(write, func() {
			p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss fine")
			p.try(nil)
		})
		p.check(verdict.Pass)
		p.wantThreads("dismissed/resolved")
		p.wantStatus("success")
	}
}

func TestRejectedAnchorCostsOnlyItsOwnThread(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`, `bad("c")`, `bad("d")`, `bad("e")`)})
	p.RefuseAnchor("a.go", 8)
	r := p.scan()
	wantText(t, fmt.Sprint(p.publish(r, verdict.Fail).Warnings), "1 finding got no thread", "Line could not be resolved")
	p.wantThreads("open", "open", "open", "open")
	p.wantSummary("Blocking (5)", r.Findings[1].Fingerprint)
}

func TestNoRightToResolve(t *testing.T) {
	for name, deny := range map[string]func(*pullRequest){
		"no permission": func(p *pullRequest) { p.token = githubtest.NoResolveToken },
		"refused": func(p *pullRequest) {
			p.Inject(githubtest.Fault{Failure: githubtest.Forbidden, Route: "graphql", WritesOnly: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`)})
			p.check(verdict.Fail)
			deny(p)
			p.push(files{"a.go": code(`good()`)})
			out := p.try(p.scan())
			p.wantThreads("addressed", "addressed")
			if out.Result.Verdict != verdict.Pass || out.Err != nil || out.ReadOnly || len(out.Warnings) != 1 ||
				strings.Count(p.Comments(1)[0].Body, "contents: write") != 1 || strings.Contains(fmt.Sprint(out.Writes), "resolve or") {
				t.Errorf("outcome: %+v", out)
			}
			p.Heal()
			p.token = githubtest.Token
			p.check(verdict.Pass)
			p.wantThreads("addressed/resolved", "addressed/resolved")
		})
	}
}

func TestHeadThatMovesBeforeTheFirstWriteGetsNone(t *testing.T) {
	for name, prepare := range map[string]func(*pullRequest){
		"before a thread": func(*pullRequest) {},
		"before a summary": func(p *pullRequest) {
			p.try(p.scan())
			p.push(files{"a.go": "// shifted\n" + code(`bad("a")`)})
		},
		"without GraphQL": func(p *pullRequest) { p.Inject(githubtest.Fault{Failure: githubtest.Missing, Route: "graphql"}) },
	} {
		start := func() *pullRequest {
			p := open(t, files{"a.go": code(`bad("a")`)})
			prepare(p)
			p.Exchanges()
			return p
		}
		undisturbed := start()
		undisturbed.try(undisturbed.scan())
		reads := slices.IndexFunc(undisturbed.Exchanges(), func(x githubtest.Exchange) bool { return x.Write })
		if reads < 3 {
			t.Fatalf("%s: %d reads", name, reads)
		}
		for request := range reads {
			p := start()
			r := p.scan()
			served := 0
			p.Before(func(githubtest.Exchange) {
				if served == request {
					p.push(files{"a.go": code(`good()`)})
				}
				served++
			})
			if out := p.try(r); !out.Stale || out.Result.Verdict != verdict.Fail || githubtest.Writes(p.Exchanges()) != 0 {
				t.Errorf("%s, push before request %d: stale %t, wrote %q", name, request, out.Stale, out.Writes)
			}
		}
	}
}

func TestSummaryOfAnotherRunIsNotOverwritten(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.push(files{"a.go": "// shifted\n" + code(`bad("a")`)})
	p.Before(func(x githubtest.Exchange) {
		if strings.Contains(x.Route, "compare") {
			p.Before(nil)
			p.try(failed(&verdict.Result{Head: p.head}, "tsc"))
		}
	})
	p.check(verdict.Fail)
	p.wantSummary("Blocking (1)", "tsc is not installed")
}

func TestCancelledRunSendsNothingMore(t *testing.T) {
	p := busyRound(t)
	ctx, cancel := context.WithCancel(t.Context())
	p.atWrite(0, cancel)
	out := Publish(ctx, p.client(), 1, p.scan(), p.options)
	if writes := githubtest.Writes(p.Exchanges()); !errors.Is(out.Err, context.Canceled) || out.Result.Verdict != verdict.Fail || writes > 1 {
		t.Errorf("got %s, %v after %d writes", out.Result.Verdict, out.Err, writes)
	}
}

func TestEditedAndDeletedCommentsAreRestored(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`, `bad("c")`, `bad("d")`)})
	p.check(verdict.Fail)
	p.Reply(p.first(3).ID, maintainer, "/gatepost dismiss fine")
	p.check(verdict.Fail)
	summary := p.Comments(1)[0]
	p.Edit(summary.ID, author, strings.ReplaceAll(strings.Replace(summary.Body, "FAIL", "PASS", 1), "\n", "\r\n"))
	p.Edit(p.first(0).ID, author, "✅ Addressed in commit 1234567\n\n"+p.first(0).Body)
	p.Edit(p.first(1).ID, author, "no marker any more")
	for _, c := range append(p.Threads(1)[3].Comments, p.first(2)) {
		p.Delete(c.ID)
	}
	if out := p.check(verdict.Fail); out.Counts.Open != 3 {
		t.Errorf("counts: %+v", out.Counts)
	}
	p.wantThreads("open", "open", "open")
	wantText(t, p.first(1).Body, `Do not call bad("b")`)
	p.wantSummary("Gatepost: FAIL", "Dismissed (1)")
}

func TestUnreadableStateIsIncomplete(t *testing.T) {
	for name, spoil := range map[string]func(*pullRequest){
		"server error": func(p *pullRequest) {
			p.breakReads(githubtest.BadGateway, "GET /repos/{owner}/{repo}/issues")
		},
		"empty answer": func(p *pullRequest) {
			p.breakReads(githubtest.EmptyAnswer, "pull_number}/comments")
		},
		"no account": func(p *pullRequest) {
			p.Inject(githubtest.Fault{Failure: githubtest.Forbidden, Route: "graphql"})
			p.Inject(githubtest.Fault{Failure: githubtest.BadGateway, Route: "GET /user"})
		},
		"altered marker": func(p *pullRequest) {
			c := p.Comments(1)[0]
			p.Edit(c.ID, author, c.Body[:len(c.Body)-30]+" -->")
		},
		"newer marker": func(p *pullRequest) {
			c := p.Comments(1)[0]
			p.Edit(c.ID, author, strings.Replace(c.Body, " v1 ", " v2 ", 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, files{"a.go": code(`good()`)})
			p.check(verdict.Pass)
			spoil(p)
			for _, r := range []*verdict.Result{nil, p.scan()} {
				if out := p.try(r); out.Result.Verdict != verdict.Incomplete {
					t.Errorf("got %s, %v", out.Result.Verdict, out.Err)
				}
				p.wantStatus("error")
			}
			if name == "altered marker" {
				p.onComment(verdict.Incomplete)
				p.check(verdict.Pass)
			}
			p.push(files{"a.go": code(`bad("a")`)})
			if out := p.try(p.scan()); out.Result.Verdict != verdict.Fail {
				t.Errorf("a FAIL became %s", out.Result.Verdict)
			}
		})
	}
}

func TestWaitsAreBounded(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.Inject(githubtest.Fault{Failure: githubtest.SecondaryLimit, WritesOnly: true})
	out := p.try(p.scan())
	if out.Result.Verdict != verdict.Fail || !errors.Is(out.Err, github.ErrRateLimited) || out.ReadOnly || p.slept > 4*time.Minute {
		t.Errorf("got %s, %v after waiting %s", out.Result.Verdict, out.Err, p.slept)
	}
}

func TestReadOnlyTokenStillHonoursDecisions(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss fine")
	p.token = githubtest.ReadOnlyToken
	if out := p.try(p.scan()); out.Result.Verdict != verdict.Pass || !out.ReadOnly || out.Err != nil || !errors.Is(out.StatusErr, github.ErrForbidden) {
		t.Errorf("outcome: %+v", out)
	}
}

func TestEnterpriseURLs(t *testing.T) {
	p := openOn(t, githubtest.NewEnterprise(t), files{}, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.push(files{"a.go": code(`good()`)})
	p.check(verdict.Pass)
	p.wantThreads("addressed/resolved")
	p.wantSummary(p.URL + "/octo/shop/pull/1#discussion_r")
}

func TestThreadResolvedByAnotherRunWhileItReopensEndsOpen(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.push(files{"a.go": code(`good()`)})
	p.token = githubtest.NoResolveToken
	if out := p.try(p.scan()); out.Err != nil || out.Result.Verdict != verdict.Pass {
		t.Fatalf("got %s, %v", out.Result.Verdict, out.Err)
	}
	p.wantThreads("addressed")
	p.push(files{"a.go": code(`bad("a")`)})
	p.token = githubtest.Token
	p.atWrite(0, func() { p.try(nil) })
	p.check(verdict.Fail)
	p.wantThreads("open")
}
