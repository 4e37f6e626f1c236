// Package complete completes gatepost's command line. The shells' scripts only ask the binary,
// which answers from its own grammar, so a saved script never falls behind.
package complete

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
)

// Script returns the completion script for bash, zsh or fish. Each offers file names where
// the program has no candidate.
func Script(shell, program string) (string, error) {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	if strings.ContainsFunc(program, special) {
		return "", fmt.Errorf("cannot complete a program named %q: use only letters, digits and - _ . in its name", program)
	}
	return strings.ReplaceAll(stockScript(shell), "gatepost", program), nil
}

func stockScript(shell string) string {
	switch shell {
	case "zsh":
		return `#compdef gatepost
_gatepost() {
	local -a found=(${(f)"$(gatepost __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _gatepost ]]; then _gatepost; else compdef _gatepost gatepost; fi
`
	case "fish":
		return `function __gatepost_complete
	set -l typed (commandline -opc)
	set -l current (commandline -ct)
	gatepost __complete $typed[2..] "$current" 2>/dev/null
end
complete -c gatepost -n 'count (__gatepost_complete) >/dev/null' -f -a '(__gatepost_complete)'
`
	}
	return `_gatepost() {
	local IFS=$'\n'
	COMPREPLY=($(gatepost __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _gatepost gatepost
`
}

// Candidates returns what the last of words could become. known holds the values that the grammar
// does not list, by flag ("--fail-on") or, for its arguments, by command.
func Candidates(app *kong.Node, words []string, known map[string][]string) []string {
	if len(words) == 0 {
		words = []string{""}
	}
	typed := words[:len(words)-1]
	current := words[len(words)-1]
	if current == "=" {
		current = ""
	}
	at := position{node: app}
	for _, word := range typed {
		at = at.after(word)
	}
	// bash makes three words of --flag=value; the other shells leave it whole.
	var prefix string
	if name, _, found := strings.Cut(current, "="); found && strings.HasPrefix(name, "--") {
		at = at.after(name)
		prefix = name + "="
	}
	var candidates []string
	for _, word := range at.offers(strings.HasPrefix(current, "-"), known) {
		if strings.HasPrefix(prefix+word, current) {
			candidates = append(candidates, prefix+word)
		}
	}
	slices.Sort(candidates)
	return slices.Compact(candidates)
}

// position is a place in a command line.
type position struct {
	node *kong.Node
	// flag is waiting for its value.
	flag *kong.Flag
}

func (p position) after(word string) position {
	if p.flag != nil {
		if word != "=" {
			p.flag = nil
		}
		return p
	}
	for _, flag := range slices.Concat(p.node.AllFlags(true)...) {
		if word == "--"+flag.Name && !flag.IsBool() {
			p.flag = flag
		}
	}
	for _, child := range p.node.Children {
		if child.Name == word {
			p.node = child
		}
	}
	return p
}

func (p position) offers(flags bool, known map[string][]string) (words []string) {
	switch {
	case p.flag != nil:
		return append(values(p.flag.Value), known["--"+p.flag.Name]...)
	case flags:
		for _, flag := range slices.Concat(p.node.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
		}
		return words
	}
	for _, child := range p.node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range p.node.Positional {
		words = append(words, values(argument)...)
	}
	return append(words, known[p.node.Name]...)
}

func values(v *kong.Value) []string {
	return slices.DeleteFunc(v.EnumSlice(), func(value string) bool { return value == "" })
}
