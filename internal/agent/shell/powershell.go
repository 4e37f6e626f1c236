package shell

import (
	"errors"
	"slices"
	"strings"
)

// This file rewrites PowerShell as the POSIX script that starts the same programs, so that one tracer
// serves both. It keeps commands, their words, variables and the folder. Expressions become `:`, and
// a script block becomes code that may or may not run.

var errUnclosed = errors.New("a quote or bracket of this PowerShell script is not closed")

// TracePowerShell is Trace for a PowerShell script.
func TracePowerShell(script, dir string) ([]Command, error) {
	posix, err := fromPowerShell(script)
	if err != nil {
		return nil, err
	}
	return Trace(posix, dir, nil)
}

// powerShellScript returns the script of `pwsh -Command …`.
func powerShellScript(args []string) (script string, ok bool) {
	at := slices.IndexFunc(args, func(arg string) bool { return len(arg) > 1 && strings.HasPrefix("-command", strings.ToLower(arg)) })
	return strings.Join(args[at+1:], " "), at > 0
}

func (t *tracer) runPowerShell(script string, env map[string]string, dir string) {
	posix, err := fromPowerShell(strings.ReplaceAll(script, Unknown, "$()"))
	if err != nil {
		t.err = err
		return
	}
	t.runShell(posix, env, dir)
}

func fromPowerShell(script string) (string, error) {
	if len(script) > maxSize {
		return "", errTooComplex
	}
	r := &rewriter{rest: strings.ReplaceAll(script, "\r\n", "\n")}
	posix := r.statements("")
	return posix, r.err
}

type rewriter struct {
	// rest is the text that is not read yet.
	rest  string
	depth int
	err   error
}

func (r *rewriter) take(prefix string) bool {
	rest, found := strings.CutPrefix(r.rest, prefix)
	r.rest = rest
	return found
}

// startsWith reports whether the next character is one of some.
func (r *rewriter) startsWith(characters string) bool {
	return r.rest != "" && strings.IndexByte(characters, r.rest[0]) >= 0
}

// until takes the text before an end mark, and the mark.
func (r *rewriter) until(end string) string {
	before, after, found := strings.Cut(r.rest, end)
	if !found {
		r.err = errUnclosed
	}
	r.rest = after
	return before
}

// upTo takes the text before the first of some characters.
func (r *rewriter) upTo(stops string) string {
	end := strings.IndexAny(r.rest, stops)
	if end < 0 {
		end = len(r.rest)
	}
	before := r.rest[:end]
	r.rest = r.rest[end:]
	return before
}

// skipSpace passes blanks, the commas of a list, continued lines and comments.
func (r *rewriter) skipSpace() {
	for {
		r.rest = strings.TrimLeft(r.rest, " \t,")
		switch {
		case r.take("`\n"):
		case r.take("<#"):
			r.until("#>")
		case r.take("#"):
			r.upTo("\n")
		default:
			return
		}
	}
}

// statements rewrites up to a closing bracket, or to the end if closer is empty.
func (r *rewriter) statements(closer string) string {
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > maxDepth {
		r.err = errTooComplex
	}
	var posix strings.Builder
	for r.err == nil {
		posix.WriteString(r.statement())
		switch {
		case r.take("&&"):
			posix.WriteString(" && ")
		case r.take("||"):
			posix.WriteString(" || ")
		case r.take("|"):
			posix.WriteString(" | ")
		case r.take(";"), r.take("\n"), r.take("&"):
			posix.WriteString("\n")
			continue
		case closer == "" && r.rest == "", closer != "" && r.take(closer):
			return posix.String()
		default:
			r.err = errUnclosed
		}
		r.rest = strings.TrimLeft(r.rest, " \t\n")
	}
	return ""
}

func (r *rewriter) statement() string {
	r.skipSpace()
	if name, isEnv, ok := r.assignment(); ok {
		return r.assign(name, isEnv)
	}
	isCall := r.take("&") || r.take(". ")
	isExpression := !isCall && r.startsWith(`$'"(@[!-0123456789`)
	startsQuoted := r.startsWith(`'"@`)
	words, blocks := r.words()
	switch {
	case len(words) == 0:
		words = []string{":"}
	case isExpression && startsQuoted:
		words = slices.Insert(words, 0, "echo")
	case isExpression:
		words = slices.Insert(words, 0, ":")
	default:
		words = posixCommand(words)
	}
	command := strings.Join(words, " ")
	if blocks == "" {
		return command
	}
	return "{ " + command + "\n" + blocks + "}"
}

// assignment takes the "$name =" that starts a statement, if there is one.
func (r *rewriter) assignment() (name string, isEnv, ok bool) {
	start := r.rest
	if r.take("$") {
		name, isEnv = r.variable()
		r.rest = strings.TrimLeft(r.rest, " \t")
		if name != "" && r.take("=") {
			return name, isEnv, true
		}
	}
	r.rest = start
	return "", false, false
}

func (r *rewriter) assign(name string, isEnv bool) string {
	if isEnv {
		name = "export " + name
	}
	r.skipSpace()
	isValue := r.startsWith(`$'"(@0123456789`)
	words, blocks := r.words()
	if isValue && len(words) == 1 {
		return name + "=" + words[0]
	}
	return name + `="$(` + strings.Join(posixCommand(words), " ") + "\n" + blocks + `)"`
}

// variable takes the name after a "$". PowerShell ignores its case.
func (r *rewriter) variable() (name string, isEnv bool) {
	braced := r.take("{")
	const envPrefix = "env:"
	isEnv = len(r.rest) >= len(envPrefix) && strings.EqualFold(r.rest[:len(envPrefix)], envPrefix)
	if isEnv {
		r.rest = r.rest[len(envPrefix):]
	}
	rest := strings.TrimLeft(r.rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	name = strings.ToUpper(r.rest[:len(r.rest)-len(rest)])
	r.rest = rest
	if braced {
		r.until("}")
	}
	if !isEnv && name != "" && name != "PWD" && name != "HOME" {
		name = "powershell_" + name
	}
	return name, isEnv
}

// words rewrites the rest of a statement: its words and redirections, and apart from them its script blocks.
func (r *rewriter) words() (words []string, blocks string) {
	for r.skipSpace(); r.err == nil && r.rest != "" && !r.startsWith(";\n|&)}"); r.skipSpace() {
		switch {
		case r.take("{"), r.take("@{"):
			blocks += "if :; then " + r.statements("}") + "\nfi\n"
		case r.take("2>&1"), r.take("*>&1"), r.take("--% "):
		case r.take(">"), r.take("2>"), r.take("*>"):
			r.take(">")
			r.skipSpace()
			if !r.take("$null") {
				words = append(words, ">"+r.word(false))
			}
		default:
			words = append(words, r.word(len(words) == 0))
		}
	}
	return words, blocks
}

// word rewrites one argument. After the first word of a statement, as in `try{`, a brace opens a block.
func (r *rewriter) word(isFirst bool) string {
	var word strings.Builder
	for r.err == nil && r.rest != "" && !r.startsWith(" \t\n,;|&)}>") {
		switch {
		case strings.HasPrefix(r.rest, "`\n"), r.rest[0] == '{' && isFirst, r.rest[0] == '(' && word.Len() > 0:
			return word.String()
		case r.take("@'\n"):
			word.WriteString(singleQuote(r.until("\n'@")))
		case r.take("@\"\n"):
			word.WriteString(r.expandable("\n\"@"))
		case r.take("'"):
			word.WriteString(singleQuote(r.until("'")))
		case r.take(`"`):
			word.WriteString(r.expandable(`"`))
		case r.take("("), r.take("@("):
			return r.subexpression()
		case r.take("{"):
			word.WriteString(singleQuote("{" + r.until("}") + "}"))
		case r.rest[0] == '@' && word.Len() == 0: // splatting
			r.upTo(" \t\n;|)}")
			return `"` + unknownText + `"`
		default:
			word.WriteString(r.piece(" \t\n,;|&(){}>'\""))
		}
	}
	return word.String()
}

// expandable rewrites the inside of double quotes.
func (r *rewriter) expandable(closer string) string {
	var text strings.Builder
	for r.err == nil && !r.take(closer) {
		if r.rest == "" {
			r.err = errUnclosed
			break
		}
		text.WriteString(r.piece(closer[:1]))
	}
	return "''" + text.String()
}

// piece rewrites a variable, a subexpression, an escaped character, or plain text up to one of stops.
func (r *rewriter) piece(stops string) string {
	if r.take("$(") {
		return r.subexpression()
	}
	if r.take("$") {
		name, _ := r.variable()
		if name == "" {
			return "'$'"
		}
		return `"${` + name + `}"`
	}
	if r.take("`") && r.rest == "" {
		return "''"
	}
	start := r.rest
	r.rest = r.rest[1:]
	r.upTo(stops + "$`")
	return singleQuote(start[:len(start)-len(r.rest)])
}

func (r *rewriter) subexpression() string { return `"$( ` + r.statements(")") + "\n)\"" }

func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

const (
	keywords wordSet = " if elseif else foreach for while do until switch try catch finally function param throw return % ? "
	// pathParameters name the operand that POSIX programs take by position.
	pathParameters wordSet = " '-path' '-literalpath' '-filepath' '-argumentlist' '-wait' '-nonewwindow' '-command' "
)

// cmdlets pairs PowerShell's own commands with the programs that act alike.
var cmdlets = []struct {
	names   wordSet
	program string
}{
	{keywords, ":"},
	{" out-null out-string out-host select-object select-string where-object foreach-object test-path get-childitem get-location dir ", ":"},
	{" set-location sl chdir cd ", "cd"},
	{" push-location ", "pushd"},
	{" pop-location ", "popd"},
	{" write-host write-output ", "echo"},
	{" get-content gc ", "cat"},
	{" remove-item ri del erase rd ", "rm"},
	{" move-item rename-item mi move ren ", "mv"},
	{" copy-item copy ", "cp"},
	{" set-content add-content clear-content out-file new-item ", "tee"},
	{" invoke-expression iex ", "pwsh -Command"},
	{" start-process start ", "eval"},
}

func posixCommand(words []string) []string {
	if len(words) == 0 {
		return []string{":"}
	}
	name := strings.ToLower(strings.Trim(words[0], "'"))
	for _, cmdlet := range cmdlets {
		if cmdlet.names.has(name) {
			operands := slices.DeleteFunc(words[1:], func(word string) bool { return pathParameters.has(strings.ToLower(word)) })
			return append([]string{cmdlet.program}, operands...)
		}
	}
	return words
}
