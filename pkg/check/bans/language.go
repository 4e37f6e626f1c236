package bans

import (
	"bytes"
	"path"
	"strings"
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
	// comment spans are blanked with their delimiters; strings keep theirs.
	comment bool
	// oneLine spans end with the line even if they are not closed, which contains the damage
	// when an apostrophe in markup is taken for a quote.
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

func languageOf(file string) *language {
	file = strings.ToLower(file)
	switch path.Ext(file) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		if !strings.HasSuffix(file, ".min.js") {
			return javaScript
		}
	case ".py", ".pyw":
		return python
	case ".rb", ".rake":
		return ruby
	case ".go":
		if strings.HasSuffix(file, "_test.go") {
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
			from, to = at, end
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

func (l *language) spanAt(rest []byte, previous byte) (span, bool) {
	if strings.IndexByte("/#\"'`\n", rest[0]) < 0 {
		return span{}, false
	}
	for _, s := range l.spans {
		if bytes.HasPrefix(rest, []byte(s.open)) {
			return s, true
		}
	}
	return regexLiteral, l.regexps && rest[0] == '/' && strings.IndexByte("(,=:[!&|?;", previous) >= 0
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
