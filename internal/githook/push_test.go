package githook

import (
	"slices"
	"strings"
	"testing"
)

func TestParseUpdates(t *testing.T) {
	for _, length := range []int{40, 64} {
		a, b, null := strings.Repeat("a", length), strings.Repeat("b", length), strings.Repeat("0", length)
		got, err := parseUpdates([]string{
			"HEAD@{1 day ago} " + a + " refs/heads/old " + b, "", "refs/heads/new " + a + " refs/heads/new " + null,
			"(delete) " + null + " refs/heads/gone " + b,
		})
		if want := []update{{"refs/heads/old", b, a}, {"refs/heads/new", "", a}}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func FuzzParseUpdates(f *testing.F) {
	f.Add("a " + strings.Repeat("a", 40) + " b " + strings.Repeat("0", 40))
	f.Fuzz(func(t *testing.T, line string) {
		updates, _ := parseUpdates([]string{line})
		for _, u := range updates {
			if !isObjectID(u.to) || isNull(u.to) || u.from != "" && !isObjectID(u.from) {
				t.Errorf("%q gives git the argument %+v", line, u)
			}
		}
	})
}
