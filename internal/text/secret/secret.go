// Package secret keeps the text of secrets out of other text.
//
// A scanner says where a secret is, seldom where it ends. So a [Set] learns all the values there
// that could be one, and then blanks them wherever they turn up, whole or cut short.
package secret

import (
	"strings"
	"unicode"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// Mask stands in for a secret.
const Mask = "[secret]"

const (
	// pieceLength is the shortest part of a long secret that is recognised.
	pieceLength = 12
	// shortest is the length of the shortest secret.
	shortest = 4
	// shortestBeside is that for a value on a line that has a likelier secret.
	shortestBeside = 8
	// reach is how many bytes on each side of its place a secret is looked for.
	reach = 300
)

// Set is some secrets. The zero value is empty.
type Set struct {
	// pieces holds each pieceLength bytes of the long secrets, and the short ones whole.
	pieces map[string]struct{}
	// hasShort tells the lengths of the short ones.
	hasShort [pieceLength]bool
}

// Empty reports whether the set has learnt nothing.
func (s *Set) Empty() bool { return len(s.pieces) == 0 }

func (s *Set) add(value string) {
	if s.pieces == nil {
		s.pieces = map[string]struct{}{}
	}
	if len(value) < pieceLength {
		s.pieces[value] = struct{}{}
		s.hasShort[len(value)] = true
	}
	for i := 0; i+pieceLength <= len(value); i++ {
		s.pieces[value[i:i+pieceLength]] = struct{}{}
	}
}

func isKeyRune(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("+/_-", r))
}

// looksRandom reports whether a word changes between digits, capitals and small letters more often
// than a name does, or has digits and is as long as a key.
func looksRandom(word string) bool {
	const keyLength = 20
	if len(word) < pieceLength {
		return false
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		previous, r := rune(word[i-1]), rune(word[i])
		if unicode.IsDigit(previous) != unicode.IsDigit(r) || unicode.IsLower(previous) && unicode.IsUpper(r) {
			changes++
		}
	}
	return 5*changes >= len(word) || len(word) >= keyLength && strings.ContainsAny(word, "0123456789")
}

// LearnKeys adds the words of a text that look like keys or tokens, and reports whether there were any.
func (s *Set) LearnKeys(text string) bool {
	found := false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isKeyRune(r) }) {
		if looksRandom(word) {
			s.add(word)
			found = true
		}
	}
	return found
}

var (
	// quoted matches a string, and the colon that would make it a name.
	quoted = lazy.Regexp(`(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|` + "`([^`]*)`" + `)(\s*:)?`)
	// unquoted matches the text of an XML element, or the value of a setting.
	unquoted = lazy.Regexp(`>([^\s<>]+)</|[=:]\s*([^\s"'` + "`" + `(){}=/][^\s"'` + "`" + `(){};]*)(?:[\s;]|$)`)
	// password matches that of an address.
	password = lazy.Regexp(`://[^\s:/@]*:([^\s@]+)@`)
)

// LearnQuoted adds the keys in a message and what it quotes.
func (s *Set) LearnQuoted(message string) { s.learn(message, nil) }

// learnValues adds the keys in some code, its strings, and the values that it assigns.
func (s *Set) learnValues(code string) {
	var values []string
	for _, match := range unquoted().FindAllStringSubmatch(code, -1) {
		values = append(values, match[1]+match[2])
	}
	for _, match := range password().FindAllStringSubmatch(code, -1) {
		values = append(values, match[1])
	}
	s.learn(code, values)
}

// learn adds the keys and the strings in a text, and some more values from it.
func (s *Set) learn(text string, values []string) {
	least := shortest
	if s.LearnKeys(text) {
		least = shortestBeside
	}
	for _, match := range quoted().FindAllStringSubmatch(text, -1) {
		isName := match[4] != ""
		if !isName {
			values = append(values, match[1]+match[2]+match[3])
		}
	}
	for _, value := range values {
		if len(value) >= least {
			s.add(value)
		}
	}
}

// LearnAt adds what could be the secret that starts at a byte offset of a line.
func (s *Set) LearnAt(line string, offset int) {
	if len(line) <= 2*reach {
		s.learnValues(line)
	} else {
		// In minified code only the opening quote is sure to belong to it.
		s.learnValues(line[max(offset-1, 0):min(offset+reach, len(line))])
	}
	rest := line[offset:min(offset+reach, len(line))]
	word := strings.TrimSpace(rest)
	isLastWord := !strings.ContainsAny(word, " \t\"'`=")
	if isLastWord && len(word) >= shortest {
		s.add(word)
	}
}

// Redact returns a text with Mask in the place of each secret.
func (s *Set) Redact(text string) string {
	if s.Empty() {
		return text
	}
	var b strings.Builder
	// Everything before done is written or masked.
	done := 0
	for i := range len(text) {
		length := s.lengthAt(text, i)
		if length == 0 {
			continue
		}
		if i > done || done == 0 {
			b.WriteString(text[done:i])
			b.WriteString(Mask)
		}
		done = max(done, i+length)
	}
	if done == 0 {
		return text
	}
	return strings.ToValidUTF8(b.String()+text[done:], "")
}

// lengthAt returns how much of a secret starts at an index. A short one must be a word of its own.
func (s *Set) lengthAt(text string, i int) int {
	has := func(length int) bool {
		_, ok := s.pieces[text[i:i+length]]
		return ok
	}
	if i+pieceLength <= len(text) && has(pieceLength) {
		return pieceLength
	}
	inWordOrMask := i > 0 && (isAlphanumeric(text[i-1]) || strings.HasPrefix(text[i-1:], Mask))
	if inWordOrMask {
		return 0
	}
	for length := min(pieceLength-1, len(text)-i); length >= shortest; length-- {
		endsWord := i+length == len(text) || !isAlphanumeric(text[i+length])
		if s.hasShort[length] && endsWord && has(length) {
			return length
		}
	}
	return 0
}

func isAlphanumeric(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}
