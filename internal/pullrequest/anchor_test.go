package pullrequest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

var (
	library = code("one()", "two()", "three()", "four()")
	// user is never changed. Its finding stands for an error that a change to the library causes.
	user = code(`bad("a")`)
)

func (p *pullRequest) scanWithAnchor(anchor finding.Anchor) *verdict.Result {
	r := p.scan()
	r.Findings[0].Anchor = anchor
	r.Findings[0].Suggestion = new("good()")
	return r
}

func TestFindingInAnUntouchedFileGetsAThreadAtItsAnchor(t *testing.T) {
	t.Parallel()
	changed := strings.Replace(library, "three", "drei", 1)
	for name, c := range map[string]struct {
		head   files
		anchor finding.Anchor
		want   string
	}{
		"a line":           {files{"lib.go": changed}, finding.Anchor{File: "lib.go", Line: 12}, "[lib.go:12]"},
		"a line not shown": {files{"lib.go": changed}, finding.Anchor{File: "lib.go", Line: 2}, "[lib.go:13]"},
		"a file":           {files{"lib.go": changed}, finding.Anchor{File: "lib.go"}, "[lib.go:13]"},
		"a renamed file":   {files{"moved.go": library}, finding.Anchor{File: "moved.go"}, "[moved.go]"},
		"a deleted file":   {files{}, finding.Anchor{File: "lib.go"}, "[lib.go]"},
		"no changed file":  {files{"lib.go": changed}, finding.Anchor{File: "other.go", Line: 1}, "[]"},
	} {
		c.head["user.go"] = user
		p := openOn(t, githubtest.New(t), files{"lib.go": library, "user.go": user}, c.head)
		p.publish(p.scanWithAnchor(c.anchor), verdict.Fail)
		var places []string
		for _, thread := range p.Threads(1) {
			place := thread.Path
			if !thread.WholeFile {
				place += fmt.Sprint(":", thread.Line)
			}
			places = append(places, place)
			// A click on a suggestion would put it into the wrong file.
			wantText(t, thread.Comments[0].Body, "This is in `user.go:3`, which the pull request does not touch", "Suggested:\n\n```\ngood()")
		}
		if fmt.Sprint(places) != c.want {
			t.Errorf("%s: threads at %v, want %s", name, places, c.want)
		}
		p.wantSummary("Blocking (1)", "`user.go:3`")
	}
}

func TestAnchoredFindingKeepsItsThreadForLife(t *testing.T) {
	p := openOn(t, githubtest.New(t), files{"lib.go": library, "user.go": user}, files{"lib.go": "// new\n" + library, "user.go": user})
	p.publish(p.scanWithAnchor(finding.Anchor{File: "lib.go", Line: 1}), verdict.Fail)

	p.forcePush(files{"lib.go": library, "other.go": "cause()\n", "user.go": user})
	p.publish(p.scanWithAnchor(finding.Anchor{File: "other.go", Line: 1}), verdict.Fail)
	p.wantThreads("open")

	p.push(files{"lib.go": library, "user.go": "// touched\n" + user})
	p.publish(p.scanWithAnchor(finding.Anchor{}), verdict.Fail)
	wantText(t, p.first(0).Body, "This is in `user.go:4`.")

	p.push(files{"lib.go": library, "user.go": code("good()")})
	p.check(verdict.Pass)
	p.wantThreads("addressed/resolved")

	p.push(files{"lib.go": "// again\n" + library, "user.go": user})
	p.publish(p.scanWithAnchor(finding.Anchor{File: "lib.go", Line: 1}), verdict.Fail)
	p.wantThreads("open")
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss fixed elsewhere")
	p.onComment(verdict.Pass)
	wantText(t, p.first(0).Body, "Dismissed by", "`user.go:3`")
}

func TestRefusedThreadOnAFileIsLeftToTheSummary(t *testing.T) {
	p := openOn(t, githubtest.New(t), files{"lib.go": library, "user.go": user}, files{"moved.go": library, "user.go": user})
	p.RefuseAnchor("moved.go", 0)
	out := p.publish(p.scanWithAnchor(finding.Anchor{File: "moved.go"}), verdict.Fail)
	wantText(t, fmt.Sprint(out.Warnings), "1 finding got no thread")
	p.wantThreads()
}

func TestUnformattedFileGetsAThreadWhereverItsFaultIs(t *testing.T) {
	for line, namesPlace := range map[int]bool{0: false, 2: true} {
		p := openOn(t, githubtest.New(t), files{"lib.go": library}, files{"lib.go": strings.Replace(library, "four()", "bad()", 1)})
		r := p.scan()
		r.Findings[0].Source = "format"
		r.Findings[0].Line = line
		p.publish(r, verdict.Fail)
		threads := p.Threads(1)
		if len(threads) != 1 || threads[0].Line != 18 || strings.Contains(p.first(0).Body, "This is in `lib.go") != namesPlace {
			t.Errorf("for line %d: %+v", line, threads)
		}
	}
}
