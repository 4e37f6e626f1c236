package pullrequest

import (
	"testing"

	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestQueueInheritsOnlyWhatWasWaived(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("a")`)})
	p.publish(failed(p.scan(), "tsc"), verdict.Fail)
	p.Say(1, maintainer, "/gatepost waive release day")
	queue := func(want verdict.Verdict, all files, failures ...string) {
		t.Helper()
		merged := *p
		merged.files, merged.head = all, p.Commit("queued", all, p.base)
		r := merged.scan()
		for _, name := range failures {
			r = failed(r, name)
		}
		if out := Conclude(t.Context(), p.client(), r, 1, p.options); out.Result.Verdict != want || len(p.Statuses(merged.head)) != 1 {
			t.Errorf("got %s and %+v, want %s", out.Result.Verdict, p.Statuses(merged.head), want)
		}
	}
	shifted := files{"a.go": "// from main\n" + code(`bad("a")`)}
	queue(verdict.Waived, shifted, "tsc")
	queue(verdict.Incomplete, shifted, "tsc", "mypy")
	queue(verdict.Fail, files{"a.go": code(`bad("a")`, `bad("a")`)})

	p.push(files{"a.go": code(`bad("a")`, `good()`)})
	queue(verdict.Incomplete, shifted, "tsc")
	p.breakReads(githubtest.BadGateway, "issues")
	queue(verdict.Fail, shifted)
}
