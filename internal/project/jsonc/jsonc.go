// Package jsonc reads settings from JSON with comments and trailing commas, as tsconfig.json has them. The
// syntax is hujson's business; this package is as forgiving as the tools that own such files.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/gatepost/gatepost/internal/text"
)

// maxBrackets keeps hujson's recursive parser inside its stack. Plain JSON does not go through it.
const maxBrackets = 100_000

// Decode reads settings. Empty text and values of another type than expected are left out; only bad
// syntax is an error, which names its line.
func Decode[T any](content string) (T, error) {
	var settings T
	if syntaxError(json.Unmarshal([]byte(content), &settings)) == nil {
		return settings, nil
	}
	data, err := Standardize(content)
	if err != nil || data == nil {
		return settings, err
	}
	if syntax := syntaxError(json.Unmarshal(data, &settings)); syntax != nil {
		return settings, fmt.Errorf("line %d: %w", text.LineAt(data, syntax.Offset), syntax)
	}
	return settings, nil
}

func syntaxError(err error) *json.SyntaxError {
	syntax, _ := errors.AsType[*json.SyntaxError](err)
	return syntax
}

// Standardize blanks out comments and trailing commas, so that every line keeps its number. It returns
// nil for text that holds no value. An error starts with "line N: " if the place is known.
func Standardize(content string) ([]byte, error) {
	if strings.Count(content, "[")+strings.Count(content, "{") > maxBrackets {
		return nil, fmt.Errorf("it is not plain JSON, and has more than %d opening brackets", maxBrackets)
	}
	// Unlike tsc, hujson refuses a comment that is not UTF-8, and one that the end of the text closes.
	content = strings.ToValidUTF8(content, "\ufffd")
	lastLine := content[strings.LastIndexByte(content, '\n')+1:]
	if strings.Contains(lastLine, "//") {
		content += "\n"
	}
	data, err := hujson.Standardize([]byte(content))
	if err == nil {
		return data, nil
	}
	if isBlank(content) {
		return nil, nil
	}
	return nil, withLine(err)
}

// isBlank reports whether text holds only comments and white space.
func isBlank(content string) bool {
	data, err := hujson.Standardize([]byte(content + " null"))
	return err == nil && string(bytes.TrimSpace(data)) == "null"
}

// withLine rewords one of hujson's errors, which give their line only as text.
func withLine(err error) error {
	var line int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
	cause := errors.Unwrap(err)
	if line == 0 || cause == nil {
		return err
	}
	// An unclosed string is quoted up to the next quote, however far away.
	first, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("line %d: %s", line, text.Clip(strings.TrimSpace(first), 200))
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
