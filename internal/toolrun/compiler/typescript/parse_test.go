package typescript

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
)

const tree = compilertest.Tree("/repo")

const sample = `app/(shop)/[id].ts(1,86): error TS2345: Argument of type 'A' is not assignable.
  The types of 'a.b' are incompatible.
    Type 'string' is not assignable to type 'number'.
12:00:00 - Building project '/repo/b/tsconfig.json'...
    * b/tsconfig.json
error TS2688: Cannot find type definition file for 'node'.
` + "\x1b[96mb.ts\x1b[0m:\x1b[93m4\x1b[0m:\x1b[93m7\x1b[0m - \x1b[91merror\x1b[0m\x1b[90m TS2306: \x1b[0mFile '/repo/c.ts' is not a module.\n"

func TestParse(t *testing.T) {
	want := `app/(shop)/[id].ts:1:86 TS2345 Argument of type 'A' is not assignable.|The types of 'a.b' are incompatible.|  Type 'string' is not assignable to type 'number'.
:0:0 TS2688 Cannot find type definition file for 'node'.|
b.ts:4:7 TS2306 File 'c.ts' is not a module.|
`
	for _, output := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		if diff := cmp.Diff(want, compilertest.Brief(parse(tree, ".", []byte(output)))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheOrderOfAUnionIsNoPartOfAnError(t *testing.T) {
	subject := withSortedUnions("Type 'b | a' is not assignable to type 'c'.")
	if subject != withSortedUnions("Type 'a | b' is not assignable to type 'c'.") || subject == withSortedUnions("Type 'c' is not assignable to type 'a | b'.") {
		t.Errorf("got %q", subject)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range parse(tree, ".", []byte(text)) {
			if !strings.HasPrefix(found.Rule, "TS") {
				t.Fatalf("the rule %q in %q", found.Rule, text)
			}
		}
	})
}
