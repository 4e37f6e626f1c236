package agent

import (
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
)

// grammar is the options of a git subcommand. It must know which take a value, so that the "-n"
// of `-m -n` is a message, and all the long ones, since git takes any unique prefix.
type grammar struct {
	// long lists the names, with "=" after each that takes a value.
	long string
	// short maps letters to long names.
	short map[byte]string
	// attached lists the letters whose optional value is the rest of their word, as in -Skey.
	attached string
}

func commitGrammar() grammar {
	return grammar{
		long: "message= file= author= date= reedit-message= reuse-message= fixup= squash= template= cleanup= trailer= " +
			"pathspec-from-file= unified= inter-hunk-context= quiet verbose reset-author signoff edit status gpg-sign all include " +
			"interactive patch only verify dry-run short branch ahead-behind porcelain long null amend post-rewrite " +
			"untracked-files pathspec-file-nul allow-empty allow-empty-message help",
		short: map[byte]string{
			'm': "message", 'F': "file", 'c': "reedit-message", 'C': "reuse-message", 't': "template", 'U': "unified",
			'a': "all", 'i': "include", 'o': "only", 'p': "patch", 'n': "no-verify", 'z': "null", 'h': "help",
		},
		attached: "Su",
	}
}

// mergeGrammar serves merge and pull, whose -n is not --no-verify.
func mergeGrammar() grammar {
	return grammar{
		long: "message= file= strategy= strategy-option= cleanup= into-name= verify verify-signatures verbose commit squash ff " +
			"ff-only abort quit continue help",
		short:    map[byte]string{'m': "message", 'F': "file", 's': "strategy", 'X': "strategy-option", 'h': "help"},
		attached: "S",
	}
}

func pushGrammar() grammar {
	return grammar{
		long: "repo= receive-pack= exec= push-option= recurse-submodules= verify verbose all branches mirror tags follow-tags " +
			"delete dry-run force force-with-lease force-if-includes set-upstream thin atomic prune porcelain progress help",
		short: map[byte]string{'o': "push-option", 'd': "delete", 'n': "dry-run", 'h': "help"},
	}
}

func rebaseGrammar() grammar {
	return grammar{
		long: "onto= exec= strategy= strategy-option= empty= whitespace= verify verbose continue committer-date-is-author-date " +
			"skip abort quit quiet edit-todo show-current-patch autosquash autostash apply help",
		short:    map[byte]string{'x': "exec", 's': "strategy", 'X': "strategy-option", 'h': "help"},
		attached: "SCr",
	}
}

// pickGrammar serves cherry-pick and revert, whose -n is --no-commit.
func pickGrammar() grammar {
	return grammar{
		long:     "mainline= strategy= strategy-option= cleanup= empty= commit continue skip abort quit edit signoff stdin help",
		short:    map[byte]string{'m': "mainline", 'X': "strategy-option", 'n': "no-commit", 'h': "help"},
		attached: "S",
	}
}

func amGrammar() grammar {
	return grammar{
		long: "directory= exclude= include= whitespace= patch-format= resolvemsg= quoted-cr= empty= strip= context= verify 3way " +
			"ignore-whitespace continue resolved reject skip abort quit quiet show-current-patch help",
		short:    map[byte]string{'p': "strip", 'C': "context", '3': "3way", 'r': "resolved", 'n': "no-verify", 'h': "help"},
		attached: "S",
	}
}

// options is a parsed command line.
type options struct {
	// values holds each option's last value: "true" or "false" for a switch.
	values   map[string]string
	operands []string
	// hasUnknown is whether a word whose value only the shell knows could be an option.
	hasUnknown bool
}

// on reports whether any of the options is given and not negated.
func (o options) on(names ...string) bool {
	for _, name := range names {
		if value, set := o.values[name]; set && value != "false" {
			return true
		}
	}
	return false
}

// off reports whether a switch is negated, as --no-verify negates "verify".
func (o options) off(name string) bool { return o.values[name] == "false" }

// parse reads the arguments that follow the subcommand.
func (g grammar) parse(args []string) options {
	p := optionParser{grammar: g, rest: args, parsed: options{values: map[string]string{}}}
	for len(p.rest) > 0 {
		arg := p.next()
		switch {
		case arg == "--" || arg == "--end-of-options":
			p.parsed.operands = append(p.parsed.operands, p.rest...)
			return p.parsed
		case strings.HasPrefix(arg, "--"):
			p.longOption(arg[2:])
		case strings.HasPrefix(arg, "-") && arg != "-":
			p.shortOptions(arg[1:])
		default:
			p.operand(arg)
		}
	}
	return p.parsed
}

type optionParser struct {
	grammar
	// rest holds the arguments that are not read yet.
	rest   []string
	parsed options
}

func (p *optionParser) next() string {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

func (p *optionParser) operand(arg string) {
	if strings.HasPrefix(arg, shell.Unknown) {
		p.parsed.hasUnknown = true
	}
	p.parsed.operands = append(p.parsed.operands, arg)
}

func (p *optionParser) longOption(word string) {
	name, value, hasValue := strings.Cut(word, "=")
	if !shell.Known(name) {
		p.parsed.hasUnknown = true
	}
	p.set(name, value, hasValue)
}

// shortOptions reads a run of letters such as "am". A letter that takes a value ends the run.
func (p *optionParser) shortOptions(letters string) {
	for i := range len(letters) {
		letter := letters[i : i+1]
		if strings.Contains(p.attached, letter) {
			return
		}
		if !shell.Known(letter) {
			p.parsed.hasUnknown = true
		}
		name, ok := p.short[letters[i]]
		if !ok {
			continue
		}
		value := letters[i+1:]
		tookValue := p.set(name, value, value != "")
		if tookValue {
			return
		}
	}
}

// set records an option. If it takes a value and has none attached, the next argument is its value.
func (p *optionParser) set(written, value string, hasValue bool) (tookValue bool) {
	name, takesValue := p.resolve(written)
	name, negated := strings.CutPrefix(name, "no-")
	switch {
	case negated:
		value = "false"
	case !takesValue:
		value = "true"
	case !hasValue && len(p.rest) > 0:
		value = p.next()
	}
	p.parsed.values[name] = value
	return takesValue
}

// resolve completes a long option. One that is unknown or ambiguous comes back as "".
func (g grammar) resolve(written string) (name string, takesValue bool) {
	matches := 0
	for entry := range strings.FieldsSeq(g.long) {
		positive, hasValue := strings.CutSuffix(entry, "=")
		for _, candidate := range []string{positive, "no-" + positive} {
			if !strings.HasPrefix(candidate, written) {
				continue
			}
			name = candidate
			takesValue = hasValue && candidate == positive
			if candidate == written {
				return name, takesValue
			}
			matches++
		}
	}
	if matches != 1 {
		return "", false
	}
	return name, takesValue
}
