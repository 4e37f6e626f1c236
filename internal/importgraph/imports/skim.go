package imports

import (
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
)

// skimStops are the bytes that a skim looks at.
var skimStops = [256]bool{
	'(': true, '[': true, '{': true, ')': true, ']': true, '}': true,
	'"': true, '\'': true, '`': true, '/': true, '\\': true, '=': true, 0: true,
}

// skimmer passes over a script, looking only at brackets, quotes, slashes and equals signs.
type skimmer struct {
	jsLexer
	// closers holds what ends each open bracket; a backtick stands for the brace of a template's "${".
	closers []byte
	// hasJSX is set if there may be text between tags, in which quotes need not close.
	hasJSX bool
	// commentEnd is where the last comment ended, and beforeComment the code that came before it.
	commentEnd    int
	beforeComment string
}

// looksWhole reports whether a script lacks the usual marks of a broken one: brackets that do not match, a
// string or comment that does not end, half an assignment, a merge conflict. It can err either way, so it
// only decides whether a parser is asked.
func looksWhole(text string, syntax jsparse.Syntax) bool {
	s := skimmer{jsLexer: jsLexer{text: text}}
	s.hasJSX = syntax != jsparse.TS && (strings.Contains(text, "</") || strings.Contains(text, "/>"))
	for at := 0; at < len(text); at++ {
		if !skimStops[text[at]] {
			continue
		}
		s.pos = at + 1
		if !s.pass(at) {
			return false
		}
		at = s.pos - 1
	}
	return len(s.closers) == 0
}

// pass moves past what starts at an offset, and reports whether that is in order.
func (s *skimmer) pass(at int) bool {
	switch b := s.text[at]; b {
	case '(':
		s.closers = append(s.closers, ')')
	case '[', '{':
		s.closers = append(s.closers, b+2) // as ASCII has them
	case ')', ']', '}':
		last := len(s.closers) - 1
		if last < 0 {
			return false
		}
		closer := s.closers[last]
		s.closers = s.closers[:last]
		if closer == '`' && b == '}' {
			return s.passTemplate()
		}
		return closer == b
	case '"', '\'':
		end := closingQuote(s.text, at)
		s.pos = max(s.pos, end+1)
		return end >= 0 || s.hasJSX
	case '`':
		return s.passTemplate()
	case '/':
		return s.passSlash(at)
	case '=':
		return s.hasOperands(at)
	default:
		return false
	}
	return len(s.closers) <= maxNesting
}

func (s *skimmer) passTemplate() bool {
	s.templates = s.templates[:0]
	if s.skipTemplate() {
		return true
	}
	s.closers = append(s.closers, '`')
	return len(s.templates) > 0
}

func (s *skimmer) passSlash(at int) bool {
	code := s.codeBefore(at)
	switch rest := s.text[s.pos:]; {
	case strings.HasPrefix(rest, "/"):
		s.pos = lineEnd(s.text, s.pos)
	case strings.HasPrefix(rest, "*"):
		s.pos = blockCommentEnd(s.text, at)
		if s.pos < 0 {
			return false
		}
	default:
		s.previous = lastToken(code)
		if s.regexpMayStart() {
			s.skipRegexp()
		}
		return true
	}
	s.commentEnd = s.pos
	s.beforeComment = code
	return true
}

// codeBefore is the text up to an offset, without the blanks and comments at its end.
func (s *skimmer) codeBefore(at int) string {
	for at > s.commentEnd && s.text[at-1] <= ' ' {
		at--
	}
	if at == s.commentEnd {
		return s.beforeComment
	}
	return s.text[:at]
}

// lastToken tells as much of the token that code ends with as is needed to know what a slash after it means.
func lastToken(code string) lexeme {
	start := len(code)
	for start > 0 && isWordByte(code[start-1]) {
		start--
	}
	switch {
	case code == "":
		return lexeme{kind: endToken}
	case start < len(code) && !strings.HasSuffix(code[:start], "."):
		return lexeme{kind: wordToken, text: code[start:]}
	case start < len(code), strings.Contains("\"'`", code[start-1:]), strings.HasSuffix(code, "++"), strings.HasSuffix(code, "--"):
		return lexeme{kind: otherToken}
	}
	return lexeme{kind: markToken, text: code[start-1:]}
}

// hasOperands reports whether something stands on both sides of an equals sign.
func (s *skimmer) hasOperands(at int) bool {
	rest := s.text[s.pos:]
	if strings.HasPrefix(rest, ">") {
		return true
	}
	if strings.HasPrefix(rest, "===") {
		return false
	}
	switch lastToken(s.codeBefore(at)).text {
	case "const", "let", "var", "(", "[", "{", ";", ",":
		return false
	}
	for rest != "" && rest[0] <= ' ' {
		rest = rest[1:]
	}
	return rest != "" && strings.IndexByte(";,)]}", rest[0]) < 0
}
