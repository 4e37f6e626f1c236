package toolrun

import (
	"testing"

	"github.com/gatepost/gatepost/pkg/finding"
)

func TestSubjectHasNoPositions(t *testing.T) {
	for title, want := range map[string]string{
		`Name "f" already defined on line 3`:           `Name "f" already defined on line`,
		"method T.M already declared at ./a.go:12:6":   "method T.M already declared at ./a.go",
		"conflicts with b.ts(3,4)":                     "conflicts with b.ts",
		"Expected 2 arguments, but got 1, in [3]int32": "Expected 2 arguments, but got 1, in [3]int32",
	} {
		if got := subjectOf(finding.Finding{Title: title}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
