package importgraph_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// open stages the files in a new repository. A text that starts with "-> " makes a symlink.
func open(t *testing.T, files map[string]string) *importgraph.Project {
	t.Helper()
	r := testenv.NewRepo(t)
	for name, content := range files {
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			if err := os.Symlink(target, filepath.Join(r.Dir, name)); err != nil {
				t.Fatal(err)
			}
		} else {
			r.Write(map[string]string{name: content})
		}
	}
	r.Stage(nil)
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir, Comparison: change.Staged})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	cfg := config.Default()
	cfg.Exclude = []string{"excluded/**"}
	p, err := importgraph.Open(t.Context(), c.Head, importgraph.OpenStore(c, true), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// wantDependants checks that the files with "yes" in their paths depend on the changed ones, and no others.
func wantDependants(t *testing.T, files map[string]string, changed ...string) {
	t.Helper()
	got, err := open(t, files).Dependants(t.Context(), changed)
	if err != nil {
		t.Fatal(err)
	}
	for file, content := range files {
		want := strings.Contains(file, "yes")
		if slices.Contains(got, file) != want && !slices.Contains(changed, file) {
			t.Errorf("%s is a dependant: %v, want %v\n%s", file, !want, want, content)
		}
	}
}

func TestEveryKindOfScriptImportMakesADependant(t *testing.T) {
	wantDependants(t, map[string]string{
		"lib/index.ts":        "export const a = 1",
		"other.ts":            "export const b = 1",
		"a/yes-comment.ts":    "export const m = import(/* note */ '../lib')",
		"a/yes-long.ts":       "export const m = import(/*" + strings.Repeat(" note", 400) + "*/ '../lib')",
		"a/yes-line.ts":       "import { a } from // note\r\n'../lib'",
		"a/yes-template.ts":   "export const m = import(`../lib`)",
		"a/yes-escape.ts":     `import '../l\u0069b'`,
		"a/yes-type.ts":       "import type { A } from '../lib/index.js'",
		"a/yes-typeof.d.ts":   "declare const m: typeof import('../lib')",
		"a/yes-function.cjs":  "function f() { return require(/* note */ '../lib') }",
		"a/yes-equals.cts":    "import m = require('../lib')",
		"a/yes-path.ts":       "/// <reference preserve=\"true\" path = '../lib/index.ts' />",
		"yes-bare-path.ts":    "\ufeff/// <reference path=\"lib/index.ts\"/>",
		"a/yes-types.ts":      `/// <reference types="../lib" />`,
		"a/yes-augment.ts":    "export {}\ndeclare module /* note */ '../lib' {}",
		"a/yes-jsdoc.js":      "/** @type {import('../lib').A} */ let a",
		"a/yes-jsdoc-tag.js":  "/**\n * @import { A } from\n * '../lib'\n */",
		"a/yes-lost.tsx":      "const a = <p>`</p>\nlet b: import('../lib').A",
		"a/yes-component.vue": "<script setup lang=\"ts\">import type { A } from '../lib'</script>",
		"a/yes-indirect.ts":   "export * from './yes-type'",
		"excluded/yes.ts":     "export * from '../lib'",
		"a/yes-beyond.ts":     "import '../excluded/yes'",
		"yes-link":            "-> lib",
		"a/yes-linked.ts":     "import '../yes-link/index'",
		"a/yes-broken.ts":     "let = = 1 /* import '../lib'",
		"a/yes-unread.vue":    `<script lang="coffee"></script>`,
		"a/yes-generated.ts":  "import './generated/client'",
		"a/yes-alias.ts":      "import '@/unknown'",
		"a/no.ts":             "import '../other'; import 'react'; import './gone.css' // import './gone'",
		"no.py":               "def (",
	}, "lib/index.ts")
}

func TestDependantsThroughSettings(t *testing.T) {
	wantDependants(t, map[string]string{
		"package.json":           `{"workspaces": ["p/*"], "imports": {"#lib": {"types": "./p/lib/src/a.ts", "default": "./x.js"}}}`,
		"tsconfig.json":          `{"compilerOptions": {"paths": {"~lib/*": ["p/lib/src/*"]}}}`,
		"x.js":                   "",
		"p/lib/package.json":     `{"name": "lib", "main": "dist/bundle.js"}`,
		"p/lib/src/a.ts":         "",
		"p/lib/yes-entry.js":     "require('./dist/bundle.js')",
		"p/other/package.json":   `{"name": "other"}`,
		"p/other/index.ts":       "",
		"p/other/yes-fixture.js": "import './{{template}}'",
		"yes-package.ts":         "import 'lib'",
		"yes-pragma.tsx":         "/** @jsxImportSource lib */",
		"yes-alias.ts":           "import '~lib/a'",
		"yes-private.ts":         "import '#lib'",
		"broken/tsconfig.json":   "{ oops",
		"broken/yes.ts":          "import 'maybe-an-alias'",
		"no.ts":                  "import 'other'",
	}, "p/lib/src/a.ts")
}

func TestDependantsOfWhatNoImportLoads(t *testing.T) {
	wantDependants(t, map[string]string{
		"a.js": "", "a.d.ts": "", "b/index.ts": "", "c.ts": "",
		"yes-declarations.ts": "import './a.js'",
		"yes-deleted.ts":      "import './b'",
		"no.ts":               "import './c'",
	}, "a.d.ts", "b.ts")
}

func TestEveryKindOfPythonImportMakesADependant(t *testing.T) {
	wantDependants(t, map[string]string{
		"odd/root/shop/__init__.py":     "",
		"odd/root/shop/cart.py":         "",
		"odd/root/shop/tax.py":          "",
		"odd/root/shop/yes_relative.py": "from . import cart",
		"odd/root/shop/no_relative.py":  "from .tax import rate",
		"odd/root/no_sibling.py":        "from shop.tax import rate",
		"app/yes_backslash.py":          "import os, \\\n    shop.cart",
		"app/yes_from.py":               "from \\\r\n  shop.cart \\\r\n  import total",
		"app/yes_spaces.py":             "import shop . cart as c",
		"app/yes_brackets.py":           "from shop import (  # note\n  cart,\n)",
		"app/yes_function.py":           "def f():\n    x = 1; import shop.cart",
		"app/yes_checking.py":           "if TYPE_CHECKING: from shop.cart import Cart",
		"app/yes_stub.pyi":              "from shop.cart import Cart",
		"app/yes_indirect.py":           "import yes_stub",
		"app/yes_broken.py":             "def (",
		"app/yes_generated.py":          "from .cart_pb2 import Cart",
		"app/no.py":                     "import os, cart\n'''\nimport shop.cart\n'''",
	}, "odd/root/shop/cart.py")
}

var goModule = map[string]string{
	"go.mod":              "module m",
	"a/a.go":              "package a",
	"a/yes.go":            "package a",
	"b/yes.go":            "package b\nimport _ \"m/a\"",
	"c/no.go":             "package c",
	"c/yes_outer_test.go": "package c_test\nimport _ \"m/b\"",
	"d/no.go":             "package d\nimport _ \"m/c\"",
}

func TestGoDependants(t *testing.T) { wantDependants(t, goModule, "a/a.go") }

func TestDependencies(t *testing.T) {
	scripts := map[string]string{
		"z.ts":          "/// <reference path=\"env.d.ts\" />\nimport type { A } from './excluded/a'\nimport 'react'",
		"env.d.ts":      "",
		"excluded/a.ts": "export const b = import('../b.mjs')",
		"b.mjs":         "", "b.d.mts": "", "apart.ts": "import './gone'",
	}
	for _, c := range []struct {
		files      map[string]string
		want       string // its first file is the start
		incomplete bool
	}{
		{scripts, "z.ts excluded/a.ts env.d.ts b.mjs b.d.mts", false},
		{scripts, "apart.ts", true},
		{goModule, "c/yes_outer_test.go c/no.go b/yes.go a/a.go a/yes.go", false},
		{goModule, "d/no.go c/no.go", false},
		{map[string]string{"a.py": "def f():\n import b", "b.py": "def (", "b.pyi": ""}, "a.py b.py b.pyi", true},
	} {
		want := strings.Fields(c.want)
		got, err := open(t, c.files).Dependencies(t.Context(), want[:1])
		if err != nil || !slices.Equal(got.Files, want) || got.Incomplete != c.incomplete {
			t.Errorf("got %q, incomplete: %v, %v; want %q, %v", got.Files, got.Incomplete, err, want, c.incomplete)
		}
	}
}
