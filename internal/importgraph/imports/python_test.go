package imports

import (
	"strings"
	"testing"
)

func pythonCases() []scanCase {
	return []scanCase{
		{"forms", "a.py", "import a.b as c, d\nfrom e.f import (g as h,\n  i,)\nfrom .. import j; from ...k import *\nfrom.l import \\\n  m",
			"1 load a.b; 1 load d; 2 load e.f g; 2 load e.f i; 4 load .. j; 4 load ...k; 5 load .l m"},
		{"functions", "a.py", "def f(x: int = 1) -> dict[str, int]:\n    class K:\n        import a\nasync def g(): import b\nclass K:\n\timport c\n\tdef m(self):\n\t\timport d\n\n# note\n\timport e\nimport f",
			"3 lazy a; 4 lazy b; 6 load c; 8 lazy d; 11 load e; 12 load f"},
		{"blocks that run", "a.py", "try: import a\nexcept* E:\n  import b\nif x := lambda: 1: import c\nmatch x:\n  case {1: y}: import d\nmatch: int = 1",
			"1 load a; 3 load b; 4 load c; 6 load d"},
		{"type checking", "a.py", "if TYPE_CHECKING:\n  import a\n  def f(): import b\nelse:\n  import c\nif (typing.TYPE_CHECKING): import d\nif x and t.TYPE_CHECKING: import e\nif x or TYPE_CHECKING: import f\nif x: pass\nelif TYPE_CHECKING: import g",
			"2 type a; 3 type b; 5 load c; 6 type d; 7 type e; 8 load f; 10 type g"},
		{"type checking by another name", "a.py", "from typing import TYPE_CHECKING as TC\nif TC: import a", "1 load typing TYPE_CHECKING; 2 type a"},
		{"not type checking", "a.py", "if not TYPE_CHECKING:\n  import a\nelif x:\n  import b\nelse:\n  import c\nif x: pass\nelse: import d\nif not TYPE_CHECKING and x: pass\nelse: import e",
			"2 load a; 4 type b; 6 type c; 8 load d; 10 load e"},
		{"main", "a.py", "if __name__ == '__main__':\n  import a\nelse:\n  import b\nlazy import c\nlazy = 1", "2 lazy a; 4 load b; 5 lazy c"},
		{"near misses", "a.py", "'''\nimport a\n'''\n# import b\nx = r'\\'import c', \"\\\nimport d\"\nraise E \\\n  from e\ny = (yield\nfrom f)\nimport g", "11 load g"},
		{"f-strings", "a.py", "x = f'{d['k']:{w}#x} {{ \\N{EM DASH} {f\"{'\"'}\"!r}' rf'\\{a}' f'{a:\">3}'\nif'a': import b", "2 load b"},
		{"not ASCII", "a.py", "é = 'ü'; import größe", "1 load größe"},
		{"no-break space", "a.py", "import\u00a0a", `! line 1: unexpected "\u00a0"`},
		{"open string", "a.py", "import a\nx = 'b\nimport c", "1 load a; ! line 2: the string is never closed"},
		{"open bracket", "a.py", "import a\ndef f(:\n  pass", "1 load a; ! line 2: '(' is never closed"},
		{"wrong bracket", "a.py", "x = (1]", "! line 1: unmatched ']'"},
		{"unfinished", "a.py", "x = 1 == 2\ny = x +", "! line 2: '+' lacks an operand"},
		{"doubled", "a.py", "x = = 1", "! line 1: '=' lacks an operand"},
		{"unfinished in brackets", "a.py", "f(a +)", "! line 1: '+' lacks an operand"},
		{"no condition", "a.py", "if :\n  pass", "! line 1: 'if' lacks an operand"},
		{"no name", "a.py", "def (x):\n  pass", "! line 1: expected a name after 'def'"},
		{"two commas", "a.py", "f(a,,b)", "! line 1: unexpected ','"},
		{"lost comma", "a.py", "f(a\n  b)", "! line 2: expected an operator or a comma"},
		{"prose", "a.py", "Here is the code", "! line 1: expected an operator or a comma"},
		{"placeholder", "a.py", "x = $name", "! line 1: unexpected '$'"},
		{"odd but valid", "a.py", "def f(a, /, *, b): return 1if a else 'x' 'y'\ntype T = x[1:, ::2]\nprint 'two'\nx = lambda *, k: f'{k=}'\nimport a", "5 load a"},
		{"no colon", "a.py", "def f()\n  pass", "! line 1: expected ':'"},
		{"no body", "a.py", "if x:\nimport a", "2 load a; ! line 1: expected an indented block"},
		{"cut off", "a.py", "class A:\n", "! line 1: expected an indented block"},
		{"indent", "a.py", "x = 1\n  y = 2", "! line 2: unexpected indent"},
		{"dedent", "a.py", "if x:\n    y\n  z", "! line 3: the indentation matches no outer block"},
		{"no names", "a.py", "from a import", "! line 1: malformed import statement"},
		{"no import", "a.py", "from a", "! line 1: malformed import statement"},
		{"import as a value", "a.py", "x = import a", "! line 1: malformed import statement"},
		{"deep", "a.py", strings.Repeat("f'{", 300), "! line 1: f-strings nest too deep"},
	}
}

func TestPython(t *testing.T) { runCases(t, pythonCases()) }

func FuzzPython(f *testing.F) {
	for _, c := range pythonCases() {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := scanPython(text)
		lines := strings.Split(text, "\n")
		for _, imp := range file.Imports {
			statement := string([]rune(lines[imp.Line-1])[imp.Column-1:])
			if word := statement[:wordEnd(statement, 0)]; word != "import" && word != "from" && word != "lazy" {
				t.Fatalf("the import of %q starts at %q", imp.Spec, statement)
			}
		}
		if file.Problem != "" {
			return
		}
		// A file that parses leaves nothing open, so an import after it is at the top level.
		longer := scanPython(text + "\n\nimport last\n")
		if n := len(file.Imports); len(longer.Imports) != n+1 || longer.Imports[n].Kind != Load || longer.Problem != "" {
			t.Fatalf("with an import added: %s", describe(longer))
		}
	})
}
