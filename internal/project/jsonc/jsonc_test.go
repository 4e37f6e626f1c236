package jsonc

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

type settings struct{ A Strings }

func TestDecode(t *testing.T) {
	for content, want := range map[string][]string{
		`{"a": "//\"", /* b */ "c": [1, ], } // d`: {`//"`},
		`{"a": ["/*", ",]"]}`:                      {"/*", ",]"},
		"{\r\n// caf\xe9\r\n\"a\": [\"x\",\r\n]}":  {"x"},
		`{"a": 1}`:               nil,
		"":                       nil,
		"/* only */ // comments": nil,
	} {
		got, err := Decode[settings](content)
		if err != nil || !slices.Equal(got.A, want) {
			t.Errorf("%q: got %q, %v; want %q", content, got.A, err, want)
		}
	}
}

func TestErrorsNameTheirLine(t *testing.T) {
	for content, want := range map[string]string{
		"/* a\nb */ {\n\"a\": 1 \"b\": 2}":  `line 3: invalid character '"' after object value (expecting ',' or '}')`,
		"{\n\"a\": \"open,\n\"b\": 2}":      `line 2: invalid literal: "open,`,
		"{\n\"a\": [":                       "line 2: parsing value: unexpected EOF",
		"//\n" + strings.Repeat("[", 1<<20): "it is not plain JSON, and has more than 100000 opening brackets",
	} {
		if _, err := Decode[settings](content); err == nil || err.Error() != want {
			t.Errorf("%.40q: got %v, want %s", content, err, want)
		}
	}
}

func FuzzPlainJSON(f *testing.F) {
	f.Add(`{"a": "//\"", /* b */ "c": [1, ], } // d`)
	f.Add(`{"a": ["/*", ",]"]}`)
	f.Fuzz(func(t *testing.T, content string) {
		plain, err := Decode[settings](content)
		if !json.Valid([]byte(content)) {
			return
		}
		commented, commentedErr := Decode[settings]("/**/" + strings.ToValidUTF8(content, "\ufffd"))
		if err != nil || commentedErr != nil || len(plain.A) != len(commented.A) {
			t.Fatalf("%q gives %q, %v, and after a comment %q, %v", content, plain.A, err, commented.A, commentedErr)
		}
	})
}
