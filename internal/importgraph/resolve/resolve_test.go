package resolve

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
)

// repository holds the settings files with their text, and the other files empty.
func repository(others string, settings map[string]string) *Resolver {
	paths := append(strings.Fields(others), slices.Collect(maps.Keys(settings))...)
	slices.Sort(paths)
	return New(paths, func(files []string) ([]string, error) {
		texts := make([]string, len(files))
		for i, file := range files {
			texts[i] = settings[file]
		}
		return texts, nil
	})
}

// expect reads lines of "FILE SPEC [NAME] -> RESULT". A NAME of "require" makes it a CommonJS import.
func expect(t *testing.T, r *Resolver, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		question, want, _ := strings.Cut(strings.TrimSpace(line), " -> ")
		words := append(strings.Fields(question), "")
		result := r.Resolve(words[0], imports.Import{Spec: words[1], Name: words[2], Require: words[2] == "require"})
		got := cmp.Or(strings.Join(result.Files, " "), "external")
		if result.Missing {
			got = "missing"
		}
		if result.Kind != imports.Load {
			got += " " + result.Kind.String()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", question, got, want)
		}
	}
	if len(r.Problems()) > 0 {
		t.Errorf("problems: %v", r.Problems())
	}
}

func TestAssetsAndPlatformVariants(t *testing.T) {
	expect(t, repository("s/icons.svg s/A.ios.tsx s/A.android.tsx s/b/index.native.js s/C.ts s/C.web.ts",
		map[string]string{"tsconfig.json": `{"compilerOptions": {"paths": {"@/*": ["./s/*"]}}}`}), `
		s/x.ts ./icons.svg#home -> s/icons.svg
		s/x.ts ./gone.css -> missing
		s/x.ts ~/built.css -> external
		s/x.ts ~/built -> missing
		s/x.ts ./A -> s/A.ios.tsx
		s/x.ts @/b -> s/b/index.native.js
		s/x.ts ./C -> s/C.ts`)
}

func TestRelativeScripts(t *testing.T) {
	expect(t, repository(`index.ts s/a.ts s/a.js s/a/index.ts s/b.tsx s/c.mts s/d.d.ts s/d.js s/e.d.ts s/f.service.ts
		s/g.css s/H.vue s/i.svelte.ts s/pkg/lib/main.js submodule`, map[string]string{"s/pkg/package.json": `{"main": "lib/main"}`}), `
		s/x.ts ./a -> s/a.ts
		s/x.js ./a -> s/a.js
		s/x.ts ./a.js -> s/a.ts
		s/x.js ./a.js -> s/a.js
		s/x.ts ./a/ -> s/a/index.ts
		s/a/x.ts . -> s/a/index.ts
		s/x.ts .. -> index.ts
		s/x.js ./b.js -> s/b.tsx
		s/x.ts ./c.mjs -> s/c.mts
		s/x.ts ./d -> s/d.js
		s/x.ts ./e -> s/e.d.ts
		s/x.ts ./f.service -> s/f.service.ts
		s/x.ts ./g.css -> s/g.css
		s/x.ts ./H.vue?vue -> s/H.vue
		s/H.vue ./H.vue -> s/H.vue lazy
		s/x.ts ./i.svelte -> s/i.svelte.ts
		s/x.ts ./a?worker -> s/a.ts lazy
		s/x.ts ./pkg -> s/pkg/lib/main.js
		s/x.ts ./h.vue -> missing
		s/x.ts ./$types -> external
		s/x.ts ../submodule/a -> external
		s/x.ts ../node_modules/a -> external
		s/x.ts ../../outside -> external
		s/x.ts node:fs -> external
		s/x.ts @/a -> missing`)
}

func TestTSConfig(t *testing.T) {
	expect(t, repository(`lib/a.ts lib/deep/a.ts special/a.ts fallback/b.ts own/src/a.ts own/src/lib/a.ts vite/src/a.ts
		vite/tools/a.ts native/a.ios.ts native/a.ts native/gen/b.ts js/src/a.js kit/svelte.config.js kit/src/lib/a.ts shared/src/a.ts`,
		map[string]string{
			"package.json":            `{"workspaces": ["settings"], "dependencies": {"@lib/real": "1"}}`,
			"settings/package.json":   `{"name": "@my/settings"}`,
			"settings/base.json":      `{"compilerOptions": {"paths": {"~/*": ["${configDir}/src/*"]}}}`,
			"shared/tsconfig.json":    `{"extends": ["@tsconfig/node20", "./.generated/tsconfig.json", "@my/settings/base"]}`,
			"tsconfig.json":           `/* a */ {"extends": "./app/tsconfig.json", "compilerOptions": {"paths": {"@lib/*": ["lib/*", ".\\fallback\\*"], "@lib/deep/*": ["special/*"], "one": ["lib/a.ts"], "*": ["types/*"], "p": ["node_modules/q"]}}}`,
			"app/tsconfig.json":       `{"extends": ".."}`,
			"own/tsconfig.json":       `{"extends": "../tsconfig", "compilerOptions": {"baseUrl": "src"}}`,
			"vite/tsconfig.json":      `{"files": [], "references": [{"path": "./tsconfig.app.json"}, {"path": "./tsconfig.node.json"}]}`,
			"vite/tsconfig.app.json":  `{"include": ["src/**/*"], "exclude": ["src/old"], "compilerOptions": {"paths": {"@/*": ["./src/*"]}}}`,
			"vite/tsconfig.node.json": `{"include": ["tools"], "compilerOptions": {"paths": {"@/*": ["./tools/*"]}}}`,
			"native/tsconfig.json":    `{"compilerOptions": {"moduleSuffixes": [".ios", ""], "rootDirs": [".", "gen"]}}`,
			"js/jsconfig.json":        `{"compilerOptions": {"baseUrl": "."}}`,
			"kit/tsconfig.json":       ``,
		}), `
		x.ts @lib/a -> lib/a.ts
		x.ts @lib/b -> fallback/b.ts
		x.ts @lib/deep/a -> special/a.ts
		x.ts one -> lib/a.ts
		x.ts @lib/gone -> missing
		x.ts @lib/real -> external
		x.ts react -> external
		x.ts p -> external
		own/x.ts @lib/a -> own/src/lib/a.ts
		own/x.ts a -> own/src/a.ts
		shared/x.ts ~/a -> shared/src/a.ts
		vite/src/x.ts @/a -> vite/src/a.ts
		vite/tools/x.ts @/a -> vite/tools/a.ts
		vite/src/old/x.ts @/a -> missing
		native/x.ts ./a -> native/a.ios.ts
		native/x.ts ./b -> native/gen/b.ts
		js/x.js src/a -> js/src/a.js
		kit/x.ts $lib/a -> kit/src/lib/a.ts`)
}

func TestPackages(t *testing.T) {
	expect(t, repository(`p/a/esm.js p/a/cjs.js p/a/index.d.ts p/a/src/x/one.ts p/a/src/x/hidden/two.ts p/a/src/util.ts
		p/b/source/main.ts p/c/src/index.tsx p/c/src/deep.ts p/d/index.js p/off/index.js p/kit/src/lib/index.ts linked/index.js
		yarn/w/index.js lerna/w/index.js`,
		map[string]string{
			"pnpm-workspace.yaml": "packages:\n  - 'p/*'\n  - '!p/off'\n",
			"package.json":        `{"dependencies": {"linked": "file:./linked"}}`,
			"p/a/package.json": `{"name": "@s/a", "dependencies": {"d": "npm:other@1"},
				"exports": {".": {"types": "./index.d.ts", "import": "./esm.js", "require": "./cjs.js"}, "./x/*": "./src/x/*.ts", "./x/hidden/*": null},
				"imports": {"#util": "./dist/util.js", "#dep": "lodash", "#c": {"default": "c"}}}`,
			"p/b/package.json":     `{"name": "b", "exports": "./made/main.js"}`,
			"p/b/tsconfig.json":    `{"compilerOptions": {"outDir": "made", "rootDir": "source"}}`,
			"p/c/package.json":     `{"name": "c", "main": "dist/cjs/index.cjs", "types": false}`,
			"p/d/package.json":     `{"name": "d"}`,
			"p/kit/package.json":   `{"name": "kit", "exports": {".": {"svelte": "./dist/index.js"}}}`,
			"p/off/package.json":   `{"name": "off"}`,
			"linked/package.json":  `{"name": "another-name"}`,
			"yarn/package.json":    `{"workspaces": {"packages": ["./w/"]}}`,
			"yarn/w/package.json":  `{"name": "w"}`,
			"lerna/lerna.json":     `{"packages": ["*"]}`,
			"lerna/w/package.json": `{"name": "w"}`,
		}), `
		x.js @s/a -> p/a/esm.js
		x.js @s/a require -> p/a/cjs.js
		x.js @s/a/x/one -> p/a/src/x/one.ts
		x.js @s/a/x/hidden/two -> missing
		x.js @s/a/src/util -> missing
		p/a/x.ts @s/a -> p/a/esm.js
		p/a/x.ts #util -> p/a/src/util.ts
		p/a/x.ts #dep -> external
		p/a/x.ts #c -> p/c/src/index.tsx
		p/a/x.ts #gone -> missing
		x.js b -> p/b/source/main.ts
		x.js c/dist/deep -> p/c/src/deep.ts
		x.js d -> p/d/index.js
		p/a/x.ts d -> external
		x.js kit -> p/kit/src/lib/index.ts
		x.js off -> external
		x.js linked -> linked/index.js
		yarn/x.js w -> yarn/w/index.js
		lerna/x.js w -> lerna/w/index.js`)
}

func TestPython(t *testing.T) {
	expect(t, repository(`a/pyproject.toml a/src/shop/__init__.py a/src/shop/cart.py a/src/shop/fast.pyi a/src/shop/logging.py
		a/src/shop/pay/__init__.py a/src/shop/pay/card.py a/src/shop/ns/one.py a/src/shop/ns/shop.py a/src/space/x.py
		b/setup.py b/space/y.py b/tests/fixtures/p/setup.py b/tests/fixtures/p/requests.py
		tools/helper.py tools/types.py tools/yaml.py redis/redis.conf`, nil), `
		a/src/shop/cart.py shop -> a/src/shop/__init__.py
		a/src/shop/cart.py shop.pay.card -> a/src/shop/pay/card.py a/src/shop/pay/__init__.py
		a/src/shop/cart.py shop.pay card -> a/src/shop/pay/card.py a/src/shop/pay/__init__.py
		a/src/shop/cart.py .pay Card -> a/src/shop/pay/__init__.py
		a/src/shop/pay/card.py .. cart -> a/src/shop/cart.py
		a/src/shop/pay/card.py .. VERSION -> a/src/shop/__init__.py
		a/src/shop/cart.py .ns one -> a/src/shop/ns/one.py
		a/src/shop/ns/one.py shop -> a/src/shop/__init__.py
		a/src/shop/cart.py .fast -> external
		a/src/shop/cart.py shop.fast -> external
		a/src/shop/cart.py logging -> external
		a/src/shop/cart.py pay -> external
		a/src/shop/cart.py shop.gone -> missing
		a/src/shop/cart.py .gone x -> missing
		a/src/space/x.py . gone -> missing
		a/src/space/x.py space.y -> b/space/y.py
		a/src/space/x.py space.installed -> external
		b/space/y.py shop.cart -> a/src/shop/cart.py a/src/shop/__init__.py
		b/space/y.py requests -> external
		tools/run.py helper -> tools/helper.py
		tools/run.py types -> external
		tools/yaml.py yaml -> external
		tools/run.py redis.client -> external
		tools/run.py ....far -> external`)
}

func TestGo(t *testing.T) {
	expect(t, repository(`root.go a/a_test.go a/b/b.go a/z.go inner/i.go fork/f.go w/one/o.go w/two/t.go testdata/t.go`, map[string]string{
		"go.mod":       "module x.io/m\n\nfuture directive\n\nrequire x.io/m/api v1.0.0\n\nreplace (\n\ty.io/lib v1.0.0 => ./fork\n\tz.io/z => z.io/other v1.0.0\n)\n",
		"inner/go.mod": "module x.io/inner\n", "fork/go.mod": "module y.io/lib\n", "testdata/go.mod": "module z.io/z\n",
		"w/go.work": "use ./one\nuse \"./two\"\n", "w/one/go.mod": "module one\n", "w/two/go.mod": "module two\n",
	}), `
		a/z.go x.io/m -> root.go
		root.go x.io/m/a -> a/z.go
		a/a_test.go x.io/m/a/b -> a/b/b.go test
		root.go x.io/m/gone -> missing
		root.go x.io/m/api/v1 -> external
		root.go x.io/mm -> external
		root.go x.io/inner -> inner/i.go
		root.go x.io/inner/gone -> external
		root.go y.io/lib -> fork/f.go
		root.go y.io/lib/gone -> missing
		root.go z.io/z -> external
		root.go fmt -> external
		root.go /odd -> external
		w/one/o.go two -> w/two/t.go
		w/one/o.go two/gone -> missing`)
}

func TestBrokenSettingsAreNamed(t *testing.T) {
	r := repository("", map[string]string{
		"tsconfig.json": "{\n// fine\n\"a\" 1}", "package.json": "{", "pnpm-workspace.yaml": "packages: [", "go.mod": "module m\nrequire (",
	})
	r.Resolve("a.ts", imports.Import{Spec: "b"})
	r.Resolve("a.go", imports.Import{Spec: "b"})
	if problems := r.Problems(); len(problems) != 4 || !strings.HasPrefix(problems["tsconfig.json"], "line 3: ") {
		t.Errorf("problems: %q", problems)
	}
}

func TestAFailedReadIsKept(t *testing.T) {
	lost := errors.New("lost")
	r := New([]string{"tsconfig.json"}, func([]string) ([]string, error) { return nil, lost })
	if r.Resolve("a.ts", imports.Import{Spec: "b"}); !errors.Is(r.Err(), lost) {
		t.Errorf("got %v", r.Err())
	}
}
