package pullrequest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestFixedThreadKeepsItsRepliesAndReopens(t *testing.T) {
	three := files{"a.go": code(`bad("a")`, `bad("b")`, `bad("c")`)}
	p := open(t, three)
	p.check(verdict.Fail)
	p.Reply(p.first(1).ID, author, "On it.")
	a, b := p.first(0), p.first(1)

	p.push(files{"a.go": code(`bad("a")`, `good()`, `bad("c")`)})
	out := p.check(verdict.Fail)
	p.wantThreads("open", "addressed/resolved", "open")
	if !strings.HasPrefix(p.first(1).Body, "✅ Addressed in commit "+p.head[:7]+"\n") || len(p.Threads(1)[1].Comments) != 2 || p.first(0) != a {
		t.Errorf("threads: %+v", p.Threads(1))
	}
	if out.Counts != (Counts{Fixed: 1, Open: 2}) {
		t.Errorf("counts: %+v", out.Counts)
	}
	p.wantSummary("Blocking (2)", "Fixed (1)", fmt.Sprintf("#discussion_r%d", b.ID), "| 2 | "+p.head[:7]+" | FAIL | 0 | 1 | 2 |")

	p.push(three)
	p.check(verdict.Fail)
	p.wantThreads("open", "open", "open")
	p.wantSummary("Blocking (3)", `bad("b") · `+"`scan/no-bad` · **new**\n", "| FAIL | 1 | 0 | 3 |")
}

func TestThreadsStayAsPeopleSetThem(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`)})
	p.check(verdict.Fail)
	p.SetResolved(p.first(0).ID, true)
	p.push(files{"a.go": "// more\n" + code(`bad("a")`, `good()`)})
	p.check(verdict.Fail)
	p.SetResolved(p.first(1).ID, false)
	p.push(files{"a.go": "// still more\n" + code(`bad("a")`, `good()`)})
	p.check(verdict.Fail)
	p.wantThreads("open/resolved", "addressed")
}

func TestAnchorsOutsideTheDiff(t *testing.T) {
	var lines []string
	for n := range 60 {
		lines = append(lines, fmt.Sprint("line ", n+1))
	}
	base := strings.Join(lines, "\n") + "\n"
	head := strings.NewReplacer("line 10\n", "ten\n", "line 40\n", "forty\n").Replace(base)
	p := openOn(t, githubtest.New(t), files{"a.txt": base}, files{"a.txt": head})
	r := p.scan()
	for i, place := range [][2]int{{10, 10}, {39, 41}, {25, 25}, {12, 38}, {99, 99}, {0, 0}} {
		r.Findings = append(r.Findings, finding.Finding{
			Source: "scan", Kind: finding.Defect, Severity: finding.Major, File: "a.txt", Line: place[0], EndLine: place[1],
			Title: fmt.Sprint("finding ", i), Subject: fmt.Sprint(i), Suggestion: new("fix"),
		})
	}
	finding.Identify(r.Findings)
	if out := p.publish(r, verdict.Fail); out.Counts.Open != 6 || out.Writes[0] != "post 3 threads" {
		t.Errorf("%+v, %q", out.Counts, out.Writes)
	}
	var got []string
	for _, thread := range p.Threads(1) {
		got = append(got, fmt.Sprint(thread.StartLine, thread.Line, strings.Contains(thread.Comments[0].Body, "```suggestion\nfix\n```")))
	}
	// The range across two hunks is clamped, and loses the suggestion that would replace too little.
	if want := "[0 10 true 12 13 false 39 41 true]"; fmt.Sprint(got) != want {
		t.Errorf("anchors are %v, want %s", got, want)
	}
	p.wantSummary("Blocking (6)", r.Findings[2].Fingerprint, r.Findings[4].Fingerprint, "/blob/"+p.head+"/a.txt#L25")
}

func TestCommentOnKeepsLesserFindingsInTheSummary(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a") // minor`, `bad("b") // trivial`)})
	p.check(verdict.Concerns)
	p.wantThreads("open")
	p.wantSummary("Not blocking (2)")
	p.wantStatus("success")
}

func TestKeysAreApart(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	thread, summary := p.first(0), p.Comments(1)[0]

	p.options.Key = "lint -->"
	clean := p.scan()
	clean.Findings = nil
	p.publish(clean, verdict.Pass)
	p.Reply(thread.ID, maintainer, "/gatepost dismiss not ours to judge")
	p.onComment(verdict.Pass)
	if p.first(0) != thread || p.Comments(1)[0] != summary || len(p.Comments(1)) != 2 || len(p.ours(marker.Answer)) != 0 {
		t.Errorf("another key's comments were touched: %+v", p.Comments(1))
	}
	if statuses := p.Statuses(p.head); len(statuses) != 2 || statuses[0].Context != "gatepost" || statuses[1].Context != "gatepost/lint -->" {
		t.Errorf("statuses: %+v", statuses)
	}
}

func TestSourceThatFailedOrDidNotRunResolvesNothing(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.push(files{"a.go": code(`good()`)})
	p.publish(failed(&verdict.Result{Head: p.head}, "scan"), verdict.Fail)
	p.publish(&verdict.Result{Head: p.head, Checks: []verdict.Check{{Name: "other", Status: verdict.OK}}}, verdict.Fail)
	p.wantThreads("open")
	p.wantSummary("Could not be checked (1)", "scan is not installed")
	p.check(verdict.Pass)
	p.wantThreads("addressed/resolved")
}

func TestStatusWaitsForEveryJobAndExpectedSource(t *testing.T) {
	p := open(t, files{"a.go": code(`good()`)})
	as := func(job string, want verdict.Verdict, expect ...string) {
		t.Helper()
		p.options.Job, p.options.Expect = Job{Name: job, Task: job}, expect
		p.publish(&verdict.Result{Head: p.head, Checks: []verdict.Check{{Name: job, Status: verdict.OK}}}, want)
	}
	as("lint", verdict.Incomplete, "lint", "types")
	p.wantStatus("error")
	as("types", verdict.Pass)
	p.wantStatus("success")

	p.push(files{"a.go": code(`better()`)})
	as("lint", verdict.Pass)
	p.Say(1, maintainer, "/gatepost waive in a hurry")
	p.onComment(verdict.Pass)
	p.wantStatus("pending")
	as("types", verdict.Pass)
	p.wantStatus("success")

	p.push(files{"a.go": code(`best()`)})
	as("lint", verdict.Pass, "lint")
	p.wantStatus("success")
}

func TestRerunClearsAFailureThatHadAnotherName(t *testing.T) {
	p := open(t, files{"a.go": code(`good()`)})
	p.options.Job = Job{Name: "lint", Task: "report"}
	p.publish(failed(&verdict.Result{Head: p.head}, "out.sarif"), verdict.Incomplete)
	p.options.Job.Task = "something else"
	p.check(verdict.Incomplete)
	p.options.Job.Task = "report"
	p.check(verdict.Pass)
}

func TestSummaryListsAllowsNotesAndLearnings(t *testing.T) {
	p := open(t, files{"app/[id].go": code(`bad("a")`, `bad("b")`)})
	p.check(verdict.Fail)

	r := p.scan()
	r.Findings[0].Status, r.Findings[0].Reason = finding.Allowed, "the logger is not up yet"
	r.Suppressed, r.Findings = r.Findings[:1], r.Findings[1:]
	review := r.Findings[0]
	review.Source, review.Format, review.Fingerprint, review.Title = "claude", finding.FormatReview, "1faf88e2e1106233", "Total ignores the discount"
	r.Findings, r.Notes = append(r.Findings, review), []string{"Move-Allow: `docs/**`"}
	p.publish(r, verdict.Fail)
	p.Say(1, maintainer, "/gatepost dismiss 1faf88e2e1106233 discounts apply at checkout")
	p.onComment(verdict.Fail)

	p.wantThreads("closed/resolved", "open", "dismissed/resolved")
	wantText(t, p.first(0).Body, "allowed inline")
	p.wantSummary("`gatepost:allow`: the logger is not up yet", "Move-Allow: `docs/**`",
		"## L-1faf88e2 — Do not report: Total ignores the discount\n- Scope: app/\\[id\\].go\n", "- Why: discounts apply at checkout\n- Origin: ")
}

func TestReviewersFindingOutlivesSilenceAndADeletedThread(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	review := func(findings ...finding.Finding) *verdict.Result {
		return &verdict.Result{Head: p.head, Findings: findings, Checks: []verdict.Check{{Name: "scan", Status: verdict.OK}}}
	}
	f := p.scan().Findings[0]
	f.Format, f.Body = finding.FormatReview, "The total is wrong."
	p.publish(review(f), verdict.Fail)
	first := p.head

	l, err := Recall(t.Context(), p.client(), 1, "")
	if err != nil || len(l.Open()) != 1 || l.Open()[0].Body != f.Body || l.Sources[0].Finished != first {
		t.Fatalf("Recall = %+v, %v", l, err)
	}

	p.Delete(p.first(0).ID)
	p.push(files{"a.go": "// one\n// two\n" + code(`bad("a")`)})
	p.publish(review(), verdict.Fail)
	if threads := p.Threads(1); len(threads) != 1 || threads[0].Line != f.Line+2 || !strings.Contains(threads[0].Comments[0].Body, f.Body) {
		t.Fatalf("threads: %+v", threads)
	}

	p.push(files{"a.go": code(`good()`)})
	answered := review()
	answered.Dispositions = []verdict.Disposition{{Source: "scan", Fingerprint: f.Fingerprint, Status: finding.Resolved, Evidence: "it is gone"}}
	p.publish(answered, verdict.Pass)
	p.wantThreads("addressed/resolved")
}

func TestForksWordDoesNotCloseOurOwnFinding(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.check(verdict.Fail)
	p.push(files{"a.go": code(`good()`), "b.go": code(`bad("other", 1, 2)`)})
	p.options.Reported = []string{"scan"}
	p.check(verdict.Fail)
	p.wantThreads("open", "open")
	if strings.Contains(p.first(0).Body, forkLabel) || !strings.Contains(p.first(1).Body, forkLabel) {
		t.Errorf("threads: %+v", p.Threads(1))
	}
}

func TestDryRunOnlyReads(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.options.DryRun = true
	out := p.try(p.scan())
	want := `["post 1 thread: a.go:3" "post the summary" "set the status gatepost to failure"]`
	if got := fmt.Sprintf("%q", out.Writes); got != want || githubtest.Writes(p.Exchanges()) != 0 {
		t.Errorf("writes are %s, want %s", got, want)
	}
}

func TestMerge(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`, `bad("a")`, `bad("b")`)})
	linux, mac, elsewhere := p.scan(), p.scan(), p.scan()
	linux.Findings, linux.FailOn = linux.Findings[:2], finding.None
	mac.Findings, mac.Checks[0].Status = mac.Findings[1:], verdict.Failed
	merged := Merge(p.head, []*verdict.Result{linux, mac})
	if len(merged.Findings) != 3 || merged.FailOn != finding.Major || len(merged.Checks) != 1 || merged.Checks[0].Status != verdict.Failed {
		t.Errorf("merged: %+v", merged)
	}
	elsewhere.Head = p.base
	if got := Merge(p.head, []*verdict.Result{elsewhere}); got.Verdict != verdict.Incomplete || len(got.Findings) != 0 {
		t.Errorf("a result for another commit gave %+v", got)
	}
}

func TestSourceThatLeftTheConfigIsClosedOnlyByItsOwnJob(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.options.Job, p.options.Configured = Job{Name: "check", Task: "all"}, true
	p.check(verdict.Fail)
	p.push(files{"a.go": "// more\n" + code(`bad("a")`)})
	rest := &verdict.Result{Head: p.head, Checks: []verdict.Check{{Name: "other", Status: verdict.OK}}}
	p.options.Job.Task, p.options.Expect = "other", []string{"other"}
	p.publish(rest, verdict.Fail)
	p.options.Job.Task = "all"
	p.publish(rest, verdict.Pass)
	wantText(t, p.first(0).Body, "rule removed")
}
