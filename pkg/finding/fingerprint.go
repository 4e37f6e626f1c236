package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"
)

// Fingerprint is the identity of a reviewer's finding. Letter case and punctuation in the
// title do not count.
func Fingerprint(kind Kind, file, category, title string) string {
	return digest(8, string(kind), file, category, strings.Join(words(strings.ToLower(title)), " "))
}

// Identify gives a fingerprint to each finding that has none. It hashes the subject, in which
// only white space does not count, and tells equal findings apart by their order.
func Identify(lists ...[]Finding) {
	var taken Fingerprints
	for _, findings := range lists {
		for i := range findings {
			f := &findings[i]
			if f.Fingerprint == "" {
				f.Fingerprint = taken.Claim(digest(8, string(f.Kind), f.File, f.Source+"/"+f.Rule, squeeze(f.Subject)))
			}
		}
	}
}

// Fingerprints is a set of fingerprints in use. The zero value is empty.
type Fingerprints struct {
	occurrences map[string]int
}

// Claim adds fingerprint to the set and returns it. If it is in use, Claim hashes in an
// occurrence number, from 2 up, until the result is free, and adds and returns that.
func (s *Fingerprints) Claim(fingerprint string) string {
	if s.occurrences == nil {
		s.occurrences = map[string]int{}
	}
	free := fingerprint
	for s.occurrences[free] > 0 {
		s.occurrences[fingerprint]++
		free = digest(8, fingerprint, strconv.Itoa(s.occurrences[fingerprint]))
	}
	s.occurrences[free] = 1
	return free
}

// digest is the first size bytes, in hex, of the SHA-256 of the parts joined by "|".
func digest(size int, parts ...string) string {
	joined := make([]byte, 0, 256)
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, '|')
		}
		joined = append(joined, part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:size])
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func words(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !isWordRune(r) })
}

// squeeze makes each run of white space one space, and drops those at the ends.
func squeeze(s string) string {
	s = strings.TrimSpace(s)
	if !strings.Contains(s, "  ") && !strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}
