package imports

import (
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
)

// mayDefineModule reports whether the text may call AMD's define.
func mayDefineModule(text string) bool {
	for at := range defineKeyword.in(text) {
		l := jsLexer{text: text[:min(at+lookahead, len(text))], pos: at + len(defineKeyword.word)}
		if l.next().is("(") {
			return true
		}
	}
	return false
}

// readDependencyList reads what follows the keyword in define(["a"], …), define("name", ["a"], …) and
// require(["a"], …). The last loads its modules later, as import() does.
func readDependencyList(l jsLexer, keyword lexeme) []mention {
	l.templates = nil
	if !l.next().is("(") {
		return nil
	}
	form := jsparse.Dynamic
	t := l.next()
	if keyword.is("define") {
		form = jsparse.Statement
		if t.kind == stringToken && l.next().is(",") {
			t = l.next()
		}
	}
	if !t.is("[") {
		return nil
	}
	var list []mention
	for t = l.next(); t.kind == stringToken || t.is(","); t = l.next() {
		// In "text!./page.html" the module is the plugin, and the rest is its to read.
		id, _, _ := strings.Cut(unescape(t.text), "!")
		isBuiltIn := id == "require" || id == "exports" || id == "module"
		isComputed := l.peek().is("+")
		if t.kind == stringToken && id != "" && !isBuiltIn && !isComputed {
			list = append(list, mention{spec: id, offset: t.offset, form: form, amd: true})
		}
	}
	return list
}
