package text

import (
	"slices"
	"strings"
	"unicode"
)

// placeholders are the words that stand where a reason should, in hints, docs and haste.
var placeholders = []string{
	"reason", "reasons", "why", "because", "explanation", "justification", "rationale", "text", "placeholder",
	"todo", "tbd", "fixme", "xxx", "n", "a", "na", "none", "no",
	"the", "your", "my", "some", "here", "goes", "insert", "add", "give", "write", "put",
}

// IsReason reports whether s can be a person's reason for letting a finding through. Punctuation
// alone is none, and nor is a placeholder such as REASON, <your reason here> or TODO.
func IsReason(s string) bool {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), separates) {
		if !slices.Contains(placeholders, word) {
			return true
		}
	}
	return false
}
