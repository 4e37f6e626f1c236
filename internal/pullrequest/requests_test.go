package pullrequest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// scanWithFixes is scan with a suggestion for each finding, which ties a thread's text to its lines.
func (p *pullRequest) scanWithFixes() *verdict.Result {
	r := p.scan()
	for i := range r.Findings {
		f := &r.Findings[i]
		line := strings.Split(p.files[f.File], "\n")[f.Line-1]
		f.Suggestion = new(strings.Replace(line, "bad(", "good(", 1))
	}
	return r
}

// The workflow's token is told throughout that it cannot resolve threads.
func TestLifecycleTakesFewRequests(t *testing.T) {
	t.Parallel()
	const fixed = "addressed/resolved"
	source := code(`bad("step")`, `bad("step")`, `bad("sum")`)
	shifted := "// one\n// two\n" + source
	indented := strings.ReplaceAll(shifted, "\t", "    ")
	p := open(t, files{"cart.go": source})
	total := 0
	run := func(step string, want verdict.Verdict, threads ...string) int {
		t.Helper()
		out := p.try(p.scanWithFixes())
		if out.Err != nil || out.StatusErr != nil || len(out.Warnings) > 0 || out.Result.Verdict != want {
			t.Fatalf("%s: %+v", step, out)
		}
		p.wantThreads(threads...)
		p.wantSummary("At " + p.head[:7])
		requests := len(p.Exchanges())
		t.Logf("%s: %d requests", step, requests)
		total += requests
		return requests
	}
	run("first push", verdict.Fail, "open", "open", "open")
	rerun := run("rerun", verdict.Fail, "open", "open", "open")
	p.push(files{"cart.go": shifted})
	run("shifted lines", verdict.Fail, "open", "open", "open")
	p.forcePush(files{"cart.go": indented})
	run("indented, by force", verdict.Fail, "open", "open", "open")
	p.push(files{"basket.go": indented})
	run("renamed", verdict.Fail, "open", "open", "open")
	p.push(files{"basket.go": strings.Replace(indented, "bad(\"step\")\n    end(1)", "end(1)", 1)})
	run("one fixed", verdict.Fail, "open", fixed, "open")
	p.push(files{"basket.go": indented})
	run("it is back", verdict.Fail, "open", "open", "open")
	p.push(files{"basket.go": strings.ReplaceAll(indented, "bad(", "good(")})
	run("all fixed", verdict.Pass, fixed, fixed, fixed)
	p.wantStatus("success")
	if total > 60 || rerun > 3 {
		t.Errorf("%d requests in all, want 60 at most; %d for the rerun, want 3 at most", total, rerun)
	}
}

// scanWithPaths is scanWithFixes with messages that name the file, as a compiler's may.
func (p *pullRequest) scanWithPaths() *verdict.Result {
	r := p.scanWithFixes()
	for i := range r.Findings {
		r.Findings[i].Body = r.Findings[i].File + " may not do that."
	}
	return r
}

func TestRenamingAFolderEditsNoThread(t *testing.T) {
	t.Parallel()
	in := func(folder, third string) files {
		all := files{"main.go": "import " + folder + "\nbad(main)\n"}
		for n := range 12 {
			all[fmt.Sprintf("%s/f%d.go", folder, n)] = fmt.Sprintf("top(%d)\nbad(%[1]d)\nend(%[1]d)\n", n)
		}
		all[folder+"/f2.go"] = "top(2)\n" + third + "\nend(2)\n"
		return all
	}
	for _, quirks := range [][]githubtest.Quirk{nil, {githubtest.RenamesKeepThreads}, {githubtest.LinesNeverNull}} {
		p := open(t, in("old", "bad(2)"))
		for _, quirk := range quirks {
			p.Adopt(quirk)
		}
		p.publish(p.scanWithPaths(), verdict.Fail)
		p.Reply(p.first(1).ID, maintainer, "/gatepost dismiss fine")
		p.onComment(verdict.Fail)
		for i, push := range []func(files){p.push, p.forcePush} {
			folder := fmt.Sprint("src/new", i)
			push(in(folder, "bad(2)"))
			writes := p.publish(p.scanWithPaths(), verdict.Fail).Writes
			if want := []string{"update the summary", "set the status gatepost to failure"}; !slices.Equal(writes, want) {
				t.Errorf("quirks %v: wrote %q", quirks, writes)
			}
			p.wantSummary("Blocking (12)", "Dismissed (1)", "`"+folder+"/f2.go:2`")
		}
		// A thread that was left behind still follows its finding.
		p.push(in("src/new1", "bad(2) // title=Reworded"))
		p.publish(p.scanWithPaths(), verdict.Fail)
		wantText(t, p.first(5).Body, "Reworded", "src/new1/f2.go")
	}
}

func TestReviewsHoldThirtyThreadsAtMost(t *testing.T) {
	p := open(t, files{"a.go": code(slices.Repeat([]string{"bad()"}, 31)...)})
	if writes := p.check(verdict.Fail).Writes; !slices.Equal(writes[:2], []string{"post 30 threads", "post 1 thread"}) {
		t.Errorf("wrote %q", writes)
	}
}
