package lexer

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/project"
)

// Language is as much syntax as it takes to tell code from comments and strings.
type Language struct {
	// forms are tried in order, so a longer opener comes before one that it starts with.
	forms []form
	// heredoc is the operator that starts one, if the language has them.
	heredoc string
	markup  bool
}

// form is one way to write a comment or a string.
type form struct {
	kind        Kind
	open, close string
	// hole opens interpolated code, and ends in the bracket whose partner closes it.
	hole string
	// classes is whether close means nothing between square brackets, as in a regular expression.
	oneLine, escapes, nests, classes bool
	// refine, if set, says whether the form really opens at the scanner's place, and may adjust it.
	refine func(*scanner, *form) bool
}

var (
	slashComment  = form{kind: Comment, open: "//", oneLine: true}
	hashComment   = form{kind: Comment, open: "#", oneLine: true}
	dashComment   = form{kind: Comment, open: "--", oneLine: true}
	wordComment   = form{kind: Comment, open: "#", oneLine: true, refine: afterSpace}
	blockComment  = form{kind: Comment, open: "/*", close: "*/"}
	nestedComment = form{kind: Comment, open: "/*", close: "*/", nests: true}
	// In JSX text or a style sheet, the slashes of a bare URL open no comment.
	webComment = form{kind: Comment, open: "//", oneLine: true, refine: notInURL}

	doubleQuoted = form{kind: String, open: `"`, close: `"`, oneLine: true, escapes: true}
	singleQuoted = form{kind: String, open: "'", close: "'", oneLine: true, escapes: true}
	character    = form{kind: String, open: "'", close: "'", oneLine: true, escapes: true, refine: holdsOneCharacter}
	regexLiteral = form{kind: String, open: "/", close: "/", oneLine: true, escapes: true, classes: true, refine: operandIsDue}
)

// long is a string that may run over several lines.
func long(quote string) form { return form{kind: String, open: quote, close: quote, escapes: true} }

func (f form) raw() form {
	f.escapes = false
	return f
}

func (f form) with(hole string) form {
	f.hole = hole
	return f
}

func (f form) when(refine func(*scanner, *form) bool) form {
	f.refine = refine
	return f
}

var (
	javaScript = &Language{forms: []form{
		webComment, blockComment, doubleQuoted, singleQuoted.when(notInWord), long("`").with("${"), regexLiteral,
	}}
	python = &Language{forms: []form{
		hashComment, long(`"""`).when(pythonPrefix), long("'''").when(pythonPrefix), doubleQuoted.when(pythonPrefix), singleQuoted.when(pythonPrefix),
	}}
	ruby = &Language{heredoc: "<<", forms: []form{
		hashComment, {kind: Comment, open: "=begin", close: "\n=end", refine: atLineStart}, doubleQuoted.with("#{"), singleQuoted, regexLiteral,
	}}
	golang = &Language{forms: []form{slashComment, blockComment, doubleQuoted, singleQuoted, long("`").raw()}}
	rust   = &Language{forms: []form{slashComment, nestedComment, long(`"`).when(rustPrefix), character}}
	c      = &Language{forms: []form{slashComment, blockComment, doubleQuoted.when(cPrefix), character}}
	java   = &Language{forms: []form{slashComment, blockComment, long(`"""`), doubleQuoted, character}}
	cSharp = &Language{forms: []form{slashComment, blockComment, long(`"""`).raw(), doubleQuoted.when(cSharpPrefix), character}}
	kotlin = &Language{forms: []form{slashComment, nestedComment, long(`"""`).raw().with("${"), doubleQuoted.with("${"), character}}
	swift  = &Language{forms: []form{slashComment, nestedComment, long(`"""`).with(`\(`), doubleQuoted.with(`\(`)}}
	dart   = &Language{forms: []form{
		slashComment, nestedComment, long(`"""`).with("${"), long("'''").with("${"), doubleQuoted.with("${"), singleQuoted.with("${"),
	}}
	php       = &Language{heredoc: "<<<", forms: []form{webComment, hashComment.when(notAnAttribute), blockComment, doubleQuoted, singleQuoted}}
	shell     = &Language{heredoc: "<<", forms: []form{wordComment, long(`"`).with("$("), long("'").raw()}}
	terraform = &Language{heredoc: "<<", forms: []form{hashComment, slashComment, blockComment, doubleQuoted.with("${")}}
	lua       = &Language{forms: []form{
		{kind: Comment, open: "--[[", close: "]]"}, dashComment, {kind: String, open: "[[", close: "]]"}, doubleQuoted, singleQuoted,
	}}
	sql    = &Language{forms: []form{dashComment, blockComment, long("'").raw()}}
	css    = &Language{forms: []form{webComment, blockComment, doubleQuoted, singleQuoted}}
	json   = &Language{forms: []form{slashComment, blockComment, doubleQuoted, singleQuoted}}
	toml   = &Language{forms: []form{hashComment, long(`"""`), long("'''").raw(), doubleQuoted, singleQuoted.raw()}}
	hashed = &Language{forms: []form{wordComment, doubleQuoted, singleQuoted.raw().when(notInWord)}}
	markup = &Language{markup: true}
)

// byEnding has the languages that package project does not know, which no compiler check runs on.
var byEnding = []struct {
	language *Language
	endings  string
}{
	{c, ".c .h .cc .cpp .cxx .hh .hpp .hxx .m .mm"},
	{java, ".java"},
	{cSharp, ".cs"},
	{kotlin, ".kt .kts .scala"},
	{swift, ".swift"},
	{dart, ".dart .groovy .gradle"},
	{php, ".php"},
	{shell, ".sh .bash .zsh"},
	{terraform, ".tf .hcl"},
	{lua, ".lua"},
	{sql, ".sql"},
	{css, ".css .scss .less"},
	{json, ".json .jsonc .json5 .proto"},
	{toml, ".toml"},
	{hashed, ".yml .yaml .ini .cfg .mk .cmake .r .ex .exs .pl"},
	{markup, ".html .htm .xml"},
}

// For returns a file's language, by its name, or nil if it is none that the lexer knows.
func For(file string) *Language {
	switch project.LanguageOf(file) {
	case project.JavaScript, project.TypeScript:
		return javaScript
	case project.Vue, project.Svelte, project.Astro:
		return markup
	case project.Python:
		return python
	case project.Ruby:
		return ruby
	case project.Go:
		return golang
	case project.Rust:
		return rust
	}
	name := strings.ToLower(path.Base(file))
	if name == "makefile" || name == "dockerfile" {
		return hashed
	}
	for _, row := range byEnding {
		for ending := range strings.FieldsSeq(row.endings) {
			if strings.HasSuffix(name, ending) {
				return row.language
			}
		}
	}
	return nil
}

func afterSpace(s *scanner, _ *form) bool { return s.before() <= ' ' }

func atLineStart(s *scanner, _ *form) bool { return s.before() == '\n' }

func notAnAttribute(s *scanner, _ *form) bool { return !s.has(s.at, "#[") }

func notInURL(s *scanner, _ *form) bool {
	return s.before() != ':' || !strings.HasPrefix(s.wordEndingAt(s.at-1), "http")
}

// beforeOperand are the keywords that a value can follow without a space or an operator.
var beforeOperand = []string{
	"return", "case", "typeof", "in", "of", "from", "import", "else", "yield", "await", "throw", "void", "default", "when", "if", "unless",
}

// notInWord tells an opening quote from the apostrophe in "it's".
func notInWord(s *scanner, _ *form) bool {
	word := s.wordEndingAt(s.at)
	return word == "" || slices.Contains(beforeOperand, word)
}

// operandIsDue tells a slash that opens a regular expression from one that divides.
func operandIsDue(s *scanner, _ *form) bool {
	if s.previous < 0 {
		return true
	}
	afterArrow := s.previous > 0 && s.has(s.previous-1, "=>")
	afterOperator := strings.IndexByte("(,=:[!&|?;{~", s.content[s.previous]) >= 0
	return afterArrow || afterOperator || slices.Contains(beforeOperand, s.wordEndingAt(s.previous+1))
}

// holdsOneCharacter tells 'a' from a lifetime, a label or a separator of digits.
func holdsOneCharacter(s *scanner, _ *form) bool {
	_, size := utf8.DecodeRune(s.content[s.at+1:])
	return s.has(s.at+1, `\`) || s.has(s.at+1+size, "'")
}

func pythonPrefix(s *scanner, f *form) bool {
	if slices.Contains([]string{"f", "rf", "fr", "t", "rt", "tr"}, strings.ToLower(s.wordEndingAt(s.at))) {
		f.hole = "{"
	}
	return true
}

// rustPrefix reads r"…" and r#"…"#.
func rustPrefix(s *scanner, f *form) bool {
	prefixEnd := len(bytes.TrimRight(s.content[:s.at], "#"))
	if slices.Contains([]string{"r", "br", "cr"}, s.wordEndingAt(prefixEnd)) {
		f.escapes = false
		f.close += strings.Repeat("#", s.at-prefixEnd)
	}
	return true
}

// cPrefix reads R"tag(…)tag".
func cPrefix(s *scanner, f *form) bool {
	const longestOpener = 18
	opener, _, found := bytes.Cut(s.content[s.at:min(len(s.content), s.at+longestOpener)], []byte("("))
	if found && slices.Contains([]string{"R", "LR", "uR", "UR", "u8R"}, s.wordEndingAt(s.at)) {
		*f = form{kind: String, open: string(opener) + "(", close: ")" + string(opener[1:]) + `"`}
	}
	return true
}

// cSharpPrefix reads @"…", $"…" and both together.
func cSharpPrefix(s *scanner, f *form) bool {
	prefix := s.content[len(bytes.TrimRight(s.content[:s.at], "@$")):s.at]
	if bytes.ContainsRune(prefix, '@') {
		*f = long(`"`).raw()
	}
	if bytes.ContainsRune(prefix, '$') {
		f.hole = "{"
	}
	return true
}
