package text

import (
	"regexp"
	"strings"
)

var leadingPunctuation = regexp.MustCompile(`^[^\pL\pN]+`)

// LogLine is Printable for a line that a GitHub runner may read. The runner obeys "::command"
// after leading white space, and "##[command]" anywhere.
func LogLine(s string) string {
	s = leadingPunctuation.ReplaceAllStringFunc(Printable(s), func(lead string) string {
		if strings.Count(lead, ":") < 2 {
			return lead
		}
		return strings.ReplaceAll(lead, ":", ": ")
	})
	return strings.ReplaceAll(s, "##[", "## [")
}
