package code

import (
	"slices"
	"strings"
)

// Scope is a function, a method, a class or a test. The nil Scope is the top level of a file.
type Scope struct {
	// Name includes those of the scopes around it.
	Name string
	// First and Last are its lines.
	First, Last int
}

// Bounds on what is read of a line, and kept of a name.
const (
	maxHeader = 400
	maxName   = 200
)

// block is a line and those below it that are indented further.
type block struct {
	indent, line int
	header       string
	outer, scope *Scope
}

// Scopes returns the innermost scope of each line. It goes by indentation. Loops, branches and
// callbacks belong to the function that they are in.
func Scopes(lines []string) []*Scope {
	scopes := make([]*Scope, len(lines))
	open := []block{{indent: -1}}
	top := func() *block { return &open[len(open)-1] }
	for i, line := range lines {
		statement := strings.TrimLeft(line, " \t")
		indent := len(line) - len(statement)
		statement = withoutComment(statement[:min(len(statement), maxHeader)])
		if statement == "" {
			scopes[i] = top().scope
			continue
		}
		for top().indent > indent {
			open = open[:len(open)-1]
		}
		continuesHeader := top().indent == indent && (statement == "{" || strings.ContainsAny(statement[:1], ")]}>"))
		if !continuesHeader {
			if top().indent == indent {
				open = open[:len(open)-1]
			}
			open = append(open, block{indent, i + 1, statement, top().scope, top().scope})
		}
		b := top()
		if b.scope == b.outer && statement[0] != '}' {
			header := b.header
			if continuesHeader {
				header += statement
			}
			b.declare(header, scopes[:i])
		}
		scopes[i] = b.scope
		for _, around := range open[max(len(open)-maxDepth, 0):] {
			if around.scope != nil {
				around.scope.Last = i + 1
			}
		}
	}
	return scopes
}

// maxDepth bounds the blocks that one line extends.
const maxDepth = 64

// declare makes the block a scope if its header names one. above holds the scopes of the lines so far.
func (b *block) declare(header string, above []*Scope) {
	name := declaredName(header, b.outer == nil)
	if name == "" {
		return
	}
	if b.outer != nil {
		name = b.outer.Name + "." + name
	}
	b.scope = &Scope{Name: name[max(len(name)-maxName, 0):], First: b.line}
	for i := b.line - 1; i < len(above); i++ {
		above[i] = b.scope
	}
}

func withoutComment(statement string) string {
	for _, opener := range []string{"//", "/*", "* ", "*/", "#"} {
		if strings.HasPrefix(statement, opener) {
			return ""
		}
	}
	statement, _, _ = strings.Cut(statement, " //")
	statement, _, _ = strings.Cut(statement, " # ")
	return strings.TrimSpace(statement)
}

// IsControl reports whether a line opens with a keyword of control flow, as lines do that look the
// same in every function.
func IsControl(line string) bool {
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		return isControlWord(word)
	}
	return false
}

func isControlWord(word string) bool {
	switch word {
	case "if", "else", "elif", "elsif", "unless", "for", "foreach", "while", "until", "do", "loop", "switch", "select",
		"match", "case", "when", "try", "catch", "except", "rescue", "finally", "with", "using", "synchronized",
		"return", "throw", "raise", "yield", "await", "go", "defer", "break", "continue":
		return true
	}
	return false
}

func isDeclaringWord(word string) bool {
	switch word {
	case "function", "func", "def", "fn", "fun", "sub", "class", "interface", "impl":
		return true
	}
	return false
}

func isModifier(word string) bool {
	switch word {
	case "export", "default", "async", "const", "let", "var", "pub", "public", "private", "protected", "static":
		return true
	}
	return false
}

func isSeparator(r rune) bool { return !isWordRune(r) }

// declaredName returns the name that a line gives to the block below it, if it gives one.
func declaredName(header string, atTopLevel bool) string {
	lead, parameters, hasParameters := strings.Cut(header, "(")
	opensBlock := strings.HasSuffix(header, "{") && (hasParameters || strings.Contains(header, "=>"))
	lead, _, _ = strings.Cut(lead, "=")
	lead, _, _ = strings.Cut(lead, "{")
	var names []string
	declares := false
	for word := range strings.FieldsFuncSeq(lead, isSeparator) {
		switch {
		case len(names) > 0 || declares && !isModifier(word):
			names = append(names, word)
		case isControlWord(word):
			return ""
		case isDeclaringWord(word):
			declares = true
		case !opensBlock && !isModifier(word):
			return ""
		case !isModifier(word):
			names = append(names, word)
		}
	}
	if !declares && !opensBlock {
		return ""
	}
	if len(names) == 0 && strings.HasPrefix(header, "func (") {
		method, _, _ := strings.Cut(parameters, "(")
		names = strings.FieldsFunc(method, isSeparator)
	}
	takesCallback := !declares && strings.Count(header, "(") > strings.Count(header, ")")
	if takesCallback {
		title := quotedStart(parameters)
		if title == "" && !atTopLevel {
			return ""
		}
		names = slices.Concat(names, strings.FieldsFunc(title, isSeparator))
	}
	return strings.Join(names, " ")
}

// quotedStart returns the string that a list of arguments starts with, such as a test's title.
func quotedStart(arguments string) string {
	if arguments == "" || !strings.ContainsAny(arguments[:1], "'\"`") {
		return ""
	}
	title, _, _ := strings.Cut(arguments[1:], arguments[:1])
	return title
}
