package html

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestALongTimelineKeepsItsFaultsAndItsTextStaysText(t *testing.T) {
	steps := make([]Step, maxSteps+5)
	steps[0] = Step{Task: "<img>", Title: "<img>", Flags: []Flag{{Rule: "critic", Status: "violation", Detail: "<img>"}}}
	var page strings.Builder
	if err := Write(&page, Page{Result: &verdict.Result{}, Timeline: &Timeline{Session: "s", Steps: steps}}); err != nil {
		t.Fatal(err)
	}
	got := page.String()
	if strings.Contains(got, "<img>") || !strings.Contains(got, "critic, violation: &lt;img&gt;") || !strings.Contains(got, ">4 early events") {
		t.Errorf("%.9000s", got)
	}
}
