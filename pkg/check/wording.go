package check

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gatepost/gatepost/pkg/finding"
)

// A message about untouched code changes when a type that it prints is edited, or when a tool puts
// it differently. It is about the same fault as long as it names the same things.

// wording is a message taken apart. The types that it prints are in neither list.
type wording struct {
	// names are what it is about: identifiers and numbers.
	names []string
	prose []string
}

// setting is what is known of the code that two messages are about.
type setting struct {
	// words are those on its lines.
	words []string
	// reformatted is true if the layout changed, and with it any length that a message gives.
	reformatted bool
}

// maxMessage is how many bytes of a message are taken apart.
const maxMessage = 4000

// isRewording reports whether two findings of one rule, on the same code, say the same.
func isRewording(was, now *finding.Finding, code setting) bool {
	if was.Secret || now.Secret || max(len(was.Subject), len(now.Subject)) > maxMessage {
		return false
	}
	a, b := code.read(was.Subject), code.read(now.Subject)
	if !slices.Equal(a.names, b.names) {
		return false
	}
	// A compiler has one rule for many faults, and so has a tool without rules.
	ruleNamesFault := now.Rule != "" && now.Source != "typecheck"
	return slices.Equal(a.prose, b.prose) || ruleNamesFault && shareHalf(a, b)
}

func shareHalf(a, b wording) bool {
	shared := len(a.names)
	for _, word := range a.prose {
		if slices.Contains(b.prose, word) {
			shared++
		}
	}
	return 4*shared >= 2*len(a.names)+len(a.prose)+len(b.prose)
}

// Words of messages, with a space on each side.
const (
	beforeType   = " type types interface "
	beforeMember = " method field property attribute member argument arguments parameter key variable name "
	builtinTypes = " any bool boolean byte bytes dict error float float32 float64 int int8 int16 int32 int64 list never null" +
		" number object rune set str string tuple uint uint8 uint16 uint32 uint64 undefined unknown void bigint symbol "
)

func isAmong(list, word string) bool { return strings.Contains(list, " "+word+" ") }

func (code setting) read(message string) wording {
	// What a compiler suggests depends on what else is in scope.
	for _, opener := range []string{"Did you mean", "did you mean", "; maybe ", ", but does have "} {
		message, _, _ = strings.Cut(message, opener)
	}
	var w wording
	previous := ""
	inList := false
	fields := splitMessage(message)
	for i, field := range fields {
		bare := strings.Trim(field, "(),.:;?!")
		word := strings.Trim(bare, "'\"`")
		quoted := word != bare
		isGoTarget := previous == "as" && i+1 < len(fields) && fields[i+1] == "value"
		switch {
		case word == "", isAmong(beforeType, previous), isGoTarget:
		case isNumber(word):
			if !code.reformatted {
				w.names = append(w.names, word)
			}
		case inList, slices.Contains(code.words, word), isAmong(beforeMember, previous) && (quoted || looksLikeType(word)):
			w.names = append(w.names, word)
		case looksLikeType(word) && (quoted || i > 0):
		case quoted:
			w.names = append(w.names, word)
		default:
			w.prose = append(w.prose, strings.ToLower(word))
		}
		inList = inList || quoted && strings.HasSuffix(field, ":")
		previous = strings.ToLower(bare)
	}
	slices.Sort(w.names)
	w.names = slices.Compact(w.names)
	return w
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789.") == "" }

func looksLikeType(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) || strings.ContainsAny(word, " .*&|<[{(") || isAmong(builtinTypes, word)
}

// splitMessage splits at white space, except within quotes, braces and square brackets.
func splitMessage(message string) []string {
	var quote rune
	depth := 0
	previous := ' '
	var fields []string
	start := 0
	for i, r := range message + " " {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case strings.ContainsRune("'\"`", r) && !unicode.IsLetter(previous):
			quote = r
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth = max(depth-1, 0)
		case unicode.IsSpace(r) && depth == 0:
			if start < i {
				fields = append(fields, message[start:i])
			}
			start = i + utf8.RuneLen(r)
		}
		previous = r
	}
	if start < len(message) {
		// A quote or a bracket was left open, so it was none.
		fields = append(fields, strings.Fields(message[start:])...)
	}
	return fields
}
