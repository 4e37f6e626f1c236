package imports

import (
	"slices"
	"strings"
)

// maxPythonScan is the size beyond which a file is skimmed, since the tokens of a line of data would fill the memory.
const maxPythonScan = 1 << 20

// pyScanner follows Python's block structure and import statements. It does not parse expressions.
type pyScanner struct {
	pyLexer
	lines   cursor
	blocks  []pyBlock
	imports []Import
	// opening is the block that the last line began, if its body has yet to come.
	opening *pyBlock
	// guard is the name that TYPE_CHECKING was last imported as.
	guard string
}

type pyBlock struct {
	indent int
	kind   Kind // of the imports in it
	// otherwise is the kind of an elif or else that would follow the block's latest statement.
	otherwise Kind
	header    int // offset of the statement that opened it
}

func newPyScanner(text string) *pyScanner {
	return &pyScanner{pyLexer: pyLexer{text: text}, lines: cursor{text: text}, blocks: []pyBlock{{}}, guard: "TYPE_CHECKING"}
}

func scanPython(text string) File {
	s := newPyScanner(text)
	isHuge := len(text) > maxPythonScan
	for s.pos < len(s.text) {
		if !isHuge || !s.skimLine() {
			s.scanLine()
		}
	}
	return s.finish()
}

func (s *pyScanner) scanLine() {
	tokens, indent := s.line()
	if len(tokens) > 0 {
		s.enter(indent, tokens[0].offset)
		s.checkNeighbours(tokens)
		s.readLine(tokens)
	}
}

func (s *pyScanner) finish() File {
	if s.opening != nil {
		s.fail(s.opening.header, "expected an indented block")
	}
	file := File{Imports: s.imports}
	if s.fault != "" {
		line, _ := s.lines.at(s.faultAt)
		file.Problem = problemAt(line, s.fault)
	}
	return file
}

func (s *pyScanner) block() *pyBlock { return &s.blocks[len(s.blocks)-1] }

// enter opens or closes blocks until the innermost has the given indentation.
func (s *pyScanner) enter(indent, offset int) {
	opening := s.opening
	s.opening = nil
	deeper := indent > s.block().indent
	switch {
	case deeper && opening != nil:
		opening.indent = indent
		s.blocks = append(s.blocks, *opening)
	case deeper:
		s.fail(offset, "unexpected indent")
	case opening != nil:
		s.fail(opening.header, "expected an indented block")
	default:
		for indent < s.block().indent {
			s.blocks = s.blocks[:len(s.blocks)-1]
		}
		if indent != s.block().indent {
			s.fail(offset, "the indentation matches no outer block")
		}
	}
}

func (s *pyScanner) readLine(tokens []lexeme) {
	block := s.block()
	kind := block.kind
	otherwise := block.otherwise
	block.otherwise = Load
	first := tokens[0]
	if first.is("async") && len(tokens) > 1 {
		first = tokens[1]
	}
	switch first.text {
	case "def":
		kind = within(kind, Lazy)
	case "else", "elif":
		kind = within(kind, otherwise)
		block.otherwise = otherwise
	case "if", "class", "for", "while", "with", "try", "except", "finally":
	default:
		// match and case are keywords only where a colon follows.
		isCase := first.is("case") && len(s.blocks) > 1 && headerEnd(tokens) > 1
		if !isCase && (!first.is("match") || !tokens[len(tokens)-1].is(":")) {
			s.readStatements(tokens, kind)
			return
		}
	}
	colon := headerEnd(tokens)
	if colon < 0 {
		s.fail(first.offset, "expected ':'")
		return
	}
	if first.is("if") || first.is("elif") {
		then, rest := s.branchKinds(tokens[1:colon])
		kind = within(kind, then)
		block.otherwise = within(block.otherwise, rest)
	}
	if colon == len(tokens)-1 {
		s.opening = &pyBlock{kind: kind, header: first.offset}
	}
	s.readStatements(tokens[colon+1:], kind)
}

// within is the kind of an import in a block of the inner kind that lies in one of the outer kind.
func within(outer, inner Kind) Kind {
	if outer == Type || inner == Load {
		return outer
	}
	return inner
}

// headerEnd finds the colon that ends a compound statement's header, or returns -1.
func headerEnd(tokens []lexeme) int {
	depth, lambdas := 0, 0
	for i, t := range tokens {
		switch {
		case t.kind == markToken && !t.is(":"):
			depth += bracketStep(t.text[0])
		case depth > 0:
		case t.is("lambda"):
			lambdas++
		case !t.is(":"), i+1 < len(tokens) && tokens[i+1].is("=") && tokens[i+1].offset == t.offset+1:
		case lambdas > 0:
			lambdas--
		default:
			return i
		}
	}
	return -1
}

// branchKinds tells from an if's condition the kind of the imports in its body, and in the branches after.
func (s *pyScanner) branchKinds(condition []lexeme) (then, otherwise Kind) {
	condition = unwrap(condition)
	if terms := splitAt(condition, "or"); len(terms) > 1 {
		for _, term := range terms {
			term = unwrap(term)
			if len(term) > 0 && term[0].is("not") {
				otherwise = within(otherwise, s.guardKind(term[1:]))
			}
		}
		return Load, otherwise
	}
	terms := splitAt(condition, "and")
	if len(terms) == 1 && len(condition) > 0 && condition[0].is("not") {
		return Load, s.guardKind(condition[1:])
	}
	for _, term := range terms {
		then = within(then, s.guardKind(term))
	}
	return then, Load
}

// guardKind is Load unless the expression is known to be false while a module is being imported.
func (s *pyScanner) guardKind(expression []lexeme) Kind {
	expression = unwrap(expression)
	if len(expression) == 3 && expression[1].is(".") && expression[2].is("TYPE_CHECKING") {
		return Type
	}
	if len(expression) > 4 {
		return Load
	}
	var text strings.Builder
	for _, t := range expression {
		text.WriteString(strings.ReplaceAll(t.text, "'", `"`))
	}
	switch text.String() {
	case "TYPE_CHECKING", "MYPY", "False", s.guard:
		return Type
	case `__name__=="__main__"`, `"__main__"==__name__`:
		return Lazy
	}
	return Load
}

// unwrap takes off a pair of parentheses that encloses all the tokens.
func unwrap(tokens []lexeme) []lexeme {
	if len(tokens) < 2 || !tokens[0].is("(") {
		return tokens
	}
	depth := 0
	end := slices.IndexFunc(tokens, func(t lexeme) bool {
		depth += bracketStep(t.text[0])
		return depth == 0
	})
	if end != len(tokens)-1 {
		return tokens
	}
	return tokens[1:end]
}

// splitAt cuts the tokens at each separator that stands outside brackets.
func splitAt(tokens []lexeme, separator string) [][]lexeme {
	var parts [][]lexeme
	depth, start := 0, 0
	for i, t := range tokens {
		depth += bracketStep(t.text[0])
		if depth == 0 && t.is(separator) {
			parts = append(parts, tokens[start:i])
			start = i + 1
		}
	}
	return append(parts, tokens[start:])
}
