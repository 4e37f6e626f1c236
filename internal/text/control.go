package text

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsMostlyText reports whether the NULs near the start of decoded content, if any, are a stray few.
// In UTF-16 without a byte order mark, a third or more of the bytes are NULs.
func IsMostlyText(decoded []byte) bool {
	start := decoded[:min(len(decoded), SniffLength)]
	return bytes.Count(start, []byte{0})*4 <= len(start)
}

// Inert escapes what could steer a terminal, and keeps every other byte: tabs, line endings, and
// text that is not UTF-8. It is Printable for output that programs read too, such as a patch.
func Inert(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		isLayout := r == '\t' || r == '\n' || r == '\f' || strings.HasPrefix(s, "\r\n")
		if !isLayout && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(Printable(s[:size]))
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}
