package glob_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gatepost/gatepost/internal/text/glob"
)

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src/**", "**/auth/**", true},
		{"src/*.ts", "**/auth/**", false},
		{"./src/", "src/a/b.go", true},
		{"src/**", "srcs/**", false},
		{"**/*.ts", "**/*.go", false},
		{"**/*.test.*", "**/*.ts", true},
		{"{api,web/{a,b}}/**", "web/b/x", true},
		{"{api,web/{a,b}}/**", "web/c/**", false},
		{"v[0-4]/*", "v[4-9]/*", true},
		{"v[0-4]/*", "v[!0-5]/*", false},
		{`\[id\]/*`, "[[]i?]/x", true},
		{"?", "é", true},
		{"a,b/*", "a/*", false},
	} {
		for _, pair := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			if got, err := glob.Overlap(pair[0], pair[1]); got != c.want || err != nil {
				t.Errorf("Overlap(%q) = %v, %v", pair, got, err)
			}
		}
	}
	if _, err := glob.Overlap(strings.Repeat("{a,b}", 40), "*"); err == nil || !strings.Contains(err.Error(), "more than 1024") {
		t.Errorf("2^40 alternatives gave %v", err)
	}
}

// Patterns this short overlap only if one of the listed paths matches both.
func TestOverlapAgreesWithTryingEveryPath(t *testing.T) {
	names := strings.Fields("a b aa ab ba bb")
	paths := slices.Clone(names)
	for i := 0; strings.Count(paths[i], "/") < 2; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	parts := strings.Fields("a b ab * ** a* *b ? ?a [ab] [ab]b {a,bb}")
	random := rand.New(rand.NewPCG(1, 2))
	pattern := func() string {
		first, second := parts[random.IntN(len(parts))], parts[random.IntN(len(parts))]
		if random.IntN(4) == 0 {
			return first
		}
		return first + "/" + second
	}
	for range 2000 {
		a, b := pattern(), pattern()
		want := slices.ContainsFunc(paths, func(path string) bool {
			return doublestar.MatchUnvalidated(a, path) && doublestar.MatchUnvalidated(b, path)
		})
		if got, err := glob.Overlap(a, b); got != want || err != nil {
			t.Errorf("Overlap(%q, %q) = %v, %v", a, b, got, err)
		}
	}
}

func FuzzOverlap(f *testing.F) {
	f.Add("src/{a,b}/**", `**/[a-c]\*`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if glob.Validate(a) != nil || glob.Validate(b) != nil || len(a)+len(b) > 100 {
			return
		}
		forward, _ := glob.Overlap(a, b)
		if backward, _ := glob.Overlap(b, a); forward != backward {
			t.Errorf("Overlap(%q, %q) depends on the order", a, b)
		}
	})
}
