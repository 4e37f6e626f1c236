package jsonc

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzPlainJSON(f *testing.F) {
	f.Add(`{"a": "//\"", /* b */ "c": [1, ], } // d`)
	f.Add(`{"a": ["/*", ",]"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		blanked := string(plain(text))
		if strings.Count(blanked, "\n") != strings.Count(text, "\n") || json.Valid([]byte(text)) && blanked != text {
			t.Fatalf("%q became %q", text, blanked)
		}
	})
}
