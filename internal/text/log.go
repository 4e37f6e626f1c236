package text

import (
	"strings"
	"unicode"
)

// LogLine is Printable for a line that a GitHub runner may read.
func LogLine(s string) string { return Defuse(Printable(s)) }

// Defuse breaks up the commands that a GitHub runner would obey in a line of its log: "::command"
// after leading white space, and "##[command]" anywhere.
func Defuse(line string) string {
	rest := strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	lead := line[:len(line)-len(rest)]
	if strings.Count(lead, ":") >= 2 {
		line = strings.ReplaceAll(lead, ":", ": ") + rest
	}
	return strings.ReplaceAll(line, "##[", "## [")
}
