package text

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// placeholders are the words that stand where a reason should, in hints, docs and haste.
	placeholders = []string{"reason", "reasons", "explanation", "justification", "rationale", "placeholder", "todo", "tbd", "fixme", "xxx"}
	// padding are the words that go with one, as in "your reason here".
	padding = []string{"a", "the", "your", "my", "some", "no", "here", "goes", "insert", "add", "give", "write", "put", "why", "text"}
)

// IsReason reports whether s can be a person's reason for letting a finding through. Punctuation
// alone is none, and nor is a placeholder such as REASON, <why>, "your reason here" or TODO.
func IsReason(s string) bool {
	s = strings.TrimSpace(s)
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(s), separates)
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(padding, word) })
	if len(words) == 0 {
		// Padding alone is a terse reason, unless it is written as a blank to fill in.
		return strings.ContainsFunc(s, unicode.IsLower) && !strings.ContainsAny(s, "<[{$")
	}
	return slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(placeholders, word) })
}
