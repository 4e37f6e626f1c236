package pullrequest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/cycles"
	"github.com/gatepost/gatepost/pkg/check/format"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// recording is what the binary of release 8c0923e left on the pull request of openReleased, after
// both of its pushes and five dismissals. It gave each unformatted place and each import of a cycle
// a thread, and resolved none.
type recording struct {
	Timeline []githubtest.Comment
	Threads  []githubtest.Thread
}

type releasedPull struct {
	*pullRequest
	firstHead string
}

// goFile has a declaration for each gap, far apart. Any gap but one space is unformatted.
func goFile(name string, gaps ...string) string {
	text := "package p\n"
	for i, gap := range gaps {
		text += fmt.Sprintf("\nvar%s%s%d = 1\n\n", gap, name, i)
		for n := range 8 {
			text += fmt.Sprintf("// about %s%d, part %d\n", name, i, n)
		}
		text += fmt.Sprintf("var end%s%d = 1\n", name, i)
	}
	return text
}

func openReleased(t *testing.T) releasedPull {
	const wide = "   "
	base := files{config.FileName: "bans: [{id: no-console, text: console.log, message: Use the logger}]\n"}
	head := files{
		"a.js": "import './b.js';\n", "b.js": "import './a.js';\n", "c.js": "import './d.js';\n", "d.js": "import './c.js';\n",
		"log.js": "one();\nconsole.log(1);\ntwo();\nconsole.log('two');\nthree();\nconsole.log(three);\n",
		"p.go":   goFile("p", wide, wide, wide), "q.go": goFile("q", wide, wide),
	}
	maps.Copy(head, base)
	p := releasedPull{pullRequest: openOn(t, githubtest.New(t), base, head)}
	p.firstHead = p.head
	p.edit(files{"log.js": strings.Replace(head["log.js"], "console.log(three)", "done()", 1)})
	return p
}

func (p releasedPull) edit(changed files) {
	all := maps.Clone(p.files)
	maps.Copy(all, changed)
	p.push(all)
}

func (p releasedPull) checkOut() *testenv.Repo {
	repo := testenv.NewRepo(p.t)
	repo.Git("fetch", "--quiet", p.Dir, "topic")
	repo.Git("checkout", "--quiet", p.head)
	return repo
}

// runChecks is the result of today's checks on the head.
func (p releasedPull) runChecks() *verdict.Result {
	ctx := p.t.Context()
	c, err := change.Open(ctx, change.Spec{Dir: p.checkOut().Dir, Comparison: change.Commits, Base: p.base})
	if err != nil {
		p.t.Fatal(err)
	}
	defer c.Close()
	settings, err := config.Load(ctx, c)
	if err != nil {
		p.t.Fatal(err)
	}
	return check.Run(ctx, check.Pass{Change: c, Config: settings, NoCache: true}, []check.Check{bans.Check, cycles.Check, format.Check})
}

func restoreReleased(t *testing.T) releasedPull {
	var recorded recording
	data, err := os.ReadFile("testdata/v1/pull-request.json")
	if err == nil {
		err = json.Unmarshal(data, &recorded)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := openReleased(t)
	p.Restore(1, recorded.Timeline, recorded.Threads)
	return p
}

func TestPullRequestOfTheReleaseCarriesOn(t *testing.T) {
	t.Parallel()
	const open, fixed, merged, dismissed = "open", "addressed/resolved", "closed/resolved", "dismissed/resolved"
	for name, pushFirst := range map[string]bool{"on the same head": false, "on a new head": true} {
		t.Run(name, func(t *testing.T) {
			p := restoreReleased(t)
			summary := p.Comments(1)[0].ID
			if pushFirst {
				p.edit(files{"p.go": "// Package p.\n" + p.files["p.go"]})
			}
			out := p.publish(p.runChecks(), verdict.Fail)
			p.wantThreads(
				open, merged, // a.js and b.js, one cycle
				dismissed, open, // c.js and d.js: one import was never dismissed
				dismissed, open, fixed, // log.js
				dismissed, open, merged, // p.go
				dismissed, dismissed, // q.go
			)
			p.wantSummary("Blocking (4)", "Fixed (1)", "Dismissed (5)", "dismissed by **maintainer**: as agreed", "| 1 | "+p.firstHead[:7]+" | FAIL | 12 |")
			wantText(t, p.first(9).Body, "merged into another finding about the same fault")
			if comments := p.Comments(1); len(comments) != 1 || comments[0].ID != summary || out.Counts.New != 0 {
				t.Errorf("%d comments, %+v", len(comments), out.Counts)
			}

			// The fault is still there once the place of its thread is mended.
			p.edit(files{"p.go": goFile("p", " ", " ", "   "), "q.go": goFile("q", " ", "   ")})
			p.publish(p.runChecks(), verdict.Fail)
			p.wantThreads(open, merged, dismissed, open, dismissed, open, fixed, dismissed, open, merged, dismissed, dismissed)

			// A command in a merged thread reaches the finding.
			p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss loaded lazily")
			p.edit(files{"p.go": goFile("p", " ", " ", " "), "d.js": "work();\n", "log.js": "one();\nconsole.log(1);\ntwo();\n"})
			p.publish(p.runChecks(), verdict.Pass)
			p.wantThreads(dismissed, dismissed, dismissed, fixed, dismissed, fixed, fixed, dismissed, fixed, merged, dismissed, dismissed)
		})
	}
}

func TestRenamingAFolderKeepsTheThreadsOfRealChecks(t *testing.T) {
	t.Parallel()
	p := openReleased(t)
	atRoot := p.files
	moveTo := func(folder string) {
		all := maps.Clone(p.baseFiles)
		for name, text := range atRoot {
			if name != config.FileName {
				all[path.Join(folder, name)] = text
			}
		}
		p.push(all)
	}
	p.publish(p.runChecks(), verdict.Fail)
	p.Reply(p.first(0).ID, maintainer, "/gatepost dismiss loaded lazily")
	p.onComment(verdict.Fail)
	for _, folder := range []string{"web/shop/legacy", "apps/store"} {
		moveTo(folder)
		if writes := p.publish(p.runChecks(), verdict.Fail).Writes; len(writes) != 2 {
			t.Errorf("moving to %s wrote %q, want only the summary and the status", folder, writes)
		}
		p.wantSummary("Blocking (5)", "Dismissed (1)", folder+"/a.js → "+folder+"/b.js")
	}
}
