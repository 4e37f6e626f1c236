package imports

import (
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
)

// mention is a place where the text names a module, whether or not the compiler keeps it.
type mention struct {
	spec     string
	offset   int
	form     jsparse.Form
	typeOnly bool    // "import type" or "export type"
	nested   bool    // it stands in brackets or after an arrow
	passesOn bool    // "export { … } from"
	allTypes bool    // every name in the braces has its own "type"
	names    []entry // the names that the statement binds, but for those marked "type"
	amd      bool    // it is a dependency of an AMD module

	// Only a sketch sets these.
	end       int  // the offset after the module's name
	forEffect bool // import "m"
}

func (m *mention) isRequire() bool { return m.form == jsparse.Require || m.form == jsparse.Equals }

// outline is what the lexer alone can tell of a script.
type outline struct {
	mentions  []mention
	listed    []mention // in AMD's lists of dependencies
	exports   []Export
	tokens    int
	isModule  bool // it has an import or export statement
	decorates bool // it has a decorator
	deepest   int  // how deep its brackets nest
	closed    bool // no bracket is left open
}

func readOutline(text string, withExports bool) (o outline) {
	l := jsLexer{text: text}
	var before, beforeThat lexeme
	for t := l.next(); t.kind != endToken; t = l.next() {
		isMember := before.is(".") && !beforeThat.is(".")
		o.tokens++
		if !isMember && (t.is("define") || t.is("require")) {
			o.listed = append(o.listed, readDependencyList(l, t)...)
		}
		if t.kind == wordToken && !isMember && (t.text == "import" || t.text == "export" || t.text == "require") {
			ahead := l
			ahead.templates = nil
			if t.text == "export" && l.depth == 0 {
				o.isModule = true
				if withExports {
					o.exports = append(o.exports, readExport(ahead)...)
				}
			}
			m, ok := readMention(&ahead, t)
			isCall := m.form == jsparse.Require || m.form == jsparse.Dynamic
			if ok && (isCall || !followsCommentMark(text, t.offset)) {
				m.nested = l.depth > 0 || before.is(">")
				o.mentions = append(o.mentions, m)
				o.isModule = o.isModule || m.form == jsparse.Statement
				if m.form == jsparse.Equals {
					l.pos = ahead.pos
				}
			}
		}
		if withExports && l.depth == 0 && before.kind == wordToken && beforeThat.is(",") && (t.is("=") || t.is(":")) {
			o.exports = append(o.exports, Export{Name: before.text}) // perhaps b in: export const a = 1, b = 2
		}
		o.decorates = o.decorates || t.is("@")
		beforeThat, before = before, t
	}
	o.deepest = l.deepest
	o.closed = l.depth == 0
	return o
}

// followsCommentMark reports whether a star or two slashes come just before an offset, on its line. No
// statement can stand there, and examples in comments nearly always do.
func followsCommentMark(text string, offset int) bool {
	before := strings.TrimRight(text[:offset], " \t")
	return strings.HasSuffix(before, "*") || strings.HasSuffix(before, "//")
}

func readMention(l *jsLexer, keyword lexeme) (mention, bool) {
	m := mention{offset: keyword.offset}
	t := l.next()
	switch {
	case keyword.is("require"):
		m.form = jsparse.Require
		return m, t.is("(") && m.readArgument(l)
	case keyword.is("import") && t.is("("):
		m.form = jsparse.Dynamic
		return m, m.readArgument(l)
	case keyword.is("import") && t.kind == stringToken:
		m.spec = unescape(t.text)
		return m, true
	}
	if t.is("type") && !namesDefault(*l) || t.is("typeof") { // the second is Flow's
		m.typeOnly = true
		t = l.next()
	}
	if keyword.is("export") && !t.is("{") && !t.is("*") {
		return m, false
	}
	m.passesOn = keyword.is("export") && t.is("{")
	return m, m.readClause(l, t)
}

// namesDefault reports whether the word "type" just read is the name of a default import.
func namesDefault(l jsLexer) bool {
	t := l.next()
	return t.is(",") || t.is("=") || t.is("from") && l.next().kind == stringToken
}

// readArgument reads a call's first argument if that is a plain string.
func (m *mention) readArgument(l *jsLexer) bool {
	argument := l.next()
	if argument.kind != stringToken {
		return false
	}
	m.spec = unescape(argument.text)
	after := l.next()
	return after.is(")") || after.is(",")
}

// readClause reads from the first token of the imported names to the module's name.
func (m *mention) readClause(l *jsLexer, t lexeme) bool {
	for range 8 { // the longest clause is: defer name , * as name from "m"
		switch {
		case t.is("{"):
			if !m.readBraces(l) || !l.next().is("from") {
				return false
			}
			t = l.next()
			m.spec = unescape(t.text)
			return t.kind == stringToken
		case t.is("="):
			m.form = jsparse.Equals
			return l.next().is("require") && l.next().is("(") && m.readArgument(l)
		case t.is("from"):
			t = l.next()
			if t.kind == stringToken {
				m.spec = unescape(t.text)
				return true
			}
			continue
		case t.is("as") || t.is("*") || t.is(",") || t.kind == stringToken:
		case t.kind == wordToken && !t.is("import"):
			m.names = append(m.names, entry{original: "default", name: t.text})
		default:
			return false
		}
		t = l.next()
	}
	return false
}

func (m *mention) readBraces(l *jsLexer) bool {
	entries, closed := readEntries(l)
	for _, e := range entries {
		if !e.isType {
			m.names = append(m.names, e)
		}
	}
	m.allTypes = len(entries) > 0 && len(m.names) == 0
	return closed
}

// entry is "original as name" between the braces of an import or export.
type entry struct {
	original, name string
	isType         bool
}

func readEntries(l *jsLexer) (entries []entry, closed bool) {
	var words []string
	for {
		t := l.next()
		if t.kind == wordToken || t.kind == stringToken {
			words = append(words, t.text)
			continue
		}
		// "type A" and "type A as B" are types; "type" and "type as B" name a value called type.
		if n := len(words); n > 0 {
			entries = append(entries, entry{words[0], words[n-1], n%2 == 0 && (words[0] == "type" || words[0] == "typeof")})
		}
		words = words[:0]
		if !t.is(",") {
			return entries, t.is("}")
		}
	}
}

func unescape(literal string) string {
	if strings.Contains(literal, `\`) {
		if text, err := strconv.Unquote(`"` + strings.NewReplacer(`\/`, "/", `\'`, "'").Replace(literal) + `"`); err == nil {
			return text
		}
	}
	return literal
}

// findRequires lists every require("m") in the text, those in comments and strings too.
func findRequires(text string) []mention {
	var calls []mention
	for i := range requireKeyword.in(text) {
		if i > 0 && (isWordByte(text[i-1]) || text[i-1] == '#') {
			continue
		}
		// The window keeps the search linear where every match opens a comment or a template.
		l := jsLexer{text: text[:min(i+lookahead, len(text))], pos: i}
		if m, ok := readMention(&l, l.next()); ok {
			calls = append(calls, m)
		}
	}
	return calls
}
