package resolve

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/gatepost/gatepost/internal/project/jsonc"
)

// readJSON fills in settings from a file that may hold comments and trailing commas. A field of an
// unexpected type is left empty, as the toolchains do; a syntax error is noted as a problem.
func readJSON[T any](r *Resolver, file string) T {
	settings, err := jsonc.Decode[T](r.text(file))
	if err != nil {
		r.problems[file] = err.Error()
	}
	return settings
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
