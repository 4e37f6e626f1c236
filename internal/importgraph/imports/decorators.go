package imports

// decoratedTypes lists the names that emitDecoratorMetadata would turn into values: the types of each
// decorated property, parameter and method, and of a decorated class's constructor.
func decoratedTypes(text string) map[string]bool {
	names := map[string]bool{}
	l := jsLexer{text: text}
	var decorated, inDecoratedClass bool
	for t := l.next(); t.kind != endToken; t = l.next() {
		switch {
		case t.is("@"):
			decorated = true
			skipDecorator(&l)
		case t.is("export"), t.is("default"), t.is("abstract"):
		case t.is("class"):
			inDecoratedClass = decorated
			decorated = false
		case decorated, inDecoratedClass && t.is("constructor"):
			decorated = false
			readSignature(&l, names)
		}
	}
	return names
}

// peek returns the next token and leaves it to be read.
func (l *jsLexer) peek() lexeme {
	ahead := *l
	ahead.templates = nil
	return ahead.next()
}

func skipDecorator(l *jsLexer) {
	for l.next(); l.peek().is("."); l.next() {
		l.next()
	}
	if depth := l.depth; l.peek().is("(") {
		for t := l.next(); t.kind != endToken && l.depth > depth; {
			t = l.next()
		}
	}
}

// readSignature notes the types in a declaration whose first word was just read.
func readSignature(l *jsLexer, names map[string]bool) {
	for depth := l.depth; l.depth >= depth; {
		t := l.next()
		outermost := l.depth == depth
		switch {
		case t.kind == endToken, t.is("{") && l.depth == depth+1, outermost && (t.is(";") || t.is("=") || t.is(",")):
			return
		case t.is(":") && l.depth <= depth+1:
			// An array, a union or a function stands for a built-in class.
			if name := l.peek(); name.kind == wordToken {
				l.next()
				if after := l.peek(); !after.is("[") && !after.is("|") && !after.is("&") && !after.is(".") {
					names[name.text] = true
				}
			}
			if outermost {
				return
			}
		}
	}
}
