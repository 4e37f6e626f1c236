package python

import (
	"slices"
	"strings"
	"testing"
)

func TestScopes(t *testing.T) {
	mypy := func(name, content string) func(string) bool { return readMypyScope(name, []byte(content)).covers }
	pyright := func(name, content string) func(string) bool { return readPyrightScope(name, []byte(content)).covers }
	for i, c := range []struct {
		covers func(string) bool
		want   string
	}{
		{mypy("mypy.ini", "[mypy]\n"), "src/app/a.py src/gen/b.py tests/c.py"},
		{mypy("mypy.ini", "[mypy]\r\nfiles = src/app,\r\n  tests/*.py\r\n"), "src/app/a.py tests/c.py"},
		{mypy("setup.cfg", "[mypy]\nexclude = (?x)(\n  /gen/ # made\n  | ^tests\n  )\n"), "src/app/a.py"},
		{mypy("pyproject.toml", "[tool.mypy]\npackages = ['app']\n"), "src/app/a.py"},
		{pyright("pyproject.toml", "[tool.pyright]\ninclude = ['./src']\nexclude = ['**/gen']\n"), "src/app/a.py"},
		{pyright("pyrightconfig.json", `{"ignore": ["tests"]} // why`), "src/app/a.py src/gen/b.py"},
	} {
		covered := slices.DeleteFunc([]string{"src/app/a.py", "src/gen/b.py", "tests/c.py"}, func(file string) bool { return !c.covers(file) })
		if got := strings.Join(covered, " "); got != c.want {
			t.Errorf("case %d covers %q, want %q", i, got, c.want)
		}
	}
}
