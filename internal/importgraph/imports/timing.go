package imports

// timing is when a require call runs.
type timing uint8

const (
	later       timing = iota // in a function
	whileLoaded               // outside every function
	inFactory                 // in the function given to AMD's define, which runs as the module is loaded
)

// bracket is an open bracket, with what it means for the code inside.
type bracket struct {
	timing timing
	// isCondition is set for the parentheses after if, for and their kin, and isDefine for those after define.
	isCondition, isDefine bool
	// inArrow is set in the body of an arrow function.
	inArrow bool
}

func (b *bracket) current() timing {
	if b.inArrow {
		return later
	}
	return b.timing
}

// requireTimings tells from the tokens alone when each require runs, by its offset. It serves where the
// parser cannot: in an AMD module, and in a script too large to parse.
func requireTimings(text string) map[int]timing {
	timings := map[int]timing{}
	l := jsLexer{text: text}
	open := []bracket{{timing: whileLoaded}}
	var before, beforeThat lexeme
	var closed bracket
	for t := l.next(); t.kind != endToken; t = l.next() {
		inner := &open[len(open)-1]
		switch {
		case l.depth < len(open)-1:
			closed = *inner
			open = open[:len(open)-1]
		case l.depth >= len(open):
			next := bracket{timing: inner.current(), isCondition: takesCondition(before)}
			if t.is("(") && before.is("define") && !beforeThat.is(".") {
				next = bracket{timing: inFactory, isDefine: true}
			} else if t.is("{") && !inner.isDefine && opensFunction(before, closed) {
				next.timing = later
			}
			open = append(open, next)
		case t.is("require") && inner.current() != later:
			timings[t.offset] = inner.current()
		case t.is(">") && before.is("="):
			inner.inArrow = !inner.isDefine
		case t.is(","), t.is(";"), t.is("const"), t.is("let"), t.is("var"):
			inner.inArrow = false
		}
		beforeThat, before = before, t
	}
	return timings
}

func takesCondition(t lexeme) bool {
	return t.is("if") || t.is("for") || t.is("while") || t.is("switch") || t.is("catch") || t.is("with")
}

// opensFunction reports whether a brace starts the body of a function or class, by the token before it and
// the bracket that was closed last.
func opensFunction(before lexeme, closed bracket) bool {
	switch before.text {
	case ")":
		return !closed.isCondition
	case "try", "catch", "finally", "else", "do", "return", "default":
		return false
	case ">", "]": // a return type ends so
		return true
	}
	return before.kind == wordToken
}
