package imports

import (
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	stringToken // in JavaScript, text is what stands between the quotes
	markToken   // one byte of punctuation
	otherToken  // a regular expression, or part of a template
)

type lexeme struct {
	kind   tokenKind
	text   string
	offset int
}

// is reports whether the token is the given word or punctuation.
func (t lexeme) is(text string) bool { return t.text == text && t.kind != stringToken }

// jsLexer splits JavaScript into tokens without parsing it. It tells a regular expression from a division
// by the token before, and reads JSX text as code, so it can go wrong: a stray quote or slash costs at
// most the rest of its line. The parser has the last word on which imports are real.
type jsLexer struct {
	text     string
	pos      int
	previous lexeme
	// depth counts open brackets; templates holds the depth of each "${" that is still open.
	depth, deepest int
	templates      []int
	// noRegexpBefore is the end of a line in which a regular expression was found not to close.
	noRegexpBefore int
}

func (l *jsLexer) next() lexeme {
	l.skipBlanks()
	start := l.pos
	kind, text := l.read()
	l.previous = lexeme{kind, text, start}
	return l.previous
}

func (l *jsLexer) skipBlanks() {
	for l.pos < len(l.text) {
		rest := l.text[l.pos:]
		switch {
		case rest[0] <= ' ':
			l.pos++
		case rest[0] >= utf8.RuneSelf && wideSpace(rest) > 0:
			l.pos += wideSpace(rest)
		case rest[0] != '/':
			return
		case strings.HasPrefix(rest, "//"):
			l.pos = lineEnd(l.text, l.pos)
		case strings.HasPrefix(rest, "/*"):
			l.pos = blockCommentEnd(l.text, l.pos)
			if l.pos < 0 {
				l.pos = len(l.text)
			}
		default:
			return
		}
	}
}

// lineEnd is the offset of the first line break at or after i, as JavaScript counts them, or the length of text.
func lineEnd(text string, i int) int {
	for ; i < len(text); i++ {
		b := text[i]
		if b == '\n' || b == '\r' {
			break
		}
		if b == "\u2028"[0] && (strings.HasPrefix(text[i:], "\u2028") || strings.HasPrefix(text[i:], "\u2029")) {
			break
		}
	}
	return i
}

// blockCommentEnd is the offset after the comment that opens at start, or -1. It searches for the slash, as
// comments are full of stars.
func blockCommentEnd(text string, start int) int {
	for i := start + len("/**"); i < len(text); i++ {
		skipped := strings.IndexByte(text[i:], '/')
		if skipped < 0 {
			break
		}
		i += skipped
		if text[i-1] == '*' {
			return i + 1
		}
	}
	return -1
}

func (l *jsLexer) read() (tokenKind, string) {
	if l.pos == len(l.text) {
		return endToken, ""
	}
	start := l.pos
	b := l.text[l.pos]
	if isWordByte(b) {
		l.pos = wordEnd(l.text, start)
		return wordToken, l.text[start:l.pos]
	}
	l.pos++
	switch b {
	case '"', '\'':
		if end := closingQuote(l.text, start); end >= 0 {
			l.pos = end + 1
			return stringToken, l.text[start+1 : end]
		}
	case '`':
		if l.skipTemplate() {
			return stringToken, l.text[start+1 : l.pos-1]
		}
		return otherToken, ""
	case '/':
		if l.regexpMayStart() && l.skipRegexp() {
			return otherToken, ""
		}
	case '\\':
		l.pos = min(l.pos+1, len(l.text))
	case '(', '[', '{':
		l.open()
	case ')', ']', '}':
		l.depth = max(l.depth-1, 0)
		if last := len(l.templates) - 1; b == '}' && last >= 0 && l.templates[last] >= l.depth {
			l.templates = l.templates[:last]
			l.skipTemplate()
			return otherToken, ""
		}
	}
	return markToken, l.text[start : start+1]
}

func (l *jsLexer) open() {
	l.depth++
	l.deepest = max(l.deepest, l.depth)
}

// closingQuote is the offset of the quote that closes the one at start, or -1 if the line ends first.
func closingQuote(text string, start int) int {
	for i := start + 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case text[start]:
			return i
		case '\\':
			i = escapeEnd(text, i) - 1
		}
	}
	return -1
}

// escapeEnd is the offset after the backslash at i and the byte or line break that it escapes.
func escapeEnd(text string, i int) int {
	if strings.HasPrefix(text[i+1:], "\r\n") {
		return i + 3
	}
	return min(i+2, len(text))
}

// skipTemplate passes a template's text, and reports whether that ended at the closing backtick.
func (l *jsLexer) skipTemplate() bool {
	for l.pos < len(l.text) {
		b := l.text[l.pos]
		l.pos++
		switch {
		case b == '`':
			return true
		case b == '\\':
			l.pos = escapeEnd(l.text, l.pos-1)
		case b == '$' && strings.HasPrefix(l.text[l.pos:], "{"):
			l.pos++
			l.templates = append(l.templates, l.depth)
			l.open()
			return false
		}
	}
	return false
}

func (l *jsLexer) regexpMayStart() bool {
	if l.pos <= l.noRegexpBefore {
		return false
	}
	switch l.previous.kind {
	case endToken:
		return true
	case markToken:
		// "</" and "}/>" belong to JSX.
		selfClosing := l.previous.is("}") && strings.HasPrefix(l.text[l.pos:], ">")
		return !selfClosing && !strings.Contains(")]<", l.previous.text)
	case wordToken:
		switch l.previous.text {
		case "return", "typeof", "case", "do", "else", "in", "of", "void", "throw", "yield", "await", "default":
			return true
		}
	}
	return false
}

func (l *jsLexer) skipRegexp() bool {
	inClass := false
	i := l.pos
	for ; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch b := l.text[i]; {
		case b == '\\':
			i++
		case b == '[' || b == ']':
			inClass = b == '['
		case b == '/' && !inClass:
			l.pos = i + 1
			return true
		}
	}
	l.noRegexpBefore = i
	return false
}
