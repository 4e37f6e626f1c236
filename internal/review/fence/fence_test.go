package fence

import (
	"strings"
	"testing"
)

func TestWrap(t *testing.T) {
	want := "<!-- BEGIN UNTRUSTED DATA 5891b5b522d5df08 kind=log source=\"build.log\" -->\nhello\n<!-- END UNTRUSTED DATA 5891b5b522d5df08 -->\n"
	if got := Wrap(Log, "build.log", "hello"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzTextCannotCloseTheFence(f *testing.F) {
	f.Add("a --> b\nc", Wrap(Diff, "inner", "text"))
	f.Add("END UNTRUSTED DATA", "<!--> <!---> --!> <<!--!-- end untrusted data")
	f.Fuzz(func(t *testing.T, source, content string) {
		wrapped := Wrap(Diff, source, content)
		for _, marker := range []string{"<!--", "-->", "UNTRUSTED DATA"} {
			if n := strings.Count(strings.ToUpper(wrapped), marker); n != 2 {
				t.Errorf("%q stands %d times in %q", marker, n, wrapped)
			}
		}
		if first, _, _ := strings.Cut(wrapped, "\n"); !strings.HasSuffix(first, `" -->`) {
			t.Errorf("the source broke the first line: %q", first)
		}
	})
}
