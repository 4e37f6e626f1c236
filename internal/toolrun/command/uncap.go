package command

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun/catalog"
)

// uncapped adds to each call of a known linter the flags that make it report every finding. Under a cap, old
// findings would crowd out a new one, and both sides would look alike.
func uncapped(line string) string {
	isNamed := func(name string) bool { return strings.Contains(line, name) && len(catalog.Lookup(name).Uncap) > 0 }
	if !slices.ContainsFunc(catalog.Names(), isNamed) {
		return line
	}
	insertions := map[int]string{}
	for _, call := range callsIn(line) {
		flags, after := uncapping(line, call)
		if len(flags) > 0 {
			insertions[after] = " " + strings.Join(flags, " ")
		}
	}
	for _, offset := range slices.Backward(slices.Sorted(maps.Keys(insertions))) {
		line = line[:offset] + insertions[offset] + line[offset:]
	}
	return line
}

// span is where a word is in a command line.
type span struct{ start, end int }

const shellWord = `(?:'[^']*'|"(?:[^"\\]|\\.|\\\n)*"|\x60[^\x60]*\x60|\\.|[^\s;&|()<>'"\\\x60])+`

// shellToken matches what is no part of a call (a comment, an escaped line end or a redirection), or else a
// word, or else one character. A shell parser would be exact, but too large for a hook binary to link.
var shellToken = lazy.Regexp(`(#.*|\\\n|[\d&]?[<>]+[&|-]?[ \t]*(?:` + shellWord + `)?)|(` + shellWord + `)|[^ \t]`)

// callsIn lists the words of each simple command in a line. With an open quote there is none, and the shell is
// to say what is wrong.
func callsIn(line string) (calls [][]span) {
	var words []span
	// outer holds the calls that wait for the end of a parenthesis.
	var outer [][]span
	for _, at := range shellToken().FindAllStringSubmatchIndex(line, -1) {
		token := line[at[0]:at[1]]
		isSkipped := at[2] >= 0
		isWord := at[4] >= 0
		switch {
		case isSkipped:
		case isWord:
			words = append(words, span{at[0], at[1]})
		case strings.ContainsAny(token, "'\"`"):
			return nil
		case token == "(":
			outer = append(outer, words)
			words = nil
		case token == ")" && len(outer) > 0:
			calls = append(calls, words)
			words = append(outer[len(outer)-1], span{at[0], at[1]})
			outer = outer[:len(outer)-1]
		default:
			calls = append(calls, words)
			words = nil
		}
	}
	return append(calls, words)
}

// uncapping returns the flags that a call needs, and the offset in the line where they go: behind its own
// flags, so that they win.
func uncapping(line string, args []span) (flags []string, offset int) {
	words := make([]string, len(args))
	for i, arg := range args {
		// As in ./bin/linter, "$TOOLS/linter" and `go run example.com/linter@v2`.
		written := strings.Trim(line[arg.start:arg.end], `"'`)
		words[i], _, _ = strings.Cut(path.Base(written), "@")
	}
	end := slices.Index(words, "--")
	for _, l := range catalog.All() {
		start := slices.Index(words, l.Run[0])
		if start < 0 || len(l.Uncap) == 0 {
			continue
		}
		if end < start {
			end = len(words)
		}
		isItsCall := !slices.ContainsFunc(l.Call(), func(word string) bool { return !slices.Contains(words[start:end], word) })
		if isItsCall {
			return l.Uncap, args[end-1].end
		}
	}
	return nil, 0
}
