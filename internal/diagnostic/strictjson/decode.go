package strictjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text"
)

// Keys says what becomes of a key that the type does not have.
type Keys bool

// The policies for unknown keys.
const (
	AnyKeys     Keys = false
	NoOtherKeys Keys = true
)

// Decode reads data as a T.
func Decode[T any](data []byte, keys Keys) (*T, error) {
	var document any
	if err := Unmarshal(data, &document); err != nil {
		return nil, err
	}
	value := new(T)
	d := decoder{keys: keys}
	d.fill(reflect.ValueOf(value).Elem(), document, "", field{})
	if err := d.Err(); err != nil {
		return nil, err
	}
	return value, nil
}

// Unmarshal is json.Unmarshal for a file that someone else saved. Its error tells an empty file,
// prose and a cut-off document apart.
func Unmarshal[T any](data []byte, value *T) error {
	data = bytes.TrimRight(text.Decode(data), " \t\r\n")
	err := json.Unmarshal(data, value)
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s on line %d cannot be a JSON %s", cmp.Or(misfit.Field, "the document"), text.LineAt(data, misfit.Offset), misfit.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return explainSyntax(data, syntax)
	}
	return err
}

func explainSyntax(data []byte, syntax *json.SyntaxError) error {
	start := bytes.TrimSpace(data)
	failsAtEnd := int(syntax.Offset) >= len(data) && !bytes.HasSuffix(data, []byte("}"))
	switch {
	case len(start) == 0:
		return errors.New("it is empty: want JSON")
	case start[0] != '{' && start[0] != '[':
		return fmt.Errorf("it is not JSON: it starts with %q", text.Clip(string(start[:min(len(start), 200)]), 40))
	case failsAtEnd || strings.Contains(syntax.Error(), "unexpected end"):
		return fmt.Errorf("its JSON is cut off after %s", text.Count(len(data), "byte"))
	}
	return fmt.Errorf("invalid JSON on line %d: %w", text.LineAt(data, syntax.Offset), syntax)
}

// decoder copies a parsed JSON document into a Go value, and collects all that does not fit.
type decoder struct {
	Problems
	keys Keys
}

// fill stores a JSON value in into. path names it in messages.
func (d *decoder) fill(into reflect.Value, value any, path string, rules field) {
	if value == nil && rules.nullable {
		return
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if !fits(value, into.Kind()) {
		shown, _ := json.Marshal(value)
		d.Addf("%s is %s: want a JSON %s", cmp.Or(path, "the document"), text.Clip(string(shown), 40), typeName(into.Type()))
		return
	}
	switch value := value.(type) {
	case map[string]any:
		d.object(into, value, path)
	case []any:
		d.list(into, value, path, rules)
	case string:
		into.SetString(d.text(value, path, rules))
	case bool:
		into.SetBool(value)
	case float64:
		d.number(value, path, rules)
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
	}
}

// fits reports whether a JSON value can be stored in a Go value of this kind.
func fits(value any, kind reflect.Kind) bool {
	switch value := value.(type) {
	case map[string]any:
		return kind == reflect.Struct
	case []any:
		return kind == reflect.Slice
	case string:
		return kind == reflect.String
	case bool:
		return kind == reflect.Bool
	case float64:
		return kind == reflect.Float64 || kind == reflect.Int && isInteger(value)
	}
	return false
}

func isInteger(n float64) bool { return n == math.Trunc(n) && math.Abs(n) <= math.MaxInt32 }

func (d *decoder) object(into reflect.Value, object map[string]any, path string) {
	if path != "" {
		path += "."
	}
	for _, f := range fieldsOf(into.Type()) {
		if value, ok := take(object, f.name); ok {
			d.fill(into.Field(f.index), value, path+f.name, f)
		} else if !f.optional {
			d.Addf("%s%s is missing", path, f.name)
		}
	}
	if d.keys == NoOtherKeys {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			d.Addf("%s%s is not a key of this format", path, text.Clip(key, 40))
		}
	}
}

// take removes a key from an object and returns its value. As in encoding/json, the key may be in
// another letter case. Of several such keys, the exact one wins, then the first in sorted order.
func take(object map[string]any, name string) (any, bool) {
	key := name
	_, found := object[name]
	if !found {
		for other := range object {
			if strings.EqualFold(other, name) && (!found || other < key) {
				key = other
				found = true
			}
		}
	}
	value := object[key]
	delete(object, key)
	return value, found
}

func (d *decoder) list(into reflect.Value, items []any, path string, rules field) {
	if rules.min != nil && float64(len(items)) < *rules.min {
		d.Addf("%s has %s: want at least %g", path, text.Count(len(items), "item"), *rules.min)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.fill(into.Index(i), item, fmt.Sprintf("%s[%d]", path, i), rules.item())
	}
}

func (d *decoder) text(s, path string, rules field) string {
	for _, choice := range rules.enum {
		if strings.EqualFold(strings.TrimSpace(s), choice) {
			return choice
		}
	}
	switch {
	case rules.enum != nil:
		d.Addf("%s is %q: want one of %s", path, text.Clip(s, 40), strings.Join(rules.enum, ", "))
	case rules.nonblank && strings.TrimSpace(s) == "":
		d.Addf("%s is blank", path)
	case rules.max != nil && float64(utf8.RuneCountInString(s)) > *rules.max:
		d.Addf("%s has %d characters: want at most %g", path, utf8.RuneCountInString(s), *rules.max)
	}
	return s
}

func (d *decoder) number(n float64, path string, rules field) {
	switch {
	case rules.min != nil && n < *rules.min:
		d.Addf("%s is %g: want at least %g", path, n, *rules.min)
	case rules.max != nil && n > *rules.max:
		d.Addf("%s is %g: want at most %g", path, n, *rules.max)
	}
}
