// Package jsonc reads JSON with comments and trailing commas, as tsconfig.json has them.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// Decode reads settings. Empty text and values of another type than expected are left out; only bad
// syntax is an error.
func Decode[T any](content string) (settings T, err error) {
	data := plain(content)
	if len(bytes.TrimSpace(data)) == 0 {
		return settings, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &settings)); ok {
		return settings, fmt.Errorf("line %d: %w", text.LineAt(data, syntax.Offset), syntax)
	}
	return settings, nil
}

// plain blanks out comments and trailing commas.
func plain(text string) []byte {
	data := []byte(text)
	comma := -1
	for i := 0; i < len(data); i++ {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "//"):
			i += blankThrough(data[i:], "\n") - 1
		case strings.HasPrefix(rest, "/*"):
			i += blankThrough(data[i:], "*/") - 1
		case data[i] == ',':
			comma = i
		case (data[i] == '}' || data[i] == ']') && comma >= 0:
			data[comma], comma = ' ', -1
		case data[i] == '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			comma = -1
		case data[i] > ' ':
			comma = -1
		}
	}
	return data
}

// blankThrough blanks the comment at the start of data, but for its line breaks, and returns its length.
func blankThrough(data []byte, closer string) int {
	length := len(data)
	if n := bytes.Index(data[2:], []byte(closer)); n >= 0 {
		length = 2 + n + len(closer)
	}
	for i, b := range data[:length] {
		if b != '\n' {
			data[i] = ' '
		}
	}
	return length
}

// Strings is a list of strings that may be written as one string.
type Strings []string

// UnmarshalJSON reads a string or a list of them.
func (l *Strings) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*l = Strings{one}
		return nil
	}
	_ = json.Unmarshal(data, (*[]string)(l)) // any other type is left empty
	return nil
}
