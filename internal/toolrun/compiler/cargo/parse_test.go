package cargo

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
	"github.com/gatepost/gatepost/pkg/finding"
)

const tree = compilertest.Tree("/repo")

const sample = `printed by a macro
{"reason":"compiler-message","message":{"level":"warning","message":"unused","code":null,"spans":[]}}
{"reason":"compiler-message","message":{"level":"error","message":"mismatched types","code":{"code":"E0308"},"spans":[{"file_name":"/registry/m.rs","line_start":9,"is_primary":true,"label":"expected u32","expansion":{"span":{"file_name":"src/lib.rs","line_start":2,"column_start":5}}}]}}
{"reason":"compiler-message","target":{"src_path":"/repo/ws/src/main.rs"},"message":{"level":"error","message":"no place","code":null,"spans":[]}}
{"reason":"compiler-message","message":{"level":"error","message":"aborting due to 2 previous errors","spans":[]}}
`

func brief(output string) (lines string) {
	for _, e := range parseEvents([]byte(output)) {
		if f, ok := e.finding(tree, "ws"); ok {
			lines += compilertest.Brief([]finding.Finding{f})
		}
	}
	return lines
}

func TestFindings(t *testing.T) {
	want := "ws/src/lib.rs:2:5 E0308 mismatched types: expected u32|\nws/src/main.rs:0:0 rustc no place|\n"
	if diff := cmp.Diff(want, brief(sample)); diff != "" {
		t.Error(diff)
	}
}

func FuzzFindings(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, output string) {
		if once := brief(output + "\n"); brief(output+"\n"+output) != once+once {
			t.Fatalf("the lines of %q are not read one by one", output)
		}
	})
}
