package mirror

import "strings"

// Reroot replaces the folder from with to, wherever text names it or something below it.
func Reroot(text, from, to string) string {
	var b strings.Builder
	for from != "" {
		before, after, found := strings.Cut(text, from)
		if !found {
			break
		}
		b.WriteString(before)
		if continuesName(before, len(before)-1) || continuesName(after, 0) {
			b.WriteString(from)
		} else {
			b.WriteString(to)
		}
		text = after
	}
	return b.String() + text
}

// continuesName reports whether the byte at i, if there is one, could be part of a file's name.
func continuesName(text string, i int) bool {
	return i >= 0 && i < len(text) && !strings.ContainsRune("/\\\"'`:;,=!()[]<> \t\r\n", rune(text[i]))
}
