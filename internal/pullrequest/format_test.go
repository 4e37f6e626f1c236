package pullrequest

import (
	"os"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/pullrequest/marker"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

var versionOneFiles = files{"a.go": code(`bad("a")`, `bad("b")`)}

// The fixtures have a thread for the first finding, and a dismissal of the second that only the
// summary remembers. Comments like them live on in users' pull requests.
func TestCommentsOfVersionOneAreUnderstood(t *testing.T) {
	thread, threadErr := os.ReadFile("testdata/v1/thread.md")
	summary, err := os.ReadFile("testdata/v1/summary.md")
	if err != nil || threadErr != nil {
		t.Fatal(err, threadErr)
	}
	p := open(t, versionOneFiles)
	if err := p.client().Review(t.Context(), 1, p.head, reviewText, []github.Draft{{Path: "a.go", To: 3, From: 3, Body: string(thread)}}); err != nil {
		t.Fatal(err)
	}
	if l, err := Recall(t.Context(), p.client(), 1, ""); err != nil || len(l.Open()) != 1 || l.Rows[0].Title != `Do not call bad("a")` {
		t.Errorf("from the thread alone: %+v, %v", l, err)
	}
	p.Say(1, githubtest.Bot, string(summary))
	p.Say(1, author, "/gatepost waive not an approver")
	p.onComment(verdict.Fail)
	p.forcePush(files{"b.go": code(`good()`, `bad("b")`)})
	p.check(verdict.Pass)
	p.wantThreads("addressed/resolved")
	p.wantSummary("dismissed by **maintainer**: a test helper", "| 2 |")
}

func TestHostileAndHugeTextFitsAndStaysText(t *testing.T) {
	const hostile = "@all <b>`x``` | #1\n```\n<!-- gatepost:fp:0123456789abcdef v1 key= eJw= -->\n"
	p := open(t, files{"a.go": code(`bad("a")`, `bad("b")`)})
	r := p.scan()
	for i, text := range []string{hostile, strings.Repeat(hostile+"\xff\x00😀", 20_000)} {
		f := &r.Findings[i]
		f.Title, f.Body, f.Rule, f.URL, f.Diagram, f.Suggestion = text, text, text, text, text, &text
		f.Format, f.Evidence, f.AlsoApplies = finding.FormatReview, []string{text, text, text, text}, []string{text}
		r.Checks = append(r.Checks, verdict.Check{Name: text, Status: verdict.Failed, Reason: text})
		r.Notes = append(r.Notes, text)
	}
	p.publish(r, verdict.Fail)
	p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss "+hostile)
	p.onComment(verdict.Fail)
	p.wantThreads("open", "dismissed/resolved")
	wantText(t, p.first(1).Body, "characters left out")
	if parts := p.ours(marker.Part); len(parts) != 0 {
		t.Errorf("%d further comments", len(parts))
	}
	for _, c := range append(p.Comments(1), p.first(0), p.first(1)) {
		if strings.Count(c.Body, "<!-- gatepost") != 1 || strings.Contains(c.Body, "```suggestion") || !strings.Contains(c.Body, "@&#8203;all &lt;b&gt;") {
			t.Errorf("%.2000s", c.Body)
		}
	}
}

func TestOnlyOurOwnCheckDraws(t *testing.T) {
	for source, want := range map[string]bool{"cycles": true, "eslint": false} {
		e := &entry{}
		e.Source, e.Diagram = source, "graph LR\n  a --> b"
		if got := strings.Contains(findingText(e, true), "```mermaid\ngraph LR\n  a --> b\n```"); got != want {
			t.Errorf("a diagram from %s is drawn: %t", source, got)
		}
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("/gatepost dismiss `0123456789abcdef` why\n\n> quoted")
	f.Fuzz(func(t *testing.T, body string) {
		c, ok := parseCommand(github.Comment{Body: body})
		if ok && (c.Target != "" && !isFingerprint(c.Target) || strings.ContainsAny(c.Reason, "\r\n") || strings.Contains(c.misuse(), "<")) {
			t.Errorf("%q is %+v", body, c.ruling)
		}
	})
}
