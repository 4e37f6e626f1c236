// Package code reads source text in a way that a formatter cannot change, in any language.
//
// [Tokens] gives a file's words and operators without its layout, and [Scopes] says which function
// each line is in. Neither parses: they serve to recognise code that was seen before.
package code

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a word or one character of punctuation. Lines and columns count from 1, in characters.
type Token struct {
	Text         string
	Line, Column int32
}

// IsWord reports whether the token is a name or a number.
func (t Token) IsWord() bool {
	first, _ := utf8.DecodeRuneInString(t.Text)
	return isWordRune(first)
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isLayout reports whether formatters add and remove a character at will.
func isLayout(r rune) bool {
	switch r {
	case ' ', ';', ',', '(', ')', '\\', '\uFEFF':
		return true
	}
	return unicode.IsSpace(r)
}

// Tokens returns all in the lines that is not layout. White space, semicolons, commas, parentheses
// and backslashes are layout, and so are the kind of quotes, how a string is cut into parts, and the
// letter case of numbers.
func Tokens(lines []string) []Token {
	size := 0
	for _, line := range lines {
		size += len(line)
	}
	tokens := make([]Token, 0, size/5)
	for i, line := range lines {
		tokens = appendLine(tokens, line, int32(i+1))
	}
	return tokens
}

func appendLine(tokens []Token, line string, number int32) []Token {
	column := int32(0)
	wordStart := -1
	endWord := func(end int) {
		if wordStart < 0 {
			return
		}
		word := line[wordStart:end]
		if unicode.IsDigit(rune(word[0])) {
			word = strings.ToLower(word)
		}
		tokens[len(tokens)-1].Text = word
		wordStart = -1
	}
	for offset, r := range line {
		column++
		if isWordRune(r) {
			if wordStart < 0 {
				wordStart = offset
				tokens = append(tokens, Token{Line: number, Column: column})
			}
			continue
		}
		endWord(offset)
		if !isLayout(r) {
			_, size := utf8.DecodeRuneInString(line[offset:])
			tokens = appendPunctuation(tokens, Token{line[offset : offset+size], number, column})
		}
	}
	endWord(len(line))
	return tokens
}

func appendPunctuation(tokens []Token, t Token) []Token {
	n := len(tokens)
	switch t.Text {
	case "'", `"`:
		return appendQuote(tokens, Token{`"`, t.Line, t.Column})
	case ":":
		isQuotedKey := n >= 3 && tokens[n-1].Text == `"` && tokens[n-3].Text == `"` && tokens[n-2].IsWord()
		if isQuotedKey {
			tokens = append(tokens[:n-3], tokens[n-2])
		}
	case "|":
		opensWrappedUnion := n > 0 && (tokens[n-1].Text == "=" || tokens[n-1].Text == ":")
		if opensWrappedUnion {
			return tokens
		}
	}
	return append(tokens, t)
}

// appendQuote reads strings that stand side by side as one, since formatters join them.
func appendQuote(tokens []Token, quote Token) []Token {
	touches := func(t Token) bool { return t.Line == quote.Line && t.Column+1 == quote.Column }
	n := len(tokens)
	hasPrefix := n > 0 && (tokens[n-1].Text == "f" || tokens[n-1].Text == "u") && touches(tokens[n-1])
	if hasPrefix {
		n--
	}
	if n > 0 && tokens[n-1].Text == `"` && !touches(tokens[n-1]) {
		return tokens[:n-1]
	}
	return append(tokens[:n], quote)
}

// Texts returns the text of each token.
func Texts(tokens []Token) []string {
	texts := make([]string, len(tokens))
	for i, t := range tokens {
		texts[i] = t.Text
	}
	return texts
}

// Search returns the index of the first token that starts at or after a place.
func Search(tokens []Token, line, column int) int {
	i, _ := slices.BinarySearchFunc(tokens, line, func(t Token, line int) int {
		return cmp.Or(int(t.Line)-line, int(t.Column)-column)
	})
	return i
}

// ASCII blanks all other characters. What is left reads the same in UTF-8 and in a code page.
func ASCII(line string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return ' '
		}
		return r
	}, line)
}
