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
	// hasGlob is whether the word has an unquoted wildcard.
	hasGlob bool
}

func (e *expansion) add(text string) {
	e.current += text
	e.started = true
}

func (e *expansion) end() {
	if e.started {
		e.done = append(e.done, e.current)
	}
	e.current = ""
	e.started = false
}

// addSplit adds the unquoted value of a variable, split at white space.
func (e *expansion) addSplit(value string) {
	spaced := strings.NewReplacer("\t", " ", "\n", " ").Replace(value)
	for i, field := range strings.Split(spaced, " ") {
		if i > 0 {
			e.end()
		}
		if field != "" {
			e.add(field)
		}
	}
}

// fields expands words into arguments. Only git's globs are matched, since only its paths matter.
func (t *tracer) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if t.arguments != nil && isAllArguments(word.Parts) {
			fields = append(fields, t.arguments...)
			continue
		}
		e := t.expand(word, true)
		isOneGlob := e.hasGlob && len(e.done) == 1
		switch {
		case hasBraces(*word):
			fields = append(fields, Unknown)
		case isOneGlob && len(fields) > 0 && programName(fields[0]) == "git":
			fields = append(fields, t.glob(e.done[0])...)
		default:
			fields = append(fields, e.done...)
		}
	}
	return fields
}

// hasBraces reports whether a word has a brace expansion such as {a,b}. It takes a copy, which
// SplitBraces rewrites.
func hasBraces(word syntax.Word) bool {
	return syntax.SplitBraces(&word) && slices.ContainsFunc(word.Parts, isBraces)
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
		rel, err := filepath.Rel(t.dir, match)
		if err == nil && !hidden {
			matches = append(matches, rel)
		}
	}
	if len(matches) == 0 {
		return []string{pattern}
	}
	return matches
}

// expandUnsplit expands a word that is not split into fields, such as a variable's value.
func (t *tracer) expandUnsplit(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(t.expand(word, false).done, "")
}

func (t *tracer) expand(word *syntax.Word, split bool) *expansion {
	e := &expansion{}
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			if i == 0 && (value == "~" || strings.HasPrefix(value, "~/")) {
				e.add(t.lookup("HOME"))
				value = value[1:]
			}
			if strings.ContainsAny(value, "*?[") && !strings.Contains(value, `\`) {
				e.hasGlob = true
			}
			e.add(unescape(value, ""))
		case *syntax.SglQuoted:
			e.add(singleQuoted(part))
		case *syntax.DblQuoted:
			e.add(t.expandQuoted(&syntax.Word{Parts: part.Parts}))
		default:
			value := t.substitute(part)
			if split {
				e.addSplit(value)
			} else {
				e.add(value)
			}
		}
	}
	e.end()
	return e
}

// expandQuoted expands the inside of double quotes or of a here-document.
func (t *tracer) expandQuoted(word *syntax.Word) string {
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
	value, err := strconv.Unquote(`"` + part.Value + `"`)
	if err != nil {
		return Unknown
	}
	return value
}

// substitute returns the value of a variable or of a command substitution.
func (t *tracer) substitute(part syntax.WordPart) string {
	if p, ok := part.(*syntax.ParamExp); ok && isPlainVariable(p) {
		return t.lookup(p.Param.Value)
	}
	before := len(t.commands)
	t.traceInside(part)
	ran := t.commands[before:]
	if _, ok := part.(*syntax.CmdSubst); ok && len(ran) == 1 {
		return outputOf(ran[0])
	}
	return Unknown
}

// isPlainVariable reports whether an expansion is $NAME or ${NAME}, with no index or operator.
func isPlainVariable(p *syntax.ParamExp) bool {
	if p.Param == nil {
		return false
	}
	if p.Short && p.Index == nil {
		return true
	}
	length := int(p.End().Offset() - p.Pos().Offset())
	return length == len("${}")+len(p.Param.Value)
}

// outputOf knows the output of the two commands with which scripts find the repository.
func outputOf(c Command) string {
	switch strings.Join(c.Args, " ") {
	case "pwd":
		return c.Dir
	case "git rev-parse --show-toplevel":
		return repositoryRoot(c.Dir)
	}
	return Unknown
}

// repositoryRoot returns the nearest folder at or above dir that has a .git, or Unknown.
func repositoryRoot(dir string) string {
	for ; Known(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return Unknown
}
