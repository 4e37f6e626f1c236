package move

import (
	"slices"
	"strings"
	"testing"
)

func TestTrailers(t *testing.T) {
	for message, want := range map[string][]string{
		"Move\n\nMove-Allow: a\nSigned-off-by: x\nMOVE-ALLOW :  'b c'  \n":               {"a", "b c"},
		"Squash\n\n* Move\n\n    Move-Allow: a,b\n\n* Tidy\n":                            {"a,b"},
		"\xff\xfeM\x00o\x00v\x00e\x00-\x00A\x00l\x00l\x00o\x00w\x00:\x00a\x00":           {"a"},
		"Explain the Move-Allow: a trailer\n# Move-Allow: b\n":                           nil,
		"Move\n; ------------------------ >8 ------------------------\n Move-Allow: a\n": nil,
	} {
		if got := trailers(message); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}

func FuzzTrailers(f *testing.F) {
	f.Add("Move\r\n\r\nMove-Allow: \"a\"\r\n")
	f.Fuzz(func(t *testing.T, message string) {
		for _, glob := range trailers(message) {
			if strings.Contains(glob, "\n") {
				t.Errorf("%q runs over a line", glob)
			}
		}
	})
}
