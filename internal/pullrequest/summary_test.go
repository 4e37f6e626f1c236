package pullrequest

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestSummaryLeadsWithWhatBlocksAndFoldsTheRest(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("old")`, `bad("fixed")`, `bad("dismissed")`, `good()`)})
	p.check(verdict.Fail)
	p.Reply(p.first(2).ID, maintainer, "/gatepost dismiss a test helper")
	p.push(files{"a.go": code(`bad("old")`, `good()`, `bad("dismissed")`, `bad("lesser") // minor`)})
	p.publish(failed(p.scan(), "tsc"), verdict.Fail)

	summary, _, _ := marker.Cut(p.Comments(1)[0].Body)
	rest := summary
	for _, part := range []string{
		"#### Blocking (1)", `bad("old")`, "#### Could not be checked (1)", "#### Not blocking (1)", `bad("lesser")`, "**new**",
		"<details><summary>Fixed (1)</summary>\n\n- ", "<details><summary>Dismissed (1)</summary>\n\n- ", "a test helper",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, summary)
		}
	}
	if strings.Count(summary, "**major**") != 1 || strings.Count(summary, "a test helper") != 1 || strings.Contains(summary, "Decisions") {
		t.Errorf("a closed finding has a badge, or a decision is listed twice:\n%s", summary)
	}
	for n, want := range []bool{true, false, false} {
		if strings.Contains(p.first(n).Body, "🟠 **major** · Do not call") != want {
			t.Errorf("thread %d: want a badge: %t\n%s", n, want, p.first(n).Body)
		}
	}

	p.Reply(p.first(2).ID, maintainer, "/gatepost reopen")
	p.Say(1, maintainer, "/gatepost waive release day")
	summary = p.onComment(verdict.Waived).Summary
	wantText(t, p.first(2).Body, `🟠 **major** · Do not call bad("dismissed")`)
	wantText(t, summary, "Waived (2)", "Decisions (3)")
	if strings.Count(summary, "release day") != 1 {
		t.Errorf("a waiver is listed more than once:\n%s", summary)
	}
}

func TestMultiLineMessageKeepsItsIndentation(t *testing.T) {
	const message = "Types of property 'id' differ.\n  Type <string> is not number."
	for _, c := range []struct {
		source, body, want string
		format             finding.Format
	}{
		{source: "typecheck", body: message, want: "```\n" + message + "\n```"},
		{source: "typecheck", body: "have (int)\nwant (string)", want: "```\nhave (int)\nwant (string)\n```"},
		{source: "clippy", body: "  | let x = 1;\n  |     ^", want: "```\n  | let x = 1;\n  |     ^\n```"},
		{source: "cycles", body: "- a imports b\n- b imports a", want: "\n\n- a imports b\n- b imports a\n\n"},
		{source: "claude", body: "It is\n  wrong.", want: "\n\nIt is\nwrong.\n\n", format: finding.FormatReview},
	} {
		e := &entry{}
		e.Finding = finding.Finding{Source: c.source, Body: c.body, Format: c.format}
		wantText(t, findingText(e, false), c.want)
	}
	withoutThread := &verdict.Result{Findings: []finding.Finding{{Source: "typecheck", Kind: finding.Defect, Severity: finding.Major, Body: message}}}
	wantText(t, Alone(withoutThread, Options{}).Summary, "\n  ```\n  Types of property 'id' differ.\n    Type <string> is not number.\n  ```")
}

func TestMaxCommentsHoldsWhenFindingsComeBack(t *testing.T) {
	const fixed, back = "addressed/resolved", "back/resolved"
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b") // critical`, `good()`, `good()`)})
	p.options.MaxComments = 2
	p.check(verdict.Fail)
	p.push(files{"a.go": code(`good()`, `good()`, `bad("c")`, `bad("d")`)})
	p.check(verdict.Fail)
	p.wantThreads(fixed, fixed, "open", "open")

	p.push(files{"a.go": code(`bad("a")`, `bad("b") // critical`, `bad("c")`, `bad("d")`)})
	p.check(verdict.Fail)
	p.wantThreads(back, back, "open", "open")
	p.wantSummary("Blocking (4)")
	p.onComment(verdict.Fail)
	p.wantThreads(back, back, "open", "open")

	// The first thread is the critical one's.
	p.push(files{"a.go": code(`bad("a")`, `bad("b") // critical`, `good()`, `bad("d")`)})
	p.check(verdict.Fail)
	p.wantThreads("open", back, fixed, "open")

	p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss fine")
	p.onComment(verdict.Fail)
	p.wantThreads("open", "dismissed/resolved", fixed, "open")
}
