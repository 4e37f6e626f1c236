package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file expands words by hand. The parser's own expand package needs every value, where we
// need to carry on past unknown ones, and it would link the user database into the hook binary.

// expansion is a word on its way to becoming arguments.
type expansion struct {
	done    []string
	current string
	// started is whether current is an argument even if it is empty, as "" is.
	started bool
	pattern bool
}

func (e *expansion) add(text string) { e.current, e.started = e.current+text, true }

func (e *expansion) end() {
	if e.started {
		e.done = append(e.done, e.current)
	}
	e.current, e.started = "", false
}

// addSplit adds the unquoted value of a variable, which white space divides.
func (e *expansion) addSplit(value string) {
	for i, field := range strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(value), " ") {
		if i > 0 {
			e.end()
		}
		if field != "" {
			e.add(field)
		}
	}
}

// fields expands words into arguments.
func (t *tracer) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if t.arguments != nil && isAllArguments(word.Parts) {
			fields = append(fields, t.arguments...)
			continue
		}
		e := t.expand(word, true)
		switch split := *word; {
		case syntax.SplitBraces(&split) && slices.ContainsFunc(split.Parts, isBraces):
			fields = append(fields, Unknown)
		case e.pattern && len(e.done) == 1 && len(fields) > 0 && programName(fields[0]) == "git":
			fields = append(fields, t.glob(e.done[0])...)
		default:
			fields = append(fields, e.done...)
		}
	}
	return fields
}

// isAllArguments reports whether a word is $@, quoted or not.
func isAllArguments(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
		return isAllArguments(quoted.Parts)
	}
	p, ok := parts[0].(*syntax.ParamExp)
	return ok && p.Short && p.Param != nil && p.Param.Value == "@"
}

func isBraces(part syntax.WordPart) bool {
	_, ok := part.(*syntax.BraceExp)
	return ok
}

// glob matches as a shell does. Left to git, the same pattern would reach into subfolders too.
func (t *tracer) glob(pattern string) []string {
	if !Known(t.dir, pattern) || filepath.IsAbs(pattern) || strings.Contains(pattern, "**") {
		return []string{pattern}
	}
	escaped := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(t.dir)
	found, _ := filepath.Glob(filepath.Join(escaped, pattern))
	var matches []string
	for _, match := range found {
		hidden := strings.HasPrefix(filepath.Base(match), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
		if rel, err := filepath.Rel(t.dir, match); err == nil && !hidden {
			matches = append(matches, rel)
		}
	}
	if len(matches) == 0 {
		return []string{pattern}
	}
	return matches
}

// text expands a word that is not divided, such as a variable's value.
func (t *tracer) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(t.expand(word, false).done, "")
}

func (t *tracer) expand(word *syntax.Word, divide bool) *expansion {
	e := &expansion{}
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			if i == 0 && (value == "~" || strings.HasPrefix(value, "~/")) {
				e.add(t.lookup("HOME"))
				value = value[1:]
			}
			e.pattern = e.pattern || strings.ContainsAny(value, "*?[") && !strings.Contains(value, `\`)
			e.add(unescape(value, ""))
		case *syntax.SglQuoted:
			e.add(singleQuoted(part))
		case *syntax.DblQuoted:
			e.add(t.document(&syntax.Word{Parts: part.Parts}))
		default:
			if value := t.substitute(part); divide {
				e.addSplit(value)
			} else {
				e.add(value)
			}
		}
	}
	e.end()
	return e
}

// document expands the inside of double quotes or of a here-document.
func (t *tracer) document(word *syntax.Word) string {
	var b strings.Builder
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			b.WriteString(unescape(literal.Value, "$`\"\\"))
		} else {
			b.WriteString(t.substitute(part))
		}
	}
	return b.String()
}

// unescape drops the backslash before each of the special characters, or before any if none is given.
func unescape(value, special string) string {
	var b strings.Builder
	for i := 0; i < len(value); i++ {
		if value[i] == '\\' && i+1 < len(value) && (special == "" || strings.IndexByte(special, value[i+1]) >= 0) {
			i++
		}
		b.WriteByte(value[i])
	}
	return b.String()
}

func singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	if value, err := strconv.Unquote(`"` + part.Value + `"`); err == nil {
		return value
	}
	return Unknown
}

// substitute returns the value of a variable or of a command substitution.
func (t *tracer) substitute(part syntax.WordPart) string {
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil {
		if plain := len("${}") + len(p.Param.Value); p.Short && p.Index == nil || int(p.End().Offset()-p.Pos().Offset()) == plain {
			return t.lookup(p.Param.Value)
		}
	}
	before := len(t.commands)
	t.within(part)
	// These two are how scripts find their way back to the repository.
	if _, ok := part.(*syntax.CmdSubst); ok && len(t.commands) == before+1 {
		switch c := t.commands[before]; strings.Join(c.Args, " ") {
		case "pwd":
			return c.Dir
		case "git rev-parse --show-toplevel":
			return topOf(c.Dir)
		}
	}
	return Unknown
}

func topOf(dir string) string {
	for ; Known(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return Unknown
}

// lookup takes a variable that we do not see for unknown, since the agent's shell may have it.
func (t *tracer) lookup(name string) string {
	if name == "PWD" {
		return t.dir
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(t.arguments) {
		return t.arguments[n-1]
	}
	v, assigned := t.vars[name]
	if !assigned {
		v.value, assigned = os.LookupEnv(name)
	}
	// The bound keeps a script that doubles a value again and again from filling the memory.
	if !assigned || len(v.value) > 1<<16 {
		return Unknown
	}
	return v.value
}
