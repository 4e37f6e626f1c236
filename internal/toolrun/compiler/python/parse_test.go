package python

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/toolrun/compiler/compilertest"
	"github.com/gatepost/gatepost/pkg/finding"
)

const tree = compilertest.Tree("/repo")

const sample = `a.py:2:1: error: Library stubs not installed for "yaml"  [import-untyped]
a.py:2:1: note: Hint: install them
a.py:9: note: Revealed type is "int"
b.py:4:10:4:12: error: Expected list[int]  [return-value]
c.py: error: Duplicate module named "c"
mypy: error: unrecognized arguments
`

func TestParseMypy(t *testing.T) {
	want := `lib/a.py:2:1 import-untyped Library stubs not installed for "yaml"|Hint: install them
lib/b.py:4:10 return-value Expected list[int]|
lib/c.py:0:0 mypy Duplicate module named "c"|
`
	for _, output := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		if diff := cmp.Diff(want, compilertest.Brief(parseMypy(tree, "lib", []byte(output)))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestPyrightsWarningIsMinorAndLeavesNoGap(t *testing.T) {
	const output = `{"summary": {}, "generalDiagnostics": [
		{"file": "/repo/a.py", "severity": "warning", "message": "Import a", "rule": "reportMissingImports"},
		{"file": "/repo/a.py", "severity": "information", "message": "Type of x"}]}`
	found, _ := parsePyright(tree, ".", []byte(output))
	if len(found) != 1 || found[0].Severity != finding.Minor || len(missingImports(found)) > 0 {
		t.Errorf("got %+v", found)
	}
}

func TestConfigure(t *testing.T) {
	type found struct{ Mypy, Targets, Pyright bool }
	for _, c := range []struct {
		name, text string
		want       found
	}{
		{"pyproject.toml", "[project]\nname = 'mypy'\n", found{}},
		{"pyproject.toml", "[tool.mypy]\n[tool.pyright]\n", found{Mypy: true, Pyright: true}},
		{"pyproject.toml", "[tool]\r\nmypy.files = ['src']\r\n", found{Mypy: true, Targets: true}},
		{"pyproject.toml", "[[tool.mypy.overrides]]\nmodule = 'x'\n", found{Mypy: true}},
		{"pyproject.toml", "[tool.mypy]\nstrict = \n", found{Mypy: true}},
		{"setup.cfg", "[mypy]\r\nstrict = True\r\n[options]\r\npackages = find:\r\n", found{Mypy: true}},
		{"setup.cfg", "[flake8]\n", found{}},
		{"mypy.ini", "[mypy]\npackages = shop\n", found{Mypy: true, Targets: true}},
	} {
		var p pyProject
		p.configure(c.name, []byte(c.text))
		if got := (found{p.mypy != "", p.hasTargets, p.pyright != ""}); got != c.want {
			t.Errorf("%s %q: got %+v, want %+v", c.name, c.text, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(`{"generalDiagnostics": [{"file": "/repo/a.py", "severity": "error", "message": "m"}], "summary": {}}`)
	f.Fuzz(func(t *testing.T, output string) {
		found, _ := parsePyright(tree, ".", []byte(output))
		for _, found := range append(found, parseMypy(tree, ".", []byte(output))...) {
			if found.Rule == "" {
				t.Fatalf("a finding without a rule in %q", output)
			}
		}
	})
}
