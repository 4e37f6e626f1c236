package bans

import (
	"bytes"
	"strings"

	"github.com/gatepost/gatepost/internal/project"
)

// language is as much syntax as it takes to tell code from comments and strings.
type language struct {
	spans []span
	// regexps is whether a slash can open a regular expression.
	regexps bool
}

// span is a kind of comment or string.
type span struct {
	open, close string
	// comment is whether the delimiters are blanked too. A string keeps its quotes.
	comment bool
	// oneLine is whether the span ends with its line even if it is not closed. An apostrophe in
	// markup that is mistaken for a quote then hides one line at most.
	oneLine bool
	escapes bool
}

var (
	slashComment = span{open: "//", close: "\n", comment: true, oneLine: true}
	hashComment  = span{open: "#", close: "\n", comment: true, oneLine: true}
	blockComment = span{open: "/*", close: "*/", comment: true}
	doubleQuoted = span{open: `"`, close: `"`, oneLine: true, escapes: true}
	singleQuoted = span{open: "'", close: "'", oneLine: true, escapes: true}
	regexLiteral = span{open: "/", close: "/", oneLine: true, escapes: true}

	javaScript = &language{regexps: true, spans: []span{
		slashComment, blockComment, doubleQuoted, singleQuoted, {open: "`", close: "`", escapes: true},
	}}
	python = &language{spans: []span{
		hashComment, {open: `"""`, close: `"""`, escapes: true}, {open: "'''", close: "'''", escapes: true}, doubleQuoted, singleQuoted,
	}}
	ruby   = &language{spans: []span{hashComment, {open: "\n=begin", close: "\n=end", comment: true}, doubleQuoted, singleQuoted}}
	golang = &language{spans: []span{slashComment, blockComment, doubleQuoted, singleQuoted, {open: "`", close: "`"}}}
)

// languageOf returns the syntax of a file that the presets apply to, or nil. They leave out minified
// scripts, Python stubs, which never run, and Go files other than tests.
func languageOf(file string) *language {
	switch project.LanguageOf(file).Ecosystem() {
	case project.NPM:
		if !project.IsMinified(file) {
			return javaScript
		}
	case project.PyPI:
		if !project.IsDeclaration(file) {
			return python
		}
	case project.RubyGems:
		return ruby
	case project.GoModules:
		if project.IsGoTest(strings.ToLower(file)) {
			return golang
		}
	}
	return nil
}

// blank returns content with spaces in place of its comments and of the insides of its strings.
func (l *language) blank(content []byte) []byte {
	code := bytes.Clone(content)
	previous := byte('(') // the last byte of code that was not white space
	for at := 0; at < len(code); {
		s, ok := l.spanAt(code[at:], previous)
		if !ok {
			if code[at] > ' ' {
				previous = code[at]
			}
			at++
			continue
		}
		from := at + len(s.open)
		to, end := s.extent(code, from)
		if s.comment {
			from = at
			to = end
		} else {
			previous = '"'
		}
		for i := from; i < to; i++ {
			code[i] = ' '
		}
		at = end
	}
	return code
}

// spanAt returns the comment or string that opens at the start of rest, if one does.
func (l *language) spanAt(rest []byte, previous byte) (span, bool) {
	if strings.IndexByte("/#\"'`\n", rest[0]) < 0 {
		return span{}, false
	}
	for _, s := range l.spans {
		if bytes.HasPrefix(rest, []byte(s.open)) {
			return s, true
		}
	}
	// After an operand a slash divides. Only where an operand is due does it open a regular expression.
	operandIsDue := strings.IndexByte("(,=:[!&|?;", previous) >= 0
	return regexLiteral, l.regexps && rest[0] == '/' && operandIsDue
}

// extent returns where a span's inside stops and where the span ends.
func (s span) extent(code []byte, from int) (inside, end int) {
	for i := from; i < len(code); i++ {
		switch {
		case s.oneLine && code[i] == '\n':
			return i, i
		case s.escapes && code[i] == '\\':
			i++
		case code[i] == s.close[0] && bytes.HasPrefix(code[i:], []byte(s.close)):
			return i, i + len(s.close)
		}
	}
	return len(code), len(code)
}
