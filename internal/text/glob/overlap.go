package glob

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives bounds what the braces of one pattern may spell out.
const maxAlternatives = 1024

// IsLiteral reports whether a pattern has no wildcards.
func IsLiteral(pattern string) bool { return !strings.ContainsAny(Clean(pattern), `*?[{\`) }

// Overlap reports whether any path, existing or not, matches both of two valid patterns. A pattern
// without wildcards stands for that one path here; end it with a slash to mean a folder.
func Overlap(a, b string) (bool, error) {
	left, err := spellOut(a)
	if err != nil {
		return false, err
	}
	right, err := spellOut(b)
	if err != nil {
		return false, err
	}
	for _, l := range left {
		for _, r := range right {
			if meet(l, r, name.isAnyDepth, name.overlaps) {
				return true, nil
			}
		}
	}
	return false, nil
}

// name is the pattern of one file or folder name. Each token is "*" or matches one character.
type name []string

func (n name) isAnyDepth() bool { return slices.Equal(n, name{"*", "*"}) }

func (n name) overlaps(other name) bool {
	return meet(n, other, func(token string) bool { return token == "*" }, shareCharacter)
}

// shareCharacter need only try the characters at and beside the ends of each range.
func shareCharacter(a, b string) bool {
	if a == b && a[0] != '[' {
		return true
	}
	for _, edge := range a + " " + b {
		for r := edge - 1; r <= edge+1; r++ {
			if r > 0 && r != '/' && doublestar.MatchUnvalidated(a, string(r)) && doublestar.MatchUnvalidated(b, string(r)) {
				return true
			}
		}
	}
	return false
}

// meet reports whether two patterns have a match in common. A star item matches any run of
// elements, any other item one element, and share says whether two items can match the same one.
func meet[T any](a, b []T, star func(T) bool, share func(T, T) bool) bool {
	// rest[j] is the answer for a[i:] and b[j:], and below[j] for a[i+1:] and b[j:].
	rest, below := make([]bool, len(b)+1), make([]bool, len(b)+1)
	for i := len(a); i >= 0; i-- {
		rest, below = below, rest
		for j := len(b); j >= 0; j-- {
			switch {
			case i == len(a) && j == len(b):
				rest[j] = true
			case i == len(a):
				rest[j] = star(b[j]) && rest[j+1]
			case j == len(b):
				rest[j] = star(a[i]) && below[j]
			case star(a[i]) || star(b[j]):
				rest[j] = below[j] || rest[j+1]
			default:
				rest[j] = below[j+1] && share(a[i], b[j])
			}
		}
	}
	return rest[0]
}

// spellOut turns a pattern into its alternatives without braces, each a list of names.
func spellOut(pattern string) ([][]name, error) {
	var done [][]name
	for pending := [][]string{tokenize(Clean(pattern))}; len(pending) > 0; {
		tokens := pending[0]
		pending = pending[1:]
		if open := slices.Index(tokens, "{"); open >= 0 {
			choices, after := splitBraces(tokens[open+1:])
			for _, choice := range choices {
				pending = append(pending, slices.Concat(tokens[:open], choice, after))
			}
		} else {
			names := splitNames(tokens)
			hasEmptyName := slices.ContainsFunc(names, func(n name) bool { return len(n) == 0 })
			if !hasEmptyName {
				done = append(done, names)
			}
		}
		if len(done)+len(pending) > maxAlternatives {
			return nil, fmt.Errorf("glob %q: its braces spell out more than %d patterns; split it up", pattern, maxAlternatives)
		}
	}
	return done, nil
}

// tokenize splits a pattern into characters, keeping each escape and each class whole.
func tokenize(pattern string) (tokens []string) {
	width := func(s string) int {
		skip := 0
		if s[0] == '\\' {
			skip = 1
		}
		_, size := utf8.DecodeRuneInString(s[skip:])
		return skip + size
	}
	for pattern != "" {
		end := width(pattern)
		for pattern[0] == '[' && end < len(pattern) {
			closes := pattern[end] == ']'
			end += width(pattern[end:])
			if closes {
				break
			}
		}
		tokens = append(tokens, pattern[:end])
		pattern = pattern[end:]
	}
	return tokens
}

// splitBraces takes the tokens after an opening brace, and returns its choices and what follows them.
func splitBraces(tokens []string) (choices [][]string, after []string) {
	depth := 0
	start := 0
	for i, token := range tokens {
		switch {
		case token == "{":
			depth++
		case token == "}" && depth > 0:
			depth--
		case token == "}":
			return append(choices, tokens[start:i]), tokens[i+1:]
		case token == "," && depth == 0:
			choices = append(choices, tokens[start:i])
			start = i + 1
		}
	}
	return append(choices, tokens[start:]), nil
}

func splitNames(tokens []string) []name {
	names := []name{nil}
	for _, token := range tokens {
		if token == "/" || token == `\/` {
			names = append(names, nil)
		} else {
			names[len(names)-1] = append(names[len(names)-1], token)
		}
	}
	return names
}
