package golang

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
)

const tree = compilertest.Tree("/repo")

const sample = `# example.com/m/a
a/a b.go:3:16: not enough arguments in call to B
	have ()
	want (int)
vet: ./e.go:2:9: syntax error: unexpected {, expected )
/repo/svc/d.go:2:8: package m/gone is not in std (/repo/gone)
/usr/go/x.go:7: undefined: y
a/a.go:9:1: too many errors
`

func TestParseDiagnostics(t *testing.T) {
	want := `svc/a/a b.go:3:16 go-compile not enough arguments in call to B|have ()|want (int)
svc/e.go:2:9 go-syntax syntax error: unexpected {, expected )|
svc/d.go:2:8 go-import package m/gone is not in std (gone)|
:0:0 go-compile undefined: y|in /usr/go/x.go:7
`
	for _, output := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		if diff := cmp.Diff(want, compilertest.Brief(parseDiagnostics(tree, "svc", output))); diff != "" {
			t.Error(diff)
		}
	}
}

func FuzzParseDiagnostics(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, output string) {
		if found := parseDiagnostics(tree, ".", output); len(found) > strings.Count(output, "\n")+1 {
			t.Fatalf("%d findings in %q", len(found), output)
		}
	})
}
