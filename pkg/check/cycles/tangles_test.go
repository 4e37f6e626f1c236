package cycles_test

import (
	"testing"

	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/check/cycles"
	"github.com/gatepost/gatepost/pkg/verdict"
)

func TestOnlyAnImportInsideAnOldTangleIsLowered(t *testing.T) {
	base := modules([][]int{{1}, {2}, {0}, {0}, {5}, {4, 0}})
	base[".gatepost.yml"] = "cycles: {tangle_severity: minor}"
	for name, c := range map[string]struct {
		head [][]int
		want verdict.Verdict
	}{
		"inside":                 {[][]int{{1, 2}}, verdict.Concerns},
		"drawing a file in":      {[][]int{{1, 3}}, verdict.Fail},
		"joining two tangles":    {[][]int{{1, 4}}, verdict.Fail},
		"inside, and drawing in": {[][]int{{1, 2}, {2}, {0, 3}}, verdict.Fail},
	} {
		got := checktest.Run(t, cycles.Check, checktest.Change{Base: base, Head: modules(c.head)})
		if got.Verdict != c.want {
			t.Errorf("%s: %s, want %s: %+v", name, got.Verdict, c.want, got.Findings)
		}
	}
}
