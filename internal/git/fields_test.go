package git

import (
	"slices"
	"testing"
)

func TestFieldsAreTheSameHoweverTheOutputIsCut(t *testing.T) {
	for out, want := range map[string][]string{
		"":                        nil,
		"\x00":                    {""},
		"one\x00\x00three\x00":    {"one", "", "three"},
		"one\x00two\x00unended\n": {"one", "two", "unended\n"},
	} {
		for size := 1; size <= len(out)+1; size++ {
			var w fieldWriter
			for piece := range slices.Chunk([]byte(out), size) {
				_, _ = w.Write(piece)
			}
			if got := w.fields(); !slices.Equal(got, want) {
				t.Errorf("%q in pieces of %d: %q, want %q", out, size, got, want)
			}
		}
	}
}
