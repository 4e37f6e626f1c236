// Package verdict holds the result of a run and computes its verdict.
package verdict

import (
	"cmp"
	"slices"

	"github.com/gatepost/gatepost/pkg/finding"
)

// Verdict is the gate's answer.
type Verdict string

// The verdicts, best first.
const (
	Pass       Verdict = "PASS"       // no open defect
	Concerns   Verdict = "CONCERNS"   // open defects, none blocking
	Waived     Verdict = "WAIVED"     // a person waived all that would have stopped the change
	Incomplete Verdict = "INCOMPLETE" // nothing blocks, but a check could not run
	Fail       Verdict = "FAIL"       // a blocking finding is open
)

func (v Verdict) rank() int {
	return slices.Index([]Verdict{Pass, Concerns, Waived, Incomplete, Fail}, v)
}

// ExitCode is 0 to go on, 1 for blocking findings and 2 for "could not check".
func (v Verdict) ExitCode() int {
	switch v {
	case Pass, Concerns, Waived:
		return 0
	case Fail:
		return 1
	default:
		return 2
	}
}

// Compute judges a result by its findings and checks. It ignores r.Verdict.
func Compute(r *Result) Verdict {
	failOn := cmp.Or(r.FailOn, finding.Major)
	worst := Pass
	atLeast := func(v Verdict) {
		if v.rank() > worst.rank() {
			worst = v
		}
	}
	for i := range r.Findings {
		switch f := &r.Findings[i]; {
		case f.Kind != finding.Defect:
		case f.Blocks(failOn):
			atLeast(Fail)
		case f.Status == finding.Waived && f.Severity.AtLeast(failOn):
			atLeast(Waived)
		case f.Status == finding.Open || f.Status == finding.Waived:
			atLeast(Concerns)
		}
	}
	for i := range r.Suppressed {
		if f := &r.Suppressed[i]; f.Status == finding.OutsideDiff && f.Kind == finding.Defect {
			atLeast(Concerns)
		}
	}
	for _, c := range r.Checks {
		switch {
		case c.Status == Failed && c.Waived:
			atLeast(Waived)
		case c.Status == Failed:
			atLeast(Incomplete)
		}
		switch {
		case c.Floor == Fail && failOn == finding.None:
			atLeast(Concerns)
		case c.Floor == Fail && c.Waived:
			atLeast(Waived)
		default:
			atLeast(c.Floor)
		}
	}
	return worst
}
