package imports

import (
	"fmt"
	"strings"
)

// maxStringNesting is the depth of f-strings within f-strings that is followed.
const maxStringNesting = 200

// pyLexer splits Python into logical lines of tokens.
type pyLexer struct {
	text     string
	pos      int
	brackets []int // offsets of those still open
	tokens   []lexeme

	fault   string // the first thing found wrong, after which nothing more is read
	faultAt int
}

func (l *pyLexer) fail(offset int, cause string) {
	if l.fault == "" {
		l.fault = cause
		l.faultAt = offset
	}
	l.pos = len(l.text)
}

// line returns the next logical line that has any tokens, valid until the next call, and its indentation.
// At the end of the text it returns none.
func (l *pyLexer) line() (tokens []lexeme, indent int) {
	l.tokens = l.tokens[:0]
	for len(l.tokens) == 0 && l.pos < len(l.text) {
		indent = l.readIndent()
		l.readTokens()
	}
	if last := len(l.brackets) - 1; last >= 0 {
		l.fail(l.brackets[last], fmt.Sprintf("%q is never closed", l.text[l.brackets[last]]))
	}
	if l.fault != "" {
		return nil, 0
	}
	return l.tokens, indent
}

func (l *pyLexer) readIndent() int {
	for width := 0; l.pos < len(l.text); l.pos++ {
		switch l.text[l.pos] {
		case ' ':
			width++
		case '\t':
			width += 8 - width%8
		case '\f':
			width = 0
		default:
			return width
		}
	}
	return 0
}

func (l *pyLexer) readTokens() {
	for l.pos < len(l.text) {
		switch b := l.text[l.pos]; b {
		case '\n', '\r':
			l.pos++
			if len(l.brackets) == 0 {
				return
			}
		case ' ', '\t', '\f':
			l.pos++
		case '#':
			l.skipComment()
		case '\\':
			if end := escapeEnd(l.text, l.pos); l.text[end-1] == '\n' || l.text[end-1] == '\r' {
				l.pos = end
			} else {
				l.fail(l.pos, "a backslash must end its line")
			}
		default:
			start := l.pos
			if size := wideSpace(l.text[start:]); size > 0 {
				l.fail(start, fmt.Sprintf("unexpected %+q", l.text[start:start+size]))
				return
			}
			kind := l.readToken(0)
			if kind == markToken {
				l.checkMark(start)
			}
			l.tokens = append(l.tokens, lexeme{kind, l.text[start:l.pos], start})
		}
	}
}

func (l *pyLexer) skipComment() {
	for l.pos < len(l.text) && l.text[l.pos] != '\n' && l.text[l.pos] != '\r' {
		l.pos++
	}
}

// readToken passes a word, a string with its prefix, or one byte of punctuation.
func (l *pyLexer) readToken(nesting int) tokenKind {
	start := l.pos
	l.pos = wordEnd(l.text, start)
	word := l.text[start:l.pos]
	if dollar := strings.IndexByte(word, '$'); dollar >= 0 {
		l.fail(start+dollar, "unexpected '$'")
		return wordToken
	}
	if l.pos < len(l.text) && (l.text[l.pos] == '"' || l.text[l.pos] == '\'') && len(word) <= 2 {
		if prefix := strings.ToLower(word); strings.Trim(prefix, "rbuft") == "" {
			l.skipString(prefix, nesting)
			return stringToken
		}
	}
	if word == "" {
		l.pos++
		return markToken
	}
	return wordToken
}

func (l *pyLexer) checkMark(at int) {
	switch b := l.text[at]; b {
	case '(', '[', '{':
		l.brackets = append(l.brackets, at)
	case ')', ']', '}':
		last := len(l.brackets) - 1
		if last < 0 || l.text[l.brackets[last]] != "([{"[strings.IndexByte(")]}", b)] {
			l.fail(at, fmt.Sprintf("unmatched %q", b))
			return
		}
		l.brackets = l.brackets[:last]
	default:
		if b < ' ' || b == '?' {
			l.fail(at, fmt.Sprintf("unexpected %q", b))
		}
	}
}

// skipString passes a string from its opening quote on.
func (l *pyLexer) skipString(prefix string, nesting int) {
	start := l.pos
	quote := l.text[start : start+1]
	if rest := l.text[start:]; len(rest) >= 3 && rest[1] == rest[0] && rest[2] == rest[0] {
		quote = rest[:3]
	}
	formatted := prefix != "" && strings.ContainsAny(prefix, "ft")
	for l.pos += len(quote); l.pos < len(l.text); {
		rest := l.text[l.pos:]
		switch b := rest[0]; {
		case !pySkimStops[b]:
			plain := 1
			for plain < len(rest) && !pySkimStops[rest[plain]] {
				plain++
			}
			l.pos += plain
		case b == quote[0] && strings.HasPrefix(rest, quote):
			l.pos += len(quote)
			return
		case b == '\\' && !strings.HasPrefix(rest, `\{`):
			l.pos = escapeEnd(l.text, l.pos)
			if strings.HasPrefix(rest, `\N{`) && !strings.Contains(prefix, "r") {
				l.pos++ // a character's name, not a field
			}
		case (b == '\n' || b == '\r') && len(quote) == 1:
			l.pos = len(l.text)
		case b == '{' && formatted && strings.HasPrefix(rest, "{{"):
			l.pos += 2
		case b == '{' && formatted:
			l.skipField(nesting + 1)
		default:
			l.pos++
		}
	}
	l.fail(start, "the string is never closed")
}

// skipField passes an f-string's {expression:format}, whose expression may hold any quotes.
func (l *pyLexer) skipField(nesting int) {
	if nesting > maxStringNesting {
		l.fail(l.pos, "f-strings nest too deep")
		return
	}
	depth := 0
	inFormat := false
	for l.pos++; l.pos < len(l.text); {
		switch b := l.text[l.pos]; {
		case b == '}' && depth == 0:
			l.pos++
			return
		case inFormat && b == '{':
			l.skipField(nesting + 1)
		case inFormat || b == ':' && depth == 0:
			inFormat = true
			l.pos++
		case b == '#':
			l.skipComment()
		default:
			depth += bracketStep(b)
			l.readToken(nesting)
		}
	}
}

// bracketStep is how a byte changes the depth of brackets.
func bracketStep(b byte) int {
	switch b {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}
