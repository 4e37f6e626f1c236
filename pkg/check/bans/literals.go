package bans

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// requiredLiterals returns strings such that every match of a valid pattern holds one of them,
// ASCII letter case aside. It returns nil if it finds none.
func requiredLiterals(pattern string) []string {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	return required(re)
}

func required(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpLiteral:
		return literalPart(re)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		var best []string
		for _, sub := range re.Sub {
			literals := required(sub)
			if selectivity(literals) > selectivity(best) {
				best = literals
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, sub := range re.Sub {
			literals := required(sub)
			if literals == nil {
				return nil
			}
			all = append(all, literals...)
		}
		return all
	}
	return nil
}

// selectivity is the length of the shortest literal, the one that lets most lines through.
// Those of foldsToASCII do not count: they are short, but rare.
func selectivity(literals []string) int {
	shortest := 0
	for _, literal := range literals {
		if !slices.Contains(foldsToASCII, literal) && (shortest == 0 || len(literal) < shortest) {
			shortest = len(literal)
		}
	}
	return shortest
}

// foldsToASCII holds the Kelvin sign and the long s, which (?i) takes for k and s.
var foldsToASCII = []string{"\u212a", "\u017f"}

// literalPart picks the longest stretch of a literal that a byte comparison is sure to find.
func literalPart(re *syntax.Regexp) []string {
	fold := re.Flags&syntax.FoldCase != 0
	matchesOtherBytes := func(r rune) bool {
		hasNonASCIICases := fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		// The replacement character matches any invalid byte.
		return r == utf8.RuneError || hasNonASCIICases
	}
	longest := ""
	for part := range strings.FieldsFuncSeq(string(re.Rune), matchesOtherBytes) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	switch {
	case longest == "":
		return nil
	case fold:
		return append([]string{longest}, foldsToASCII...)
	}
	return []string{longest}
}
