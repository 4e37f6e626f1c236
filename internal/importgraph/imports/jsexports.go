package imports

import "slices"

// Star is the name of an "export * from".
const Star = "*"

// Export is a name that a TypeScript file exports.
type Export struct {
	Name string
	// Type is set if the name is a type and no value.
	Type  bool
	Class bool
	// Spec is the module that the name is passed on from, if any, and Original its name there.
	Spec, Original string
}

// readExport reads what follows the keyword "export". Of default declarations it takes only a class.
func readExport(l jsLexer) []Export {
	t := l.next()
	for t.is("declare") || t.is("abstract") || t.is("async") {
		t = l.next()
	}
	isType := t.is("type") || t.is("interface")
	switch t.text {
	case "{", "*":
	case "class":
		return []Export{{Name: l.next().text, Class: true}}
	case "default":
		t = l.next()
		if !t.is("class") && !t.is("abstract") {
			return nil
		}
		return []Export{{Name: "default", Class: true}}
	case "type", "interface", "enum", "namespace", "module", "import":
		t = l.next()
	case "function":
		t = l.next()
		if t.is("*") {
			t = l.next()
		}
	case "const", "let", "var":
		t = l.next()
		if t.is("enum") {
			t = l.next()
		} else if t.kind == markToken {
			return readPattern(&l)
		}
	default:
		return nil
	}
	switch {
	case t.is("{"):
		return readExportList(&l, isType)
	case !t.is("*"):
		return []Export{{Name: t.text, Type: isType}}
	}
	t = l.next()
	if t.is("as") {
		return []Export{{Name: l.next().text, Type: isType}}
	}
	return []Export{{Name: Star, Type: isType, Spec: unescape(l.next().text)}}
}

// readPattern takes each word in a destructuring pattern, whose bracket was just read, for a value.
func readPattern(l *jsLexer) (exports []Export) {
	depth := l.depth
	for t := l.next(); t.kind != endToken && l.depth >= depth && !t.is("export"); t = l.next() {
		if t.kind == wordToken {
			exports = append(exports, Export{Name: t.text})
		}
	}
	return exports
}

func readExportList(l *jsLexer, isType bool) (exports []Export) {
	entries, _ := readEntries(l)
	spec := ""
	if l.next().is("from") {
		spec = unescape(l.next().text)
	}
	for _, e := range entries {
		if isType || e.isType || spec == "" {
			exports = append(exports, Export{Name: e.name, Type: isType || e.isType})
		} else {
			exports = append(exports, Export{Name: e.name, Spec: spec, Original: e.original})
		}
	}
	return exports
}

// withoutMergedTypes drops the types that share their name with a value.
func withoutMergedTypes(exports []Export) []Export {
	values := map[string]bool{}
	for _, e := range exports {
		values[e.Name] = values[e.Name] || !e.Type
	}
	return slices.DeleteFunc(exports, func(e Export) bool { return e.Type && e.Name != Star && values[e.Name] })
}
