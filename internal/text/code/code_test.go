package code

import (
	"slices"
	"strings"
	"testing"
)

func texts(source string) []string { return Texts(Tokens(strings.Split(source, "\n"))) }

func TestOnlyLayoutLeavesTokensAlone(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"f(a+b,'c')", "f(\n  a + b,\n  \"c\",\n);", true},
		{"x => ({'k': 0XFF})", "(x) => ({ k: 0xff })", true},
		{"type T = A | B", "type T =\n  | A\n  | B", true},
		{`say('it\'s')`, `say("it's")`, true},
		{"E(\n'a '\nf'{b}'\n)", `E(f"a {b}")`, true},
		{`f("")`, "f()", false},
		{`eval("x")`, "eval(x)", false},
		{"a == b", "a != b", false},
		{"a b", "ab", false},
		{"log('合计')", "log('折扣')", false},
	} {
		if slices.Equal(texts(c.a), texts(c.b)) != c.same {
			t.Errorf("%q and %q read as %q and %q", c.a, c.b, texts(c.a), texts(c.b))
		}
	}
}

func TestScopes(t *testing.T) {
	for source, want := range map[string]string{
		"HERE":             "",
		"if (a) {\n  HERE": "",
		"export async function load(a) {\n  try {\n  } catch (e) {\n    HERE": "load",
		"function load(\n  a,\n): void {\n  HERE":                             "load",
		"const load = async (\n  a,\n) => {\n  HERE":                          "load",
		"const load = a => {\n  a.each(x => {\n    HERE":                      "load",
		"function load() {\n}\nHERE":                                          "",
		"class Cart {\n  total() {\n    const o = {\n      HERE":              "Cart.total",
		"describe('a', () => {\n  it(\"adds up\", () => {\n    HERE":          "describe a.it adds up",
		"class Cart:\n    def total(self):\n# note\n\n        HERE":           "Cart.total",
		"func (c *Cart) Total() int {\n\tgo func() {\n\t\tHERE":               "c Cart Total",
		"int main(void)\n{\n    HERE":                                         "int main",
	} {
		scopes := Scopes(strings.Split(source, "\n"))
		got := ""
		if last := scopes[len(scopes)-1]; last != nil {
			got = last.Name
		}
		if got != want {
			t.Errorf("%q: scope %q, want %q", source, got, want)
		}
	}
}

func TestCursor(t *testing.T) {
	var c Cursor
	for _, step := range []struct {
		line           string
		column, offset int
	}{{"aéb", 0, 0}, {"aéb", 3, 3}, {"aéb", 2, 1}, {"aéb", 9, 4}, {"éé", 2, 2}} {
		if got, _ := c.Offset(step.line, step.column); got != step.offset {
			t.Errorf("Offset(%q, %d) = %d, want %d", step.line, step.column, got, step.offset)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("function a(\n) {\n  'k': \xff\n}\n)")
	f.Add("}\n{\n \t>")
	f.Fuzz(func(t *testing.T, source string) {
		lines := strings.Split(source, "\n")
		for i, scope := range Scopes(lines) {
			if scope != nil && (scope.First > i+1 || scope.Last < scope.First) {
				t.Errorf("line %d is in %+v", i+1, scope)
			}
		}
		tokens := Tokens(lines)
		for i, token := range tokens {
			if Search(tokens, int(token.Line), int(token.Column)) != i {
				t.Errorf("%+v is out of order", token)
			}
		}
	})
}
