package pullrequest

import (
	"testing"

	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestAWeakeningGetsAThreadOnlyIfItBlocks(t *testing.T) {
	p := open(t, files{"a.go": code(`bad("listed") // minor`, `bad("blocks")`)})
	r := p.scan()
	r.Checks[0].Name = "weakening"
	for i := range r.Findings {
		r.Findings[i].Source = "weakening"
		r.Findings[i].Body = "before: true\nafter: false"
	}
	p.publish(r, verdict.Fail)
	p.wantSummary("Blocking (1)", "Weakens the checks (1)", `bad("listed")`, "before: true", "after: false")
	if len(p.Threads(1)) != 1 {
		t.Fatalf("got %d threads", len(p.Threads(1)))
	}
	wantText(t, p.first(0).Body, `bad("blocks")`)
}
