package finding

import "github.com/gatepost/gatepost/internal/text/code"

// How many characters of code, without layout, go into Lead and Trail. Boilerplate such as
// "} catch (e) {" is far shorter.
const (
	leadLength  = 48
	trailLength = 96
)

// topLevel is the Scope of code outside any function.
const topLevel = "0"

// Hasher hashes the findings of one file. It is safe for concurrent use.
type Hasher struct {
	lines  []string
	tokens []code.Token
	scopes []*code.Scope
}

// NewHasher reads a file's lines, which may be nil.
func NewHasher(lines []string) *Hasher {
	return &Hasher{lines, code.Tokens(lines), code.Scopes(lines)}
}

// Hash is [Finding.Hash], and also fills the hashes that take a reading of the whole file.
func (h *Hasher) Hash(f *Finding) {
	f.Hash(h.lines)
	if f.Line < 1 || f.Line > len(h.lines) {
		return
	}
	f.Hashes.Scope = topLevel
	tokens := h.tokens
	scope := h.scopes[f.Line-1]
	if scope != nil {
		f.Hashes.Scope = digest(lineDigits/2, scope.Name)
		tokens = tokens[code.Search(tokens, scope.First, 0):code.Search(tokens, scope.Last+1, 0)]
	}
	at := code.Search(tokens, f.Line, f.Column)
	f.Hashes.Lead = hashTokens(tokens, at-1, -1, leadLength)
	f.Hashes.Trail = hashTokens(tokens, at, +1, trailLength)
}

// hashTokens hashes so many characters of the tokens from an index on, or nothing if there are none.
func hashTokens(tokens []code.Token, from, step, length int) string {
	text := make([]byte, 0, 2*trailLength)
	for i := from; i >= 0 && i < len(tokens) && length > 0; i += step {
		word := tokens[i].Text
		text = append(text, word[:min(len(word), trailLength)]...)
		length -= len(word)
	}
	if len(text) == 0 {
		return ""
	}
	return digest(lineDigits/2, string(text))
}
