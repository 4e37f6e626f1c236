package strictjson

import (
	"encoding/json"
	"reflect"
)

// schema is the part of JSON Schema that every vendor's structured output takes. Lengths are
// left out for that reason: Decode enforces them.
type schema struct {
	Type                 json.RawMessage    `json:"type"`
	Enum                 []*string          `json:"enum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
}

// Schema returns the JSON Schema of T in the strict form: every property is required, the
// optional ones may be null, and no other is allowed.
func Schema[T any]() []byte {
	// A schema holds nothing that cannot be marshalled.
	data, _ := json.Marshal(describe(reflect.TypeFor[T](), field{}))
	return data
}

func describe(t reflect.Type, rules field) *schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &schema{Type: json.RawMessage(`"` + typeName(t) + `"`)}
	if rules.nullable {
		s.Type = json.RawMessage(`["` + typeName(t) + `","null"]`)
	}
	switch t.Kind() {
	case reflect.Slice:
		s.Items = describe(t.Elem(), rules.item())
	case reflect.Struct:
		s.Properties = map[string]*schema{}
		s.AdditionalProperties = new(false)
		for _, f := range fieldsOf(t) {
			s.Properties[f.name] = describe(t.Field(f.index).Type, f)
			s.Required = append(s.Required, f.name)
		}
	case reflect.String:
		for i := range rules.enum {
			s.Enum = append(s.Enum, &rules.enum[i])
		}
		if s.Enum != nil && rules.nullable {
			s.Enum = append(s.Enum, nil)
		}
	}
	return s
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return "object"
	case reflect.Slice:
		return "array"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int:
		return "integer"
	case reflect.Float64:
		return "number"
	}
	panic("strictjson: unsupported type " + t.String())
}
