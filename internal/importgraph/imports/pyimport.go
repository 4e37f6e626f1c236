package imports

import (
	"slices"
	"strings"
)

// readStatements reads the imports among a line's simple statements.
func (s *pyScanner) readStatements(tokens []lexeme, kind Kind) {
	isImport := func(t lexeme) bool { return t.is("import") }
	if len(tokens) == 0 || !tokens[0].is("from") && !slices.ContainsFunc(tokens, isImport) {
		return
	}
	for _, statement := range splitAt(tokens, ";") {
		if len(statement) == 0 || !statement[0].is("from") && !slices.ContainsFunc(statement, isImport) {
			continue
		}
		start := statement[0].offset
		at := Import{Kind: kind}
		at.Line, at.Column = s.lines.at(start)
		if statement[0].is("lazy") {
			statement = statement[1:]
			at.Kind = within(kind, Lazy)
		}
		split := slices.IndexFunc(statement, isImport)
		ok := split == 0 && s.readImport(statement[1:], at) ||
			split > 0 && statement[0].is("from") && s.readFrom(statement[1:split], statement[split+1:], at)
		if !ok {
			s.fail(start, "malformed import statement")
		}
	}
}

// readImport reads what follows "import" in: import a.b as c, d
func (s *pyScanner) readImport(tokens []lexeme, at Import) bool {
	for _, entry := range splitAt(tokens, ",") {
		at.Spec = dottedName(withoutAlias(entry))
		if at.Spec == "" {
			return false
		}
		s.imports = append(s.imports, at)
	}
	return true
}

// readFrom reads the two halves of: from ..a.b import (c as d, e)
func (s *pyScanner) readFrom(module, names []lexeme, at Import) bool {
	dots := 0
	for dots < len(module) && module[dots].is(".") {
		dots++
	}
	name := dottedName(module[dots:])
	if name == "" && (dots == 0 || dots < len(module)) {
		return false
	}
	at.Spec = strings.Repeat(".", dots) + name
	if len(names) == 1 && names[0].is("*") {
		s.imports = append(s.imports, at)
		return true
	}
	if inner := unwrap(names); len(inner) < len(names) {
		names = inner
		if len(names) > 0 && names[len(names)-1].is(",") {
			names = names[:len(names)-1]
		}
	}
	for _, entry := range splitAt(names, ",") {
		if len(entry) == 3 && entry[0].is("TYPE_CHECKING") {
			s.guard = entry[2].text
		}
		entry = withoutAlias(entry)
		if len(entry) != 1 || entry[0].kind != wordToken {
			return false
		}
		at.Name = entry[0].text
		s.imports = append(s.imports, at)
	}
	return true
}

func withoutAlias(tokens []lexeme) []lexeme {
	if n := len(tokens); n > 2 && tokens[n-2].is("as") && tokens[n-1].kind == wordToken {
		return tokens[:n-2]
	}
	return tokens
}

// dottedName spells out a.b.c, or returns "" if the tokens are anything else.
func dottedName(tokens []lexeme) string {
	if len(tokens)%2 == 0 {
		return ""
	}
	var name strings.Builder
	for i, t := range tokens {
		if i%2 == 0 && t.kind != wordToken || i%2 == 1 && !t.is(".") {
			return ""
		}
		name.WriteString(t.text)
	}
	return name.String()
}
