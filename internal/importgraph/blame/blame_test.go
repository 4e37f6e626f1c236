package blame_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph/blame"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAnchor(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		base, head files
		deleted    string
		finding    finding.Finding
		want       finding.Anchor
	}{
		"the imported file, at the line that names the function": {
			base: files{"use.ts": "import {total} from './cart'\ntotal(1)\n", "cart.ts": "// a\n\nexport const total = (n: number) => n\n", "a.ts": "1\n"},
			head: files{"cart.ts": "// b\n\nexport const total = (n: string) => n\n", "a.ts": "total\n"},

			finding: finding.Finding{File: "use.ts", Line: 2, Title: "Argument of type 'number' is not assignable"},
			want:    finding.Anchor{File: "cart.ts", Line: 3},
		},
		"a file behind a barrel before a nearer one that shares no name": {
			base: files{
				"use.ts": "import './log'\nimport type {Price} from './index'\nlet p: Price = 1\n", "log.ts": "1\n",
				"index.ts": "export * from './price'\n", "price.ts": "export type Price = number\n",
			},
			head: files{"log.ts": "2\n", "price.ts": "export type Price = string\n"},

			finding: finding.Finding{File: "use.ts", Line: 3, Title: "Type 'number' is not assignable to type 'string'"},
			want:    finding.Anchor{File: "price.ts", Line: 1},
		},
		"a deleted module": {
			base:    files{"use.py": "import log\nimport cart\n", "cart.py": "x = 1\n", "log.py": "y = 1\n"},
			head:    files{"log.py": "y = 2\n"},
			deleted: "cart.py",

			finding: finding.Finding{File: "use.py", Line: 2, Title: `Cannot find module named "cart"`},
			want:    finding.Anchor{File: "cart.py"},
		},
		"another file of a Go package, where the function was": {
			base: files{"go.mod": "module m\n", "p/use.go": "package p\nvar _ = Total()\n", "p/cart.go": "package p\nfunc Total() int\nvar A int\n"},
			head: files{"p/cart.go": "package p\nvar A int\n"},

			finding: finding.Finding{File: "p/use.go", Line: 2, Title: "undefined: Total"},
			want:    finding.Anchor{File: "p/cart.go", Line: 2},
		},
		"a language with no import graph": {
			base: files{"src/main.rs": "cart::total(1);\n", "src/a.rs": "1\n", "src/cart.rs": "pub fn total(n: i32) {}\n"},
			head: files{"src/a.rs": "2\n", "src/cart.rs": "pub fn total() {}\n"},

			finding: finding.Finding{File: "src/main.rs", Line: 1, Title: "this function takes 0 arguments"},
			want:    finding.Anchor{File: "src/cart.rs", Line: 1},
		},
		"the compiler's settings": {
			base: files{"use.ts": "let f = x => x\n", "tsconfig.json": "{\n}\n", "README.md": "a\n"},
			head: files{"tsconfig.json": "{\n\"compilerOptions\": {\"strict\": true}\n}\n", "README.md": "x\n"},

			finding: finding.Finding{File: "use.ts", Line: 1, Title: "Parameter 'x' implicitly has an 'any' type"},
			want:    finding.Anchor{File: "tsconfig.json", Line: 2},
		},
		"none in a changed file": {
			base: files{"use.ts": "import './cart'\n", "cart.ts": "1\n"},
			head: files{"use.ts": "import './cart'\nx\n", "cart.ts": "2\n"},

			finding: finding.Finding{File: "use.ts", Line: 2, Title: "Cannot find name 'x'"},
		},
		"none if nothing related changed": {
			base: files{"use.ts": "x\n"},
			head: files{"README.md": "x\n"},

			finding: finding.Finding{File: "use.ts", Line: 1, Title: "Cannot find name 'x'"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := testenv.NewRepo(t)
			base := r.Commit(c.base)
			if c.deleted != "" {
				if err := os.Remove(filepath.Join(r.Dir, c.deleted)); err != nil {
					t.Fatal(err)
				}
			}
			r.Commit(c.head)
			changed, err := change.Open(t.Context(), change.Spec{Dir: r.Dir, Comparison: change.Commits, Base: base})
			if err != nil {
				t.Fatal(err)
			}
			defer changed.Close()
			compiler := check.Check{Name: "compiler", Anchor: blame.Anchor}
			compiler.Run = func(context.Context, *check.Pass) (check.Outcome, error) {
				return check.Outcome{Head: []finding.Finding{c.finding}}, nil
			}
			result := check.Run(t.Context(), check.Pass{Change: changed}, []check.Check{compiler})
			if len(result.Findings) != 1 || result.Findings[0].Anchor != c.want {
				t.Errorf("got %+v, want the anchor %+v", result.Findings, c.want)
			}
		})
	}
}
