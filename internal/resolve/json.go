package resolve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// readJSON fills in settings from a file that may hold comments and trailing commas. A field of an
// unexpected type is left empty, as the toolchains do; a syntax error is noted as a problem.
func readJSON[T any](r *Resolver, file string) (settings T) {
	data := plainJSON(r.text(file))
	if len(bytes.TrimSpace(data)) == 0 {
		return settings
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &settings)); ok {
		line := bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")) + 1
		r.problems[file] = fmt.Sprintf("line %d: %v", line, syntax)
	}
	return settings
}

// plainJSON blanks out comments and trailing commas.
func plainJSON(text string) []byte {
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

// stringList is a list of strings that may be written as one string.
type stringList []string

func (l *stringList) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*l = stringList{one}
		return nil
	}
	_ = json.Unmarshal(data, (*[]string)(l)) // any other type is left empty
	return nil
}

// target is a value in a package's exports or imports: a path, a list, or an object whose order matters.
type target struct {
	path    string
	keys    []string // nil for a list
	choices []target
}

func (t *target) UnmarshalJSON(data []byte) error {
	return t.decode(json.NewDecoder(bytes.NewReader(data)))
}

func (t *target) decode(decoder *json.Decoder) error {
	first, err := decoder.Token()
	opener, nested := first.(json.Delim)
	if !nested {
		t.path, _ = first.(string)
		return err
	}
	for decoder.More() {
		if opener == '{' {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			t.keys = append(t.keys, fmt.Sprint(key))
		}
		var choice target
		if err := choice.decode(decoder); err != nil {
			return err
		}
		t.choices = append(t.choices, choice)
	}
	_, err = decoder.Token()
	return err
}
