package imports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse/esbuild"
)

type scanCase struct{ name, file, text, want string }

// describe lists a file's imports as "line kind spec", then its problem.
func describe(file File) string {
	var parts []string
	for _, imp := range file.Imports {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%d %s %s %s", imp.Line, imp.Kind, imp.Spec, imp.Name)))
	}
	if file.Problem != "" {
		parts = append(parts, "! "+file.Problem)
	}
	return strings.Join(parts, "; ")
}

// runCases scans all the cases as one batch, with each kind of line break.
func runCases(t *testing.T, cases []scanCase) {
	t.Helper()
	for _, lineBreak := range []string{"\n", "\r\n"} {
		var sources []Source
		for _, c := range cases {
			sources = append(sources, Source{LanguageOf(c.file), strings.ReplaceAll(c.text, "\n", lineBreak)})
		}
		for i, file := range Scan(sources, esbuild.Parse) {
			if got := describe(file); got != cases[i].want {
				t.Errorf("%s, lines ending in %q:\n got %s\nwant %s", cases[i].name, lineBreak, got, cases[i].want)
			}
		}
	}
}

func TestGo(t *testing.T) {
	runCases(t, []scanCase{
		{"forms", "a.go", "package a\n\nimport \"x/b\"\nimport (\n\t_ \"x/c\"\n\td `x/d`\n)\n", "3 load x/b; 5 load x/c; 6 load x/d"},
		{"external test", "a_test.go", "package a_test\nimport \"x/b\"\n", ""},
		{"ignored", "a.go", "//go:build ignore && linux\n\npackage a\nimport \"x/b\"\n{{.Template}}", ""},
		{"platform", "a.go", "//go:build ignore || linux\n\npackage a\nimport \"x/b\"\n", "4 load x/b"},
		{"generator", "a.go", "//go:build gen\n\npackage main\nimport \"x/a\"\n", "4 lazy x/a"},
		{"line directive", "a.go", "package a\n//line a.y:90\nimport \"x/b\"\n", "3 load x/b"},
		{"broken body", "a.go", "package a\nimport \"x/b\"\nfunc f() {", "2 load x/b; ! line 3: expected '}', found 'EOF'"},
		{"empty", "a.go", "", "! line 1: expected 'package', found 'EOF'"},
	})
}

func TestScripts(t *testing.T) {
	runCases(t, []scanCase{
		{"statements", "a.js", "import a, * as b from 'a'\nimport {\n c,\n} from \"c\"\nimport 'd'\nexport * from 'e'\nexport * as f from 'f'\nexport { g as default } from 'g'\nexport { a }",
			"1 load a; 2 load c; 5 load d; 6 load e; 7 load f; 8 load g"},
		{"attributes", "a.mjs", "#!/usr/bin/env node\nimport a from './a.json' with { type: 'json' }", "2 load ./a.json"},
		{"type imports", "a.ts", "import type A from 'a'\nimport type { B } from 'b'\nexport type { C } from 'c'\nexport type * from 'd'\nlet e: import('e').E\nimport type F = require('f')",
			"1 type a; 2 type b; 3 type c; 4 type d; 5 type e; 6 type f"},
		{"re-exports", "a.ts", "export { A } from 'a'\nexport { type B } from 'b'\nexport * from 'c'", "1 reexport a A; 2 unused b; 3 load c"},
		{"erased", "a.ts", "import { A } from 'a'\nimport { type B } from 'b'\nimport { type C, c } from 'c'\nlet x: A = c", "1 unused a; 2 unused b; 3 load c"},
		{"value beside type", "a.ts", "import type { A } from 'a'\nimport { type B } from 'a'\nimport { c } from 'a'\nc()", "1 type a; 2 unused a; 3 load a"},
		{"names that are keywords", "a.ts", "import type from 'a'\nimport from from 'b'\nimport { type as t } from 'c'\ntype(from, t)", "1 load a; 2 load b; 3 load c"},
		{"import equals", "a.cts", "import a = require('a')\nconst b = require('b')\nexport = a", "1 load a; 2 load b"},
		{"dynamic", "a.ts", "const a = await import('a')\nimport(`b`)\nimport(`./${a}.js`)\nimport('c' + a)", "1 lazy a; 2 lazy b"},
		{"require at load", "a.cjs", "const { a } = require('a')\nif (a) { try { require('b').x = 1 } catch {} }\nmodule.exports = { ...require('c'), d: new (require(`d`))() }\nreturn",
			"1 load a; 2 load b; 3 load c; 3 load d"},
		{"require in functions", "a.js", "function f(x = require('a')) { require('b') }\nconst g = () => require('c'), h = require('d')\nclass K { m() { require('e') } p = () => require('f') }\nx = { async m() { require('g') }, get n() { return require('h') } }",
			"1 lazy a; 1 lazy b; 2 lazy c; 2 load d; 3 lazy e; 3 lazy f; 4 lazy g; 4 lazy h"},
		{"static field", "a.js", "class K {\n  static p = require('a')\n}", "2 load a"},
		{"the same module twice", "a.js", "const f = () => require('a')\nrequire('a')", "1 lazy a; 2 load a"},
		{"createRequire", "a.mjs", "const require = createRequire(import.meta.url)\n'é\u2028'; require('a')", "2 load a"},
		{"near misses", "a.ts", "// import 'a'\n/* require('b') */\nlet s = \"import 'c'\", t = `${1}\nimport 'd'`, r = /import 'e'/\nx.require('f'); x.import('g'); require.resolve('h')", ""},
		{"after a regexp", "a.ts", "const r = /[/`']/, q = 1 / 2\nimport type { A } from 'a'", "2 type a"},
		{"JSX", "a.tsx", "import A from 'a'\nimport B from 'b'\nconst x: B = <A b={1}/>, y = <p>it's</p>\nexport * from 'c'", "1 load a; 2 unused b; 4 load c"},
		{"after JSX text that misleads the lexer", "a.jsx", "const x = <p>`</p>\nexport * from './a'\nrequire('./b')", "2 load ./a; 3 load ./b"},
		{"cast and generics", "a.ts", "import { A } from 'a'\nconst f = <T>(x: T) => <A>x", "1 unused a"},
		{"decorators", "a.ts", "import { D } from 'd'\n@D class A { constructor(@D x) {} }\nconst B = class { @D accessor #y }", "1 load d"},
		{"decorated types", "a.ts", "import { A, B as Local, C, N } from 'a'\nimport D from 'd'\nimport { P, Q, R, S } from 'n'\n" +
			"@x.y({ a: 1 }) export class K {\n constructor(private a: A<N>, @i() b: Local) { let p: P }\n @c() d?: D\n q: Q\n @m m(r: R[]): C { let p: P }\n}\nclass L { constructor(s: S) {} }",
			"1 metadata a A B C; 2 metadata d default; 3 unused n"},
		{"declarations", "a.d.ts", "import 'a'\nexport * from 'b'\nexport const c: number\nexport function f(): void", "1 type a; 2 type b"},
		{"namespace of declarations", "a.d.ts", "import { a } from 'a'\nexport namespace n { export { a } }\nexport default n", "1 type a"},
		{"broken declarations", "a.d.ts", "\nexport const = 1", `! line 2: Expected identifier but found "="`},
		{"Flow", "a.js", "/** @flow strict */\nimport type {A} from 'a'\nimport typeof B from 'b'\nimport {type C, c} from 'c'\nconst {d} = require('d'), e = () => require('e')\nfunction f(x: ?A): {| y: B |} { require('f') }",
			"2 type a; 3 type b; 4 load c; 5 load d; 5 lazy e; 6 lazy f"},
		{"Flow cut off", "a.js", "// @flow\nfunction f() {", "! line 2: Unexpected end of file"},
		{"types without the pragma", "a.js", "let a: A // @flow", `! line 1: Expected ";" but found ":"`},
		{"escapes", "a.js", `import '.\/\u0061'`, "1 load ./a"},
		{"syntax error", "a.ts", "import { a } from 'a'\nconst = 1\nrequire('b')", `1 load a; 3 load b; ! line 2: Expected identifier but found "="`},
		{"cut off", "a.ts", "function f() {\n  g()\n", "! line 2: Unexpected end of file"},
		{"open comment", "a.js", "import 'a'\n/* b", "1 load a; ! line 2: Unexpected end of file"},
		{"deep", "a.js", strings.Repeat("[", 1_000_000), "! brackets nest more than 5000 deep"},
		{"empty", "a.ts", "", ""},
	})
}

func TestExports(t *testing.T) {
	const source = `export interface I {}
export declare type T<A> = A
export type { U, V as W } from "m"
export { a as b, type X } from "m"
export * from "n"; export type * from "o"; export * as ns from "p"
export namespace Inner { export interface Hidden {} }
export const Zod = 1, Second: 2 = 2; export type Zod = 1; export type Second = 2
export const { k: [Picked] } = x; export type Picked = 1
export async function* f() {}; export const enum E {}; export default class {}`
	want := []Export{
		{Name: "I", Type: true}, {Name: "T", Type: true}, {Name: "U", Type: true}, {Name: "W", Type: true},
		{Name: "b", Spec: "m", Original: "a"}, {Name: "X", Type: true},
		{Name: Star, Spec: "n"}, {Name: Star, Spec: "o", Type: true}, {Name: "ns"}, {Name: "Inner"},
		{Name: "Zod"}, {Name: "Second"}, {Name: "k"}, {Name: "Picked"}, {Name: "f"}, {Name: "E"},
		{Name: "default", Class: true},
	}
	if diff := cmp.Diff(want, Scan([]Source{{TypeScript, source}}, esbuild.Parse)[0].Exports); diff != "" {
		t.Error(diff)
	}
}

func TestComponents(t *testing.T) {
	runCases(t, []scanCase{
		{"template uses", "a.vue", "<template>\n<template v-if='a > 1'><my-card v-auto-focus/></template><B/>\n</template>\n<script setup lang=\"ts\" generic=\"T extends Set<U>\">\nimport MyCard from 'card'\nimport B from 'b'\nimport { vAutoFocus } from 'focus'\nimport { Props } from 'props'\ndefineProps<Props>()\n</script>",
			"5 load card; 6 load b; 7 load focus; 8 unused props"},
		{"no-break spaces", "a.vue", "<template>{{\u00a0a\u00a0}}</template><script lang=ts>\u00a0import\u00a0a\u00a0from 'a'</script>", "1 load a"},
		{"two blocks", "a.vue", "<script>import 'a'</script><script setup>\nimport 'b'\n</script>", "1 load a; 2 load b"},
		{"src", "a.vue", "<!-- <script>import 'a'</script> -->\n<script lang=ts src='./b.ts' />", "2 load ./b.ts"},
		{"custom blocks", "a.vue", "<i18n src='x'/><docs>\n<script>export default { ... }</script>\n</docs>\n<script>import 'a'</script>", "4 load a"},
		{"no script", "a.vue", "<template><script>import 'a'</script></template>", ""},
		{"never closed", "a.vue", "\n<script>\nimport 'a'\n", "3 load a; ! line 2: <script> is never closed"},
		{"another language", "a.vue", "<script lang='coffee'></script>", "! scripts in coffee cannot be read"},
		{"svelte", "a.svelte", "<script module lang='ts'>\nimport type { A } from 'a'\n</script>\n<script lang='ts'>\nimport { count } from 'b'\nimport { type C } from 'c'\nexport let x: A\n$: y = $count\n</script>\n<svelte:head><script src='/page.js'></script></svelte:head>\n<script type='application/ld+json'>{\"a\": 1}</script>",
			"2 type a; 5 load b; 6 unused c"},
	})
}

// FuzzScript holds the parts of the script scanner that are our own: the lexer and the component splitter.
func FuzzScript(f *testing.F) {
	f.Add("<template a='>'/><script lang=ts src=x>import a, {type b} from 'c'; `${require('d')}`; /[/]/</script>")
	f.Fuzz(func(t *testing.T, text string) {
		component := splitComponent(text, Vue)
		if len(component.script) != len(text) {
			t.Fatalf("the script has %d bytes and the file %d", len(component.script), len(text))
		}
		component.uses([]entry{{name: "a"}})
		decoratedTypes(text)
		requireTimings(text)
		for _, m := range append(readOutline(text, true).mentions, findRequires(text)...) {
			if word := text[m.offset:wordEnd(text, m.offset)]; word != "import" && word != "export" && word != "require" {
				t.Fatalf("a mention of %q starts at %q", m.spec, word)
			}
		}
	})
}
