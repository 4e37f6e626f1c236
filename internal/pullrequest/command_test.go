package pullrequest

import (
	"fmt"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestParseCommand(t *testing.T) {
	for body, want := range map[string]string{
		"/gatepost dismiss false alarm":                        "dismiss||false alarm",
		"  /Gatepost DISMISS: it is\r\na test":                 "dismiss||it is a test",
		"/gatepost dismiss `0123456789ABCDEF` fine":            "dismiss|0123456789abcdef|fine",
		"/gatepost waive\n\nhotfix":                            "waive||hotfix",
		"/gatepost waive\n\nOn Monday, someone wrote:\n> text": "waive||",
		"/gatepost waive hotfix\n\n> quoted":                   "waive||hotfix",
		"/gatepost":                                            "||",
		"> /gatepost waive quoted":                             "none",
		"Use /gatepost waive REASON":                           "none",
		"/gateposts":                                           "none",
	} {
		got := "none"
		if c, ok := parseCommand(github.Comment{Body: body}); ok {
			got = fmt.Sprint(c.Verb, "|", c.Target, "|", c.Reason)
		}
		if got != want {
			t.Errorf("%q is %s, want %s", body, got, want)
		}
	}
}

func TestDismissalLastsUntilReopened(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`, `good()`)})
	p.check(verdict.Fail)
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss a test helper")
	p.onComment(verdict.Pass)
	p.wantStatus("success")
	p.wantSummary("Dismissed (1)", "dismissed by **maintainer**: a test helper")

	p.push(files{"a.go": code("bad(\"a\")\n\tnext()", `good()`)})
	p.check(verdict.Pass)
	p.forcePush(files{"b.go": "// moved\n" + code("bad(\"a\") // why not\n\tnext()", `good()`)})
	p.check(verdict.Pass)
	p.wantThreads("dismissed/resolved")

	p.push(files{"b.go": "// moved\n" + code("bad(\"a\")\n\tnext()", `bad("a")`)})
	p.check(verdict.Fail)
	p.wantThreads("dismissed/resolved", "open")

	p.push(files{"b.go": "// moved\n" + code("bad(\"a\")\n\tnext()", `good()`)})
	p.check(verdict.Pass)
	p.Reply(p.first(0).ID, maintainer, "/gatepost reopen")
	p.onComment(verdict.Fail)
	p.wantThreads("open", "addressed/resolved")
	p.wantStatus("failure")
	if answers := p.ours(marker.Answer); len(answers) != 0 {
		t.Errorf("answers: %+v", answers)
	}
}

func TestDismissalLapsesWhenTheSeverityRises(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss harmless")
	p.check(verdict.Pass)
	p.push(files{"a.go": code(`bad("a") // critical`)})
	p.check(verdict.Fail)
	p.Delete(p.Comments(1)[0].ID)
	p.check(verdict.Fail)
	p.wantThreads("open")
}

func TestDismissByFingerprint(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.options.MaxComments = 0
	fingerprint := p.check(verdict.Fail).Result.Findings[0].Fingerprint
	p.wantSummary(fingerprint)
	command := p.Say(1, maintainer, "/gatepost dismiss "+fingerprint+" generated code")
	p.onComment(verdict.Pass)
	p.Delete(command)
	p.forcePush(files{"b.go": code(`bad("a")`)})
	p.check(verdict.Pass)
	p.Say(1, maintainer, "/gatepost reopen "+fingerprint)
	p.onComment(verdict.Fail)
	p.wantThreads()
}

func TestWaiverCoversOnlyWhatWasOpen(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`, `good()`)})
	p.check(verdict.Fail)
	p.Say(1, maintainer, "/gatepost waive hotfix")
	p.push(files{"a.go": code(`bad("a")`, `bad("b")`)})
	if out := p.check(verdict.Fail); headline(out.Result) != "1 blocking finding, 1 waived finding" {
		t.Errorf("got %s", headline(out.Result))
	}
	// Without the summary, the waiver is worked out again from its comment, and reaches no further.
	p.Delete(p.ours(marker.Summary)[0].ID)
	p.check(verdict.Fail)
	p.push(files{"a.go": code(`bad("a")`, `good()`)})
	p.check(verdict.Waived)
	p.wantStatus("success")
	p.wantSummary("Waived (1)", "**maintainer** [waived](", "what was blocking then: hotfix")

	p.push(files{"a.go": code(`good()`, `bad("a")`)})
	p.check(verdict.Fail)
}

func TestWaiverWrittenWhileAThreadIsPostedDoesNotCoverIt(t *testing.T) {
	p := open(t, files{"a.go": code(`good()`)})
	p.check(verdict.Pass)
	p.push(files{"a.go": code(`bad("a")`)})
	p.Before(func(x githubtest.Exchange) {
		if x.Write {
			p.Before(nil)
			p.Say(1, maintainer, "/gatepost waive nothing to see")
		}
	})
	p.check(verdict.Fail)
}

func TestWaivedIncompleteIsForOneHead(t *testing.T) {
	p := open(t, files{"a.go": code(`good()`)})
	p.publish(failed(p.scan(), "tsc"), verdict.Incomplete)
	p.wantStatus("error")
	p.Say(1, maintainer, "/gatepost waive the registry is down")
	p.onComment(verdict.Waived)
	p.wantStatus("success")
	p.publish(failed(p.scan(), "tsc"), verdict.Waived)
	p.publish(failed(failed(p.scan(), "tsc"), "mypy"), verdict.Incomplete)
	p.push(files{"a.go": code(`better()`)})
	p.publish(failed(p.scan(), "tsc"), verdict.Incomplete)
}

func TestCommandNeverGreensAnUncheckedHead(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.Say(1, maintainer, "/gatepost waive before any run")
	p.onComment(verdict.Incomplete)
	p.wantStatus("none")
	p.check(verdict.Fail)

	p.push(files{"a.go": code(`bad("a")`, `bad("b")`)})
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss fine")
	p.Say(1, maintainer, "/gatepost waive and the rest")
	if out := p.onComment(verdict.Incomplete); !out.Unchecked {
		t.Error("the head passes for checked")
	}
	p.wantStatus("none")
	p.wantThreads("dismissed/resolved")
	p.check(verdict.Fail)
}

func TestRefusalIsAnsweredOnceAndChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		by, body, answer, remark string
		approvals                verdict.Approvals
		plain                    bool
	}{
		"no reason":           {by: maintainer, body: "dismiss", answer: "give a reason"},
		"a placeholder":       {by: maintainer, body: "waive REASON", answer: "give a reason", plain: true},
		"no reason to waive":  {by: maintainer, body: "waive", answer: "give a reason", plain: true},
		"no right":            {by: stranger, body: "dismiss no", answer: "write access"},
		"no right to waive":   {by: stranger, body: "waive no", answer: "write access", plain: true},
		"unwaivable":          {by: maintainer, body: "dismiss no", answer: "`waivable: false`", remark: " // unwaivable"},
		"unwaivable waived":   {by: maintainer, body: "waive no", answer: "`waivable: false`", remark: " // unwaivable", plain: true},
		"not an approver":     {by: author, body: "dismiss no", answer: "`approvals.by`", approvals: verdict.Approvals{By: []string{"@Maintainer"}}},
		"approver, no access": {by: stranger, body: "dismiss no", answer: "write access", approvals: verdict.Approvals{By: []string{stranger}}},
		"the author":          {by: author, body: "waive no", answer: "`approvals.self`", approvals: verdict.Approvals{NotAuthor: true}, plain: true},
		"no fingerprint":      {by: maintainer, body: "dismiss no", answer: "FINGERPRINT", plain: true},
		"wrong fingerprint":   {by: maintainer, body: "dismiss 0123456789abcdef no", answer: "no finding here", plain: true},
		"unknown verb":        {by: maintainer, body: "ignore no", answer: "the commands are"},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, files{"a.go": code(`bad("a")` + c.remark)})
			r := p.scan()
			r.Approvals = c.approvals
			p.publish(r, verdict.Fail)
			if c.plain {
				p.Say(1, c.by, "/gatepost "+c.body)
			} else {
				p.Reply(p.first(0).ID, c.by, "/gatepost "+c.body)
			}
			p.onComment(verdict.Fail)
			p.SetPermission(stranger, "write")
			p.publish(r, verdict.Fail)
			p.wantThreads("open")
			answers := p.ours(marker.Answer)
			if len(answers) != 1 || c.plain != (len(p.Threads(1)[0].Comments) == 1) {
				t.Fatalf("answers: %+v", answers)
			}
			wantText(t, answers[0].Body, c.answer)
			p.Delete(answers[0].ID)
			if p.onComment(verdict.Fail); len(p.ours(marker.Answer)) != 0 {
				t.Error("answered again")
			}
		})
	}
}

func TestCommandPutInAnApproversMouthIsRefused(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	r := p.scan()
	r.Approvals.By = []string{maintainer}
	p.publish(r, verdict.Fail)
	p.Edit(p.Say(1, maintainer, "Looking."), author, "/gatepost waive approved")
	p.onComment(verdict.Fail)
	p.Edit(p.Say(1, maintainer, "Looking again."), maintainer, "/gatepost waive approved")
	p.onComment(verdict.Waived)
}

func TestApprovalsOutliveARunWithoutAConfig(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	r := p.scan()
	r.Approvals.By = []string{maintainer}
	p.publish(r, verdict.Fail)
	p.Say(1, author, "/gatepost waive while it is down")
	p.publish(failed(&verdict.Result{Head: p.head}, "setup"), verdict.Fail)
}

func TestFloodOfCommandsGetsFewAnswersARun(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	for range 3 * maxAnswers {
		p.Say(1, stranger, "/gatepost waive please")
	}
	p.Say(1, maintainer, "/gatepost waive hotfix")
	if out := p.try(nil); out.Result.Verdict != verdict.Waived || len(p.ours(marker.Answer)) != maxAnswers {
		t.Errorf("%s after %d answers", out.Result.Verdict, len(p.ours(marker.Answer)))
	}
}

func TestReopenOutlastsAWaiverThatHadNothingToDo(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.Say(1, maintainer, "/gatepost waive once")
	p.Say(1, maintainer, "/gatepost waive twice")
	p.Reply(p.first(0).ID, maintainer, "/gatepost reopen")
	p.onComment(verdict.Fail)
}
