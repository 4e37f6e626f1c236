package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/finding"
)

func catching(name, call string) string {
	return fmt.Sprintf("function %s() {\n  try {\n    do_%[1]s();\n  } catch (e) {\n    %s(e);\n    throw e;\n  }\n}\n", name, call)
}

func guarded(name, call string) string {
	return fmt.Sprintf("function %s() {\n  try {\n    run();\n  } catch (e) {\n    %s(e);\n    throw e;\n  } finally {\n    end_%[1]s() }\n}\n", name, call)
}

func TestWhatABanCallsNew(t *testing.T) {
	type files = checktest.Files
	const log = "console.log"
	const allow = " // gatepost:allow log -- it is the output\n"
	script := func(first, call string) string {
		return "try {\n  " + first + "();\n} catch (e) {\n  " + call + "(e);\n}\n" + first + "Done();\n"
	}
	for name, c := range map[string]struct {
		base, head files
		want       []string
	}{
		"catch block of another file": {
			files{"a": catching("load", log), "b": catching("pay", "report")},
			files{"a": catching("load", "report"), "b": catching("pay", log)}, []string{"b:5:log"},
		},
		"catch block of another function": {
			files{"a": catching("load", log) + catching("pay", "report")},
			files{"a": catching("load", "report") + catching("pay", log)}, []string{"a:13:log"},
		},
		"catch block of another script": {
			files{"a": script("load", log), "b": script("pay", "report")},
			files{"a": "", "b": script("pay", log)}, []string{"b:4:log"},
		},
		"four equal lines around it": {
			files{"a": guarded("load", log) + guarded("pay", "report")},
			files{"a": guarded("load", "report") + guarded("pay", log)}, []string{"a:14:log"},
		},
		"block made a function": {
			files{"a": "function f() {\n  z()\n  a()\n  b()\n  console.log(1)\n  c()\n  d()\n  e()\n}\n"},
			files{"a": "function f() {\n  z()\n  g()\n  e()\n}\n", "b": "function g() {\n  a()\n  b()\n  console.log(1)\n  c()\n  d()\n}\n"}, nil,
		},
		"body under another name": {
			files{"a": "function f() {\n  a()\n  console.log(1)\n  b()\n  c()\n}\n"},
			files{"a": "", "b": "function g() {\n  a()\n  console.log(1)\n  b()\n  c()\n  more()\n}\n"}, nil,
		},
		"first line of another main": {
			files{"a": "function main() {\n  console.log(1)\n  a()\n}\n", "b": "function main() {\n  b()\n}\n"},
			files{"a": "function main() {\n  a()\n}\n", "b": "function main() {\n  console.log(1)\n  b()\n}\n"}, []string{"b:2:log"},
		},
		"function moved": {
			files{"a": catching("load", log) + catching("save", "report"), "b": catching("pay", "report")},
			files{"a": catching("save", "report"), "b": catching("pay", "report") + catching("load", log)}, nil,
		},
		"function renamed": {files{"a": catching("load", log)}, files{"a": catching("fetch", log)}, nil},
		"moved and reformatted": {
			files{"a": "function f(){\n  console.log(a+b)\n}\n", "b": "g()\n"},
			files{"a": "h()\n", "b": "g()\nfunction f() {\n  console.log(a + b);\n}\n"}, nil,
		},
		"wrapped": {files{"a": "console.log(a+b,'c')\n"}, files{"a": "console.log(\n  a + b,\n  \"c\",\n);\n"}, nil},
		"joined":  {files{"a": "x = f(\n  console.log,\n)\n"}, files{"a": "x = f(console.log)\n"}, nil},
		"split":   {files{"a": "console.log(a);console.log(b)\n"}, files{"a": "console.log(a);\nconsole.log(b);\n"}, nil},
		"wrapped and edited": {
			files{"a": "console.log(a,b)\n"}, files{"a": "console.log(\n  a,\n  password,\n);\n"}, []string{"a:1:log"},
		},
		"respaced and copied": {
			files{"a": "f()\nconsole.log(a+b)\n"}, files{"a": "f()\nconsole.log(a + b)\ng()\nconsole.log(a + b)\n"}, []string{"a:4:log"},
		},
		"Latin-1 to UTF-8":        {files{"a": "console.log('caf\xe9')\n"}, files{"a": "console.log('café')\n"}, nil},
		"another accent":          {files{"a": "console.log('cafè')\n"}, files{"a": "console.log('café')\n"}, []string{"a:1:log"}},
		"wrapped away from allow": {files{"a": "console.log(a)" + allow}, files{"a": "console.log(\n  a,\n);" + allow}, nil},
		"allow removed":           {files{"a": "console.log(a)" + allow}, files{"a": "console.log(a);\n"}, []string{"a:1:log"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.base[".gatepost.yml"] = "bans: [{id: log, text: console.log}]\n"
			checktest.Expect(t, checktest.Run(t, bans.Check, checktest.Change{Base: c.base, Head: c.head}), c.want...)
		})
	}
}

func TestARewordedMessage(t *testing.T) {
	cases := []struct {
		source, code, was, now string
		old                    bool
	}{
		{"typecheck", "s.missing", `Property 'missing' does not exist on type '{ a: "x"; }'.`, `Property 'missing' does not exist on type '{ a: "x"; b: 1; }'.`, true},
		{"typecheck", "New().Missing", "New().Missing undefined (type cart has no field or method Missing)", "New().Missing undefined (type struct{a int} has no field or method Missing)", true},
		{"typecheck", "c.total", `"Cart" has no attribute "total"`, `"Basket" has no attribute "total"; maybe "totals"?`, true},
		{"typecheck", "n = x", "cannot use x (variable of type []cart) as id value in assignment", "cannot use x (variable of type []*basket) as key value in assignment", true},
		{"lint", "let x", "x is unused", "'x' is never used", true},
		{"typecheck", "c.a + c.b", `"Cart" has no attribute "a"`, `"Cart" has no attribute "b"`, false},
		{"typecheck", "f(1)", "not enough arguments in call to f", "too many arguments in call to f", false},
		{"typecheck", "s = c", "Cart does not implement Shape (missing method Area)", "Cart does not implement Shape (missing method Size)", false},
		{"lint", "f({})", "Property 'a' is missing in type '{}'", "Property 'b' is missing in type '{}'", false},
		{"lint", "f({})", "Type '{}' is missing the following properties from type 'T': a, b", "Type '{}' is missing the following properties from type 'T': a, b, c", false},
		{"lint", "def g():", "g is too complex (11 > 10)", "g is too complex (15 > 10)", false},
		{"lint", "run(q)", "the result is not used", "possible SQL injection", false},
	}
	for _, source := range []string{"typecheck", "lint"} {
		var outcome check.Outcome
		var want []string
		files := checktest.Files{}
		for i, c := range cases {
			if c.source != source {
				continue
			}
			file := fmt.Sprint(i)
			files[file] = c.code + "\n"
			outcome.Base = append(outcome.Base, finding.Finding{File: file, Line: 1, Rule: file, Title: c.was})
			outcome.Head = append(outcome.Head, finding.Finding{File: file, Line: 1, Rule: file, Title: c.now})
			if !c.old {
				want = append(want, file+":1:"+file)
			}
		}
		c := reporting(outcome)
		c.Name = source
		checktest.Expect(t, checktest.Run(t, c, checktest.Change{Base: files, Head: checktest.Files{"types": "changed\n"}}), want...)
	}
}

func TestAnotherColumnOrRuleIsAnotherError(t *testing.T) {
	mismatch := func(rule string, column int, found string) finding.Finding {
		return finding.Finding{File: "a", Line: 1, Column: column, Rule: rule, Title: "Wrong type '" + found + "'"}
	}
	c := reporting(check.Outcome{
		Base: []finding.Finding{mismatch("one", 3, "A")},
		Head: []finding.Finding{mismatch("one", 6, "B"), mismatch("two", 3, "B")},
	})
	result := checktest.Run(t, c, checktest.Change{Base: checktest.Files{"a": "f(x, y)\n"}, Head: checktest.Files{"b": "\n"}})
	checktest.Expect(t, result, "a:1:one", "a:1:two")
}

func TestAMinifiedLineIsUnfolded(t *testing.T) {
	var outcome check.Outcome
	var minified, unfolded strings.Builder
	for i := range 2000 {
		f := finding.Finding{File: "a", Rule: "eq", Title: "Use ===", Line: 1}
		outcome.Base = append(outcome.Base, f)
		fmt.Fprintf(&minified, "function f%d(){return a==b}", i)
		outcome.Base[i].Column = minified.Len() - len("==b")
		fmt.Fprintf(&unfolded, "function f%d() {\n  return a == b;\n}\n", i)
		f.Line = 3*i + 2
		f.Column = len("  return a =")
		outcome.Head = append(outcome.Head, f)
	}
	edit := checktest.Change{Base: checktest.Files{"a": minified.String()}, Head: checktest.Files{"a": unfolded.String()}}
	checktest.Expect(t, checktest.Run(t, reporting(outcome), edit))
}
