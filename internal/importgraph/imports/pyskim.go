package imports

import "strings"

// pySkimStops are the bytes that a skim of Python looks at.
var pySkimStops = [256]bool{
	'(': true, '[': true, '{': true, ')': true, ']': true, '}': true,
	'"': true, '\'': true, '#': true, '\\': true, '\n': true, '\r': true,
}

// sketchPython is scanPython that splits into tokens only the lines that bear on imports. Of the others it
// checks just the strings, brackets and indentation.
func sketchPython(text string) File {
	s := newPyScanner(text)
	for s.pos < len(s.text) {
		if !s.skimLine() {
			s.scanLine()
		}
	}
	file := s.finish()
	if file.Problem != "" {
		return File{Accuracy: Unknown}
	}
	return file
}

// skimLine passes a line that is blank, or has no import and no guard for one. It leaves any other unread.
func (s *pyScanner) skimLine() bool {
	lineStart := s.pos
	indent := s.readIndent()
	start := s.pos
	code := strings.TrimRight(s.text[start:s.skipLine()], " \t\f")
	if s.fault != "" || code == "" && len(s.brackets) == 0 {
		return true
	}
	first := lexeme{wordToken, code[:wordEnd(code, 0)], start}
	if len(s.brackets) > 0 || !s.isPlainLine(first.text, code) {
		s.pos = lineStart
		s.brackets = s.brackets[:0]
		return false
	}
	s.tokens = append(s.tokens[:0], first)
	if strings.HasSuffix(code, ":") {
		s.tokens = append(s.tokens, lexeme{markToken, ":", start + len(code) - 1})
	}
	s.enter(indent, start)
	s.readLine(s.tokens)
	return true
}

// isPlainLine reports whether a logical line means no more to the scanner than its first word and last colon do.
func (s *pyScanner) isPlainLine(first, code string) bool {
	last := code[len(code)-1]
	if code[0] == '\\' || strings.IndexByte("=+-/%&|^<>\n\r", last) >= 0 {
		return false
	}
	for range importKeyword.in(code) {
		return false
	}
	switch first {
	case "if", "elif":
		for _, guard := range []string{"TYPE_CHECKING", "MYPY", "False", "__name__", s.guard} {
			if strings.Contains(code, guard) {
				return false
			}
		}
		return last == ':'
	case "def", "class", "else", "for", "while", "with", "try", "except", "finally":
		return last == ':'
	case "from", "async", "case":
		return false
	}
	return last != ':'
}

// skipLine passes the rest of a logical line, and returns where its code ends.
func (l *pyLexer) skipLine() int {
	text := l.text
	for at := l.pos; at < len(text); at++ {
		b := text[at]
		if !pySkimStops[b] {
			continue
		}
		l.pos = at + 1
		switch b {
		case '\n', '\r':
			if len(l.brackets) == 0 {
				return at
			}
		case '#':
			l.skipComment()
			if len(l.brackets) == 0 {
				return at
			}
		case '\\':
			l.pos = escapeEnd(text, at)
		case '"', '\'':
			// The string may have a prefix, which is the word before it.
			for l.pos = at; l.pos > 0 && isWordByte(text[l.pos-1]); {
				l.pos--
			}
			for l.pos <= at {
				l.readToken(0)
			}
		default:
			l.checkMark(at)
		}
		at = l.pos - 1
	}
	l.pos = len(text)
	return l.pos
}
