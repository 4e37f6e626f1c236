package imports

import (
	"strconv"
	"strings"
)

// form is the syntax in which a module is mentioned.
type form uint8

const (
	statementForm form = iota // import … from "m", import "m", export … from "m"
	equalsForm                // import m = require("m")
	requireForm               // require("m")
	dynamicForm               // import("m"), in an expression or in a type
)

// mention is a place where the text names a module, whether or not the compiler keeps it.
type mention struct {
	spec     string
	offset   int
	form     form
	typeOnly bool     // "import type" or "export type"
	allTypes bool     // every name in the braces has its own "type"
	names    []string // the names that the statement binds, but for those marked "type"
}

// findMentions lists the modules that a script names, and how deep its brackets nest.
func findMentions(text string) (mentions []mention, deepest int) {
	l := jsLexer{text: text}
	var before, beforeThat lexeme
	for t := l.next(); t.kind != endToken; t = l.next() {
		isMember := before.is(".") && !beforeThat.is(".")
		if t.kind == wordToken && !isMember && (t.text == "import" || t.text == "export" || t.text == "require") {
			ahead := l
			ahead.templates = nil
			if m, ok := readMention(&ahead, t); ok {
				mentions = append(mentions, m)
				if m.form == equalsForm {
					l.pos = ahead.pos
				}
			}
		}
		beforeThat, before = before, t
	}
	return mentions, l.deepest
}

func readMention(l *jsLexer, keyword lexeme) (mention, bool) {
	m := mention{offset: keyword.offset}
	t := l.next()
	switch {
	case keyword.is("require"):
		m.form = requireForm
		return m, t.is("(") && m.readArgument(l)
	case keyword.is("import") && t.is("("):
		m.form = dynamicForm
		return m, m.readArgument(l)
	case keyword.is("import") && t.kind == stringToken:
		m.spec = unescape(t.text)
		return m, true
	}
	if t.is("type") && !namesDefault(*l) {
		m.typeOnly = true
		t = l.next()
	}
	if keyword.is("export") && !t.is("{") && !t.is("*") {
		return m, false
	}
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
			m.form = equalsForm
			return l.next().is("require") && l.next().is("(") && m.readArgument(l)
		case t.is("from"):
			if t = l.next(); t.kind == stringToken {
				m.spec = unescape(t.text)
				return true
			}
			continue
		case t.is("as") || t.is("*") || t.is(",") || t.kind == stringToken:
		case t.kind == wordToken && !t.is("import"):
			m.names = append(m.names, t.text)
		default:
			return false
		}
		t = l.next()
	}
	return false
}

func (m *mention) readBraces(l *jsLexer) bool {
	var entry []string
	types := 0
	for {
		t := l.next()
		if t.kind == wordToken || t.kind == stringToken {
			entry = append(entry, t.text)
			continue
		}
		// "type A" and "type A as B" are types; "type" and "type as B" name a value called type.
		if n := len(entry); n > 0 && n%2 == 0 && entry[0] == "type" {
			types++
		} else if n > 0 {
			m.names = append(m.names, entry[n-1])
		}
		entry = entry[:0]
		if !t.is(",") {
			m.allTypes = types > 0 && len(m.names) == 0
			return t.is("}")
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
	const word = "require"
	var calls []mention
	for i := indexFrom(text, 0, word); i < len(text); i = indexFrom(text, i+len(word), word) {
		if i > 0 && (isWordByte(text[i-1]) || text[i-1] == '#') {
			continue
		}
		// The window keeps the search linear where every match opens a comment or a template.
		l := jsLexer{text: text[:min(i+1024, len(text))], pos: i}
		if keyword := l.next(); keyword.is(word) {
			if m, ok := readMention(&l, keyword); ok {
				calls = append(calls, m)
			}
		}
	}
	return calls
}
