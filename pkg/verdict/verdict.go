// Package verdict holds the result of a run and computes its verdict.
//
// A [Result] lists the checks, how each fared, and their findings. Each finding and each check calls
// for a verdict, and the result's is the worst of them. It is always computed, by [Compute]: the one
// in a saved result is never trusted. A value that this package does not know is never a pass.
package verdict

import (
	"cmp"
	"fmt"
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

// Validate returns an error unless v is one of the verdicts or is empty, as a floor may be.
func (v Verdict) Validate() error {
	if v != "" && v.rank() < 0 {
		return fmt.Errorf("unknown verdict %q: want PASS, CONCERNS, WAIVED, INCOMPLETE or FAIL", v)
	}
	return nil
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

// Compute judges a result by its findings and checks. It ignores r.Verdict. An unknown severity,
// kind, status or floor makes the result INCOMPLETE at best.
func Compute(r *Result) Verdict {
	failOn := cmp.Or(r.FailOn, finding.Major)
	verdict := Pass
	if failOn != finding.None && failOn.Rank() == 0 {
		verdict = Incomplete
	}
	for i := range r.Findings {
		verdict = worse(verdict, ofFinding(&r.Findings[i], failOn))
	}
	for i := range r.Suppressed {
		f := &r.Suppressed[i]
		if f.Status == finding.OutsideDiff && f.Kind == finding.Defect {
			verdict = worse(verdict, Concerns)
		}
	}
	for _, c := range r.Checks {
		verdict = worse(verdict, ofStatus(c))
		verdict = worse(verdict, ofFloor(c, failOn))
	}
	return verdict
}

func worse(a, b Verdict) Verdict {
	if b.rank() > a.rank() {
		return b
	}
	return a
}

func ofFinding(f *finding.Finding, failOn finding.Severity) Verdict {
	switch {
	case f.Blocks(failOn):
		return Fail
	case f.Validate() != nil:
		return Incomplete
	case f.Kind != finding.Defect:
		return Pass
	case f.Status == finding.Waived && f.Severity.AtLeast(failOn):
		return Waived
	case f.Status == finding.Open || f.Status == finding.Waived:
		return Concerns
	default:
		return Pass
	}
}

func ofStatus(c Check) Verdict {
	switch {
	case c.Status == "" || c.Status == OK || c.Status == Skipped:
		return Pass
	case c.Status == Failed && c.Waived:
		return Waived
	default:
		return Incomplete
	}
}

func ofFloor(c Check, failOn finding.Severity) Verdict {
	switch {
	case c.Floor.Validate() != nil:
		return Incomplete
	case c.Floor == Fail && failOn == finding.None:
		return Concerns
	case c.Floor == Fail && c.Waived:
		return Waived
	default:
		return cmp.Or(c.Floor, Pass)
	}
}
