// Package imports reads the import statements of JavaScript, TypeScript, Vue, Svelte, Python and Go source.
//
// A result depends only on a file's text and its Language, never on its path or on a project's settings,
// so it can be cached by blob id. [Scan] is exact. [Sketch] is much quicker, and may find
// too many.
package imports

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
	"github.com/gatepost/gatepost/internal/project"
)

// Language selects a scanner. The values are stored in caches.
type Language uint8

// The languages that can be scanned.
const (
	None Language = iota
	JavaScript
	TypeScript
	TSX
	Declaration // a TypeScript .d.ts file
	Vue
	Svelte
	Python
	Go
	Stub // a Python .pyi file
)

// LanguageOf tells a file's language by its name.
func LanguageOf(file string) Language {
	switch project.LanguageOf(file) {
	case project.JavaScript:
		return JavaScript
	case project.TypeScript:
		if project.IsDeclaration(file) {
			return Declaration
		}
		if strings.EqualFold(path.Ext(file), ".tsx") {
			return TSX
		}
		return TypeScript
	case project.Vue:
		return Vue
	case project.Svelte:
		return Svelte
	case project.Python:
		if project.IsDeclaration(file) {
			return Stub
		}
		return Python
	case project.Go:
		return Go
	}
	return None
}

// Family is the one language that stands for all that can import each other: JavaScript, Python or Go.
func (l Language) Family() Language {
	switch l {
	case None, Go:
		return l
	case Python, Stub:
		return Python
	}
	return JavaScript
}

// IsComponent reports whether the language has its scripts inside markup.
func (l Language) IsComponent() bool { return l == Vue || l == Svelte }

// Kind says when an import takes effect. The values are stored in caches.
type Kind uint8

// The kinds of import.
const (
	// Load happens while the importing file is being loaded.
	Load Kind = iota
	// Test is made by a Go package's own tests, and exists only while that package is tested.
	Test
	// Unused binds no value that is used. TypeScript erases it unless told to keep imports verbatim.
	Unused
	// Type is seen only by a type checker.
	Type
	// Lazy happens later, if at all: a dynamic import, or one inside a function.
	Lazy
	// Reexport is TypeScript's "export { a } from", which is erased if all its names turn out to be types.
	Reexport
	// Metadata is Unused but for the types of decorated declarations. Under emitDecoratorMetadata it stays if
	// one of those turns out to be a class.
	Metadata
	// Reference is the kind of all of a File's References.
	Reference
)

func (k Kind) String() string {
	return [...]string{
		Load: "load", Test: "test", Unused: "unused", Type: "type", Lazy: "lazy",
		Reexport: "reexport", Metadata: "metadata", Reference: "reference",
	}[k]
}

// Import is one reference to another module.
type Import struct {
	// Spec names the module as the source does: "./cart", "..models", "example.com/shop/cart".
	Spec string
	// Name is NAME in Python's "from Spec import NAME", which may be a module too. For a Reexport or
	// Metadata it is the names in question, as the module knows them, with spaces between.
	Name string
	// Line and Column, counted from 1 and in characters, are where the statement or call starts.
	Line, Column int
	Kind         Kind
	// Require marks a CommonJS import, which selects other entries of a package's exports.
	Require bool
	// AMD marks a dependency of an AMD module, whose name may start at any folder above the file.
	AMD bool
}

// File is what was read from one source file.
type File struct {
	// Imports are in source order. If Problem is set they are those that could still be made out.
	Imports []Import
	// References name other modules that a type checker may read for the file, and that can close no cycle:
	// what a script names in directives and comments, and the imports of a Go package's external tests.
	References []Import
	// Exports are read from TypeScript only.
	Exports []Export
	// Problem says where and why the file does not parse. It is empty for a file that does.
	Problem string
	// Accuracy is Exact unless the file was only sketched.
	Accuracy Accuracy
}

// Source is a file to scan.
type Source struct {
	Language Language
	Text     string
}

// Scan reads the imports of each source. JavaScript and its relatives are much cheaper in batches, and
// the syntax trees of a batch are held in memory together.
//
// Without a parser, every module that a script names is still found, but not its errors of syntax, and an
// import that the compiler would erase may have the kind Load.
func Scan(sources []Source, parse jsparse.Parser) []File {
	files := make([]File, len(sources))
	var scripts []*script
	for i, source := range sources {
		switch source.Language {
		case None:
		case Python, Stub:
			files[i] = scanPython(source.Text)
		case Go:
			files[i] = scanGo(source.Text)
		default:
			scripts = append(scripts, newScript(source, &files[i]))
		}
	}
	scanScripts(scripts, parse)
	return files
}

func problemAt(line int, cause string) string {
	return fmt.Sprintf("line %d: %s", line, cause)
}

// cursor turns rising byte offsets into lines and columns in one pass over the text.
type cursor struct {
	text                   string
	offset, lines, columns int
}

func (c *cursor) at(offset int) (line, column int) {
	if offset < c.offset {
		*c = cursor{text: c.text}
	}
	passed := c.text[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.lines += strings.Count(passed, "\n")
		c.columns = 0
		passed = passed[last+1:]
	}
	c.offset = offset
	c.columns += utf8.RuneCountInString(passed)
	return c.lines + 1, c.columns + 1
}

// isWordByte reports whether b can be part of a name or number. Bytes outside ASCII all count.
func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b == '$' || b >= 0x80
}

func wordEnd(text string, i int) int {
	for i < len(text) && isWordByte(text[i]) && (text[i] < utf8.RuneSelf || wideSpace(text[i:]) == 0) {
		i++
	}
	return i
}

// wideSpace is the length of the no-break space, or other blank outside ASCII, that text starts with.
func wideSpace(text string) int {
	if r, size := utf8.DecodeRuneInString(text); size > 1 && (unicode.IsSpace(r) || r == '\ufeff') {
		return size
	}
	return 0
}

// indexFrom is the offset of the first sub at or after i, or the length of text.
func indexFrom(text string, i int, sub string) int {
	if n := strings.Index(text[i:], sub); n >= 0 {
		return i + n
	}
	return len(text)
}
