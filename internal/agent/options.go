package agent

import (
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/text"
)

// grammar is the options of a git subcommand. It must know which take a value, so that the "-n"
// of `-m -n` is a message, and all the long ones, since git takes any unique prefix.
type grammar struct {
	// long lists the names, with "=" after each that takes a value.
	long string
	// short maps letters to long names. Those in attached take the rest of their word as a value, if any.
	short    map[byte]string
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

// options is a parsed command line.
type options struct {
	// values holds each option's last value: "true" or "false" for a switch.
	values   map[string]string
	operands []string
	// unreadable is whether a word that only the shell will know could be an option.
	unreadable bool
}

func (o options) on(names ...string) bool {
	for _, name := range names {
		if value, set := o.values[name]; set && value != "false" {
			return true
		}
	}
	return false
}

func (o options) off(name string) bool { return o.values[name] == "false" }

func (g grammar) parse(args []string) options {
	o := options{values: map[string]string{}}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		set := func(written, value string, hasValue bool) (tookValue bool) {
			name, takesValue := g.resolve(written)
			if positive, negated := strings.CutPrefix(name, "no-"); negated {
				name, value = positive, "false"
			} else if !takesValue {
				value = "true"
			} else if !hasValue && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			o.values[name] = value
			return takesValue
		}
		switch {
		case arg == "--" || arg == "--end-of-options":
			o.operands, args = append(o.operands, args...), nil
		case strings.HasPrefix(arg, "--"):
			name, value, hasValue := strings.Cut(arg[2:], "=")
			o.unreadable = o.unreadable || !shell.Known(name)
			set(name, value, hasValue)
		case strings.HasPrefix(arg, "-") && arg != "-":
			for i := 1; i < len(arg) && strings.IndexByte(g.attached, arg[i]) < 0; i++ {
				o.unreadable = o.unreadable || !shell.Known(arg[i:i+1])
				if name := g.short[arg[i]]; name != "" && set(name, arg[i+1:], i+1 < len(arg)) {
					break
				}
			}
		default:
			o.unreadable = o.unreadable || strings.HasPrefix(arg, shell.Unknown)
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// resolve completes a long option. One that is unknown or ambiguous comes back as "".
func (g grammar) resolve(written string) (name string, takesValue bool) {
	matches := 0
	for entry := range strings.FieldsSeq(g.long) {
		positive, valued := strings.CutSuffix(entry, "=")
		for _, candidate := range []string{positive, "no-" + positive} {
			if !strings.HasPrefix(candidate, written) {
				continue
			}
			if name, takesValue, matches = candidate, valued && candidate == positive, matches+1; candidate == written {
				return name, takesValue
			}
		}
	}
	if matches != 1 {
		return "", false
	}
	return name, takesValue
}

// shown spells a command for a message.
func shown(c shell.Command) string {
	if len(c.Args) == 0 {
		return "the write to " + strings.ReplaceAll(c.Output, shell.Unknown, "…")
	}
	return fmt.Sprintf("`%s`", text.Clip(strings.ReplaceAll(strings.Join(c.Args, " "), shell.Unknown, "…"), 60))
}
