package pullrequest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// fixOneAndDismissOne takes two findings from the first push to a pass.
func fixOneAndDismissOne(p *pullRequest) Outcome {
	p.t.Helper()
	p.check(verdict.Fail)
	p.wantThreads("open", "open")
	p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss fine")
	p.push(files{"a.go": "// shifted\n" + code(`good()`, `bad("b")`)})
	out := p.check(verdict.Pass)
	if comments := p.Comments(1); len(comments) != 1 {
		p.t.Errorf("%d comments, want only the summary", len(comments))
	}
	p.wantStatus("success")
	return out
}

func twoFindings(t *testing.T, token string) *pullRequest {
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`)})
	p.token = token
	return p
}

func TestServerThatDiffersGetsTheSameThreads(t *testing.T) {
	for _, token := range []string{githubtest.Token, githubtest.PersonToken, githubtest.AppToken} {
		p := twoFindings(t, token)
		p.Adopt(githubtest.OldSchema)
		p.Adopt(githubtest.BareViewer)
		p.Inject(githubtest.Fault{Failure: githubtest.Missing, Route: "compare"})
		fixOneAndDismissOne(p)
		p.wantThreads("addressed/resolved", "dismissed/resolved")
	}
}

// Each of these is an answer that GitHub's documentation leaves open.
func TestEitherAnswerGetsTheSameThreads(t *testing.T) {
	t.Parallel()
	for _, quirk := range []githubtest.Quirk{
		githubtest.BareViewer, githubtest.SuffixedBots, githubtest.LinesNeverNull, githubtest.NullStatuses, githubtest.PrivateStatuses,
	} {
		for _, token := range []string{githubtest.Token, githubtest.PersonToken, githubtest.AppToken} {
			p := twoFindings(t, token)
			p.Adopt(quirk)
			p.try(p.scan())
			p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss fine")
			p.push(files{"a.go": "// shifted\n" + code(`good()`, `bad("b")`)})
			out := p.try(p.scan())
			if out.Err != nil || out.StatusErr != nil || len(out.Warnings) > 0 || len(p.Comments(1)) != 1 || len(p.Statuses(p.head)) != 1 {
				t.Errorf("quirk %d with %s: %+v", quirk, token, out)
			}
			p.wantThreads("addressed/resolved", "dismissed/resolved")
			p.wantStatus("success")
		}
	}
}

func TestStatusesThatMayNotBeReadCostNothingElse(t *testing.T) {
	p := twoFindings(t, githubtest.NoStatusToken)
	p.Adopt(githubtest.PrivateStatuses)
	out := p.try(p.scan())
	if out.Err != nil || !errors.Is(out.StatusErr, github.ErrForbidden) {
		t.Errorf("got %v, %v", out.Err, out.StatusErr)
	}
	p.wantThreads("open", "open")
	for _, x := range p.Exchanges() {
		if !x.Write && strings.HasSuffix(x.Route, "/comments") {
			t.Errorf("fell back on %s", x.Route)
		}
	}
}

func TestCommandEditedByADeletedAccountIsRefused(t *testing.T) {
	p := twoFindings(t, githubtest.Token)
	p.check(verdict.Fail)
	p.Edit(p.Say(1, maintainer, "Looking."), githubtest.Ghost, "/gatepost waive approved")
	p.onComment(verdict.Fail)
}

func TestLongConversationsAreReadWhole(t *testing.T) {
	p := twoFindings(t, githubtest.Token)
	for range 120 {
		p.Say(1, stranger, "Any news?")
	}
	p.check(verdict.Fail)
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss fine")
	p.onComment(verdict.Fail)
	for range 120 {
		p.Reply(p.first(1).ID, stranger, "I disagree.")
	}
	p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss enough")
	p.onComment(verdict.Pass)
	p.wantThreads("dismissed/resolved", "dismissed/resolved")
	p.wantSummary("Dismissed (2)")
}

func TestWithoutGraphQLOnlyResolvingWaits(t *testing.T) {
	for _, token := range []string{githubtest.Token, githubtest.PersonToken} {
		for _, failure := range []githubtest.Failure{githubtest.Missing, githubtest.Forbidden, githubtest.PrimaryLimit, githubtest.BadGateway} {
			p := twoFindings(t, token)
			p.Inject(githubtest.Fault{Failure: failure, Route: "graphql"})
			wantText(t, fmt.Sprint(fixOneAndDismissOne(p).Warnings), "were not resolved")
			p.wantThreads("addressed", "dismissed")
			p.Heal()
			p.check(verdict.Pass)
			p.wantThreads("addressed/resolved", "dismissed/resolved")
		}
	}
}

func TestFailureToResolveIsOnlyAWarning(t *testing.T) {
	for _, failure := range []githubtest.Failure{githubtest.PrimaryLimit, githubtest.BadGateway} {
		p := twoFindings(t, githubtest.Token)
		p.check(verdict.Fail)
		p.Inject(githubtest.Fault{Failure: failure, Route: "graphql", WritesOnly: true})
		p.push(files{"a.go": code(`good()`)})
		if out := p.try(p.scan()); out.Err != nil || len(out.Warnings) != 1 {
			t.Errorf("got %v, %q", out.Err, out.Warnings)
		}
		p.wantThreads("addressed", "addressed")
		p.wantSummary("Gatepost: PASS", "Fixed (2)")
	}
}

func TestWithoutGraphQLAnotherAppsCommentsAreNotPassedOver(t *testing.T) {
	p := twoFindings(t, githubtest.AppToken)
	p.check(verdict.Fail)
	p.Inject(githubtest.Fault{Failure: githubtest.Missing, Route: "graphql"})
	p.push(files{"a.go": code(`good()`)})
	if out := p.try(p.scan()); out.Result.Verdict != verdict.Incomplete || len(p.Comments(1)) != 1 {
		t.Errorf("got %s and %d comments", out.Result.Verdict, len(p.Comments(1)))
	}
}

func TestCommandThatCannotBeAskedAboutWaitsAndSaysSo(t *testing.T) {
	for _, route := range []string{"permission", "graphql"} {
		p := open(t, files{"a.go": code(`bad("a")`)})
		p.check(verdict.Fail)
		p.Edit(p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss fien"), maintainer, "/gatepost dismiss fine")
		failure := map[string]githubtest.Failure{"permission": githubtest.Forbidden, "graphql": githubtest.Missing}[route]
		p.Inject(githubtest.Fault{Failure: failure, Route: route})
		wantText(t, fmt.Sprint(p.onComment(verdict.Fail).Warnings), "is not honoured yet")
		p.Heal()
		p.onComment(verdict.Pass)
	}
}

func TestReadsThatLagCauseNoDuplicate(t *testing.T) {
	p := twoFindings(t, githubtest.Token)
	p.Adopt(githubtest.LaggingReads)
	if out := p.try(p.scan()); out.Err != nil || out.StatusErr != nil || len(p.Comments(1)) != 1 {
		t.Errorf("got %v, %v after %q", out.Err, out.StatusErr, out.Writes)
	}
	p.Heal()
	p.check(verdict.Fail)
	p.wantThreads("open", "open")
	p.wantSummary("#discussion_r")
}

func TestPendingReviewIsNamedAndTheRerunPostsTheThreads(t *testing.T) {
	p := twoFindings(t, githubtest.PersonToken)
	p.Adopt(githubtest.PendingReview)
	wantText(t, fmt.Sprint(p.try(p.scan()).Err), "submit or discard it")
	wantText(t, p.Comments(1)[0].Body, "Blocking (2)")
	p.Heal()
	p.check(verdict.Fail)
	p.wantThreads("open", "open")
}

func TestPushOnAServerThatLacksARoute(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.Say(1, maintainer, "/gatepost waive release day")
	p.head = p.Commit("squashed", p.files, p.base)
	p.Merge(1, p.head)
	p.Inject(githubtest.Fault{Failure: githubtest.Missing, Route: "compare"})
	if out := Conclude(t.Context(), p.client(), p.scan(), 0, p.options); out.Result.Verdict != verdict.Waived || len(out.Warnings) > 0 {
		t.Errorf("got %s, %q", out.Result.Verdict, out.Warnings)
	}
	p.Inject(githubtest.Fault{Failure: githubtest.Forbidden, Route: "/pulls"})
	if err := Conclude(t.Context(), p.client(), p.scan(), 0, p.options).StatusErr; err == nil || errors.Is(err, github.ErrForbidden) {
		t.Errorf("a refused lookup passes for a refused status: %v", err)
	}
}
