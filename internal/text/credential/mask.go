package credential

import (
	"strings"

	"github.com/gatepost/gatepost/internal/text/secret"
)

// Mask returns a text with [secret.Mask] in the place of each token, and of each password in a URL that
// looks generated.
func Mask(text string) string {
	var masked strings.Builder
	done := 0
	lineStart := 0
	for line := range strings.Lines(text) {
		for _, found := range Find([]byte(line), true) {
			if lineStart+found.Start >= done {
				masked.WriteString(text[done : lineStart+found.Start])
				masked.WriteString(secret.Mask)
			}
			done = max(done, lineStart+found.End)
		}
		lineStart += len(line)
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}
