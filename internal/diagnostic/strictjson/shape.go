// Package strictjson lets one Go type be both the JSON Schema that a model is given and the reader
// that holds its answer to it, with errors that name the field.
//
// A type is built from structs, slices, pointers, strings, booleans, ints and float64s. Each
// field has a json tag and may have a shape tag, a comma-separated list of:
//
//	optional    it may be missing or null, and is then the zero value
//	nullable    it may be null
//	nonblank    a string, or each string of a list, must hold more than white space
//	enum=a|b    a string must be one of these, in any letter case
//	min=N       the least number, or the fewest items
//	max=N       the greatest number, or the most characters
package strictjson

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// field is a struct field with its rules.
type field struct {
	name                         string
	index                        int
	optional, nullable, nonblank bool
	enum                         []string
	min, max                     *float64
}

// item is the rules for each item of a list.
func (f field) item() field { return field{nonblank: f.nonblank, enum: f.enum} }

var fieldCache sync.Map // reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	fields := make([]field, t.NumField())
	for i := range fields {
		fields[i] = parseTag(i, t.Field(i).Tag)
	}
	fieldCache.Store(t, fields)
	return fields
}

func parseTag(index int, tag reflect.StructTag) field {
	f := field{index: index}
	f.name, _, _ = strings.Cut(tag.Get("json"), ",")
	for rule := range strings.SplitSeq(tag.Get("shape"), ",") {
		name, value, _ := strings.Cut(rule, "=")
		number, _ := strconv.ParseFloat(value, 64)
		switch name {
		case "":
		case "optional":
			f.optional = true
			f.nullable = true
		case "nullable":
			f.nullable = true
		case "nonblank":
			f.nonblank = true
		case "enum":
			f.enum = strings.Split(value, "|")
		case "min":
			f.min = &number
		case "max":
			f.max = &number
		default:
			panic("strictjson: unknown rule " + rule)
		}
	}
	return f
}
