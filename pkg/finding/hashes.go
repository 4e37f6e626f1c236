package finding

import (
	"slices"
	"strings"
)

// Hashes lets a finding be recognised by someone who has neither its subject nor its file.
// All values are hex digits. They are stored in pull request comments, so the recipes are fixed.
type Hashes struct {
	// Subject is equal for equal subjects.
	Subject string `json:"subject,omitempty"`
	// Words is three digits for each of the subject's first words, to measure likeness.
	Words string `json:"words,omitempty"`
	// Before and After are six digits for each of the two nearest lines that hold a letter or a
	// digit, nearest first. Bare braces are passed over: they look the same everywhere.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`

	// The rest come from a [Hasher], and a stored finding may lack them.

	// Scope is six digits for the name of the function that the finding is in, or "0" outside any.
	Scope string `json:"scope,omitempty"`
	// Lead and Trail are six digits each for the code up to the finding and from it on, within its
	// function. Spacing, wrapping and the punctuation that formatters choose do not count.
	Lead  string `json:"lead,omitempty"`
	Trail string `json:"trail,omitempty"`
}

const (
	wordDigits   = 3
	maxWords     = 12
	lineDigits   = 6
	contextLines = 2
	// contextReach bounds the search for lines with words in them.
	contextReach = 50
)

// Hash fills f.Hashes from f.Subject and from the lines of f's file, which may be nil.
func (f *Finding) Hash(lines []string) {
	subject := squeeze(f.Subject)
	f.Hashes = Hashes{Subject: digest(6, subject)}
	if !f.Secret {
		f.Hashes.Words = sketch(subject)
	}
	if f.Line > 0 && f.Line <= len(lines) {
		f.Hashes.Before = context(lines, f.Line-2, -1)
		f.Hashes.After = context(lines, max(f.Line, f.EndLine), +1)
	}
}

func context(lines []string, from, step int) string {
	var hashes string
	for n := range contextReach {
		i := from + n*step
		if i < 0 || i >= len(lines) || len(hashes) == contextLines*lineDigits {
			break
		}
		if strings.ContainsFunc(lines[i], isWordRune) {
			// A minified line can be megabytes long and lie next to thousands of findings.
			line := strings.TrimSpace(lines[i])
			hashes += digest(lineDigits/2, squeeze(line[:min(len(line), 1024)]))
		}
	}
	return hashes
}

// sketch hashes the distinct words of a subject, leaving out a trailing comment.
func sketch(subject string) string {
	for _, opener := range []string{" //", " /*", " # ", " -- ", " <!--"} {
		subject, _, _ = strings.Cut(subject, opener)
	}
	hashes := make([]string, 0, maxWords)
	for _, word := range words(subject[:min(len(subject), 1024)]) {
		if len(hashes) == maxWords {
			break
		}
		h := digest(2, word)[:wordDigits]
		if !slices.Contains(hashes, h) {
			hashes = append(hashes, h)
		}
	}
	return strings.Join(hashes, "")
}

// alike reports whether two subjects share at least three fifths of their words.
func (h Hashes) alike(other Hashes) bool {
	shared := h.sharedDigits(other)
	return shared > 0 && 5*2*shared >= 3*(len(h.Words)+len(other.Words))
}

// overlaps is alike for the shorter subject alone, which wrapping may have cut from the longer.
func (h Hashes) overlaps(other Hashes) bool {
	shared := h.sharedDigits(other)
	return shared > 0 && 5*shared >= 3*min(len(h.Words), len(other.Words))
}

// inOtherScope reports whether two findings are known to be in different functions.
func (h Hashes) inOtherScope(other Hashes) bool {
	return h.Scope != "" && other.Scope != "" && h.Scope != other.Scope
}

func (h Hashes) sharedDigits(other Hashes) int {
	shared := 0
	for i := 0; i+wordDigits <= len(h.Words); i += wordDigits {
		for j := 0; j+wordDigits <= len(other.Words); j += wordDigits {
			if h.Words[i:i+wordDigits] == other.Words[j:j+wordDigits] {
				shared += wordDigits
			}
		}
	}
	return shared
}

// nearest and farther split a Before or After value into its two lines.
func nearest(side string) string { return side[:min(len(side), lineDigits)] }
func farther(side string) string { return side[min(len(side), lineDigits):] }
