package diagnostic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatepost/gatepost/internal/text"
)

var errCutOff = errors.New("the report is cut off")

// decode reads one JSON value, and nothing after it.
func decode[T any](data []byte, into *T) error {
	if err := json.Unmarshal(data, into); err != nil {
		return explainJSON(data, err)
	}
	return nil
}

// decodeLarge is decode for a report that may have a hundred thousand records. It reads the bytes
// once where encoding/json does twice, and leaves it to decode to word what is wrong with them.
func decodeLarge[T any](data []byte, into *T) error {
	asLenient := jsonv2.JoinOptions(jsonv2.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if jsonv2.Unmarshal(data, into, asLenient) == nil {
		return nil
	}
	*into = *new(T)
	return decode(data, into)
}

// explainJSON words an error of encoding/json for the person who has the file.
func explainJSON(data []byte, err error) error {
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), isSyntax && endsEarly(data):
		return fmt.Errorf("%w: its JSON ends early", errCutOff)
	case isSyntax:
		return fmt.Errorf("invalid JSON on line %d: %w", text.LineAt(data, syntax.Offset), err)
	case isMismatch && mismatch.Field == "":
		return fmt.Errorf("found a JSON %s, want %s", mismatch.Value, jsonKind(mismatch.Type))
	case isMismatch:
		return fmt.Errorf("%s is a JSON %s, want %s", mismatch.Field, mismatch.Value, jsonKind(mismatch.Type))
	}
	return err
}

// endsEarly reports whether data is the start of a valid value. Unmarshal calls that a syntax
// error like any other, while a Decoder returns io.ErrUnexpectedEOF.
func endsEarly(data []byte) bool {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(data))).Decode(new(struct{}))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	default:
		return "a whole number"
	}
}
