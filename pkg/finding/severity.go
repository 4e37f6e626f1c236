package finding

import (
	"fmt"
	"strings"
)

// Severity is how much a finding matters, or a threshold to compare that with.
type Severity string

// The severities, worst first. None is a threshold only, and nothing reaches it.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
	Trivial  Severity = "trivial"
	None     Severity = "none"
)

// ParseSeverity reads a severity or "none", in any letter case.
func ParseSeverity(text string) (Severity, error) {
	s := Severity(strings.ToLower(strings.TrimSpace(text)))
	if s.Rank() == 0 && s != None {
		return "", fmt.Errorf("unknown severity %q: use critical, major, minor, trivial or none", text)
	}
	return s, nil
}

// Rank is 4 for Critical down to 1 for Trivial, and 0 for anything else.
func (s Severity) Rank() int {
	switch s {
	case Critical:
		return 4
	case Major:
		return 3
	case Minor:
		return 2
	case Trivial:
		return 1
	default:
		return 0
	}
}

// AtLeast reports whether s reaches threshold.
func (s Severity) AtLeast(threshold Severity) bool {
	return threshold != None && s.Rank() >= threshold.Rank()
}
