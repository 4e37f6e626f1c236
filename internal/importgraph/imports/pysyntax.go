package imports

import "strings"

// checkNeighbours catches the marks of an unfinished edit, and text that is no Python: two tokens of a
// logical line that no rule of the grammar puts side by side.
func (s *pyScanner) checkNeighbours(tokens []lexeme) {
	for i, t := range tokens {
		var next lexeme
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		switch {
		case lacksOperand(t, next), i == 0 && t.is("="):
			s.fail(t.offset, "'"+t.text+"' lacks an operand")
		case (t.is("def") || t.is("class")) && next.kind != wordToken:
			s.fail(t.offset, "expected a name after '"+t.text+"'")
		case next.is(",") && (t.is(",") || t.kind == markToken && bracketStep(t.text[0]) > 0):
			s.fail(next.offset, "unexpected ','")
		case endsOperand(t) && startsOperand(next) && (t.kind != stringToken || next.kind != stringToken):
			s.fail(next.offset, "expected an operator or a comma")
		}
	}
}

func lacksOperand(t, next lexeme) bool {
	closes := next.kind == endToken || next.kind == markToken && strings.Contains(")]},:;", next.text)
	switch t.text {
	case "=":
		return closes || next.is("=") && next.offset > t.offset+1
	case "/": // it also ends the positional parameters
		return next.kind == endToken
	case "+", "-", "%", "&", "|", "^", "<", ">", "@", "~", "if", "elif", "while", "and", "or", "not", "is", "in", "as":
		return closes
	}
	return false
}

func isKeyword(word string) bool {
	switch word {
	case "and", "as", "assert", "async", "await", "class", "def", "del", "elif", "else", "except", "for", "from",
		"global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or", "raise", "return", "while", "with", "yield":
		return true
	}
	return false
}

func startsOperand(t lexeme) bool {
	return t.kind == stringToken || t.kind == wordToken && !isKeyword(t.text)
}

func endsOperand(t lexeme) bool {
	switch t.text {
	case ")", "]", "}":
		return true
	case "match", "case", "type", "lazy", "print", "exec": // each can start a statement, the last two in Python 2
		return false
	}
	// A number needs no space before a keyword, as in "1if x else 2".
	return startsOperand(t) && !isKeyword(strings.TrimLeft(t.text, "0123456789"))
}
