package resolve

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/importgraph/imports"
)

func TestDeclaredPythonRoots(t *testing.T) {
	for _, c := range [][2]string{
		{"pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['x', 'code']"},
		{"pyproject.toml", "[tool.setuptools]\npackages = ['shop']\npackage-dir = {'' = 'code'}"},
		{"pyproject.toml", "[tool.poetry]\npackages = [{include = 'shop', from = 'code'}]"},
		{"pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['code/shop']"},
		{"pyproject.toml", "[tool.hatch.build]\nsources = ['code']"},
		{"pyproject.toml", "[tool.hatch.build.targets.wheel.sources]\n'code' = ''"},
		{"pyproject.toml", "[tool.pdm.build]\npackage-dir = 'code'"},
		{"pyproject.toml", "[tool.uv.build-backend]\nmodule-root = 'code'"},
		{"pyproject.toml", "[tool.maturin]\npython-source = './code/'"},
		{"pyproject.toml", "[tool.pytest.ini_options]\npythonpath = '. code'"},
		{"pyproject.toml", "[tool.pytest]\npythonpath = ['code']"},
		{"pyproject.toml", "[tool.mypy]\nmypy_path = 'x:$MYPY_CONFIG_FILE_DIR/code'"},
		{"hatch.toml", "[build.targets.wheel]\npackages = ['code/shop']"},
		{"pytest.toml", "[pytest]\npythonpath = ['code']"},
		{"setup.cfg", "[options]\npackage_dir =\n  # a\n  = code\nzip_safe = no"},
		{"setup.cfg", "[options]\r\npackage_dir = =code\r\n"},
		{"setup.cfg", "[options.packages.find]\nwhere: code"},
		{"setup.cfg", "[tool:pytest]\rpythonpath = code"},
		{"setup.py", "setup(package_dir={'': 'code'})"},
		{"setup.py", "setup(packages=find_packages(exclude=['t'], where=\"code\"))"},
		{"tox.ini", "[pytest]\npythonpath =\n  x\n  code"},
		{"mypy.ini", "[mypy]\nmypy_path = x, code"},
		{"pyrightconfig.json", `{"executionEnvironments": [{"root": "code"}]}`},
	} {
		t.Run(c[0], func(t *testing.T) {
			expect(t, repository("p/code/shop/__init__.py p/code/shop/cart.py", map[string]string{"p/" + c[0]: c[1]}), `
				p/tests/x.py shop.cart -> p/code/shop/cart.py p/code/shop/__init__.py
				p/tests/x.py shop.gone -> missing`)
		})
		if Steers("p/"+c[0], false) != imports.Python {
			t.Errorf("an edit to %s redirects no import", c[0])
		}
	}
}

func TestAPythonPackageInAFolderOfAnotherName(t *testing.T) {
	expect(t, repository("p/code/__init__.py p/code/cart.py p/extra/__init__.py p/extra/card.py q/__init__.py q/tax.py", map[string]string{
		"p/pyproject.toml": "[tool.setuptools.package-dir]\nshop = 'code'\n'shop.pay' = 'extra'",
		"q/setup.py":       "setup(package_dir={'billing': '.'})",
	}), `
		p/code/x.py shop.cart -> p/code/cart.py
		p/code/x.py shop pay -> p/extra/__init__.py
		x.py shop.pay.card -> p/extra/card.py p/extra/__init__.py
		x.py billing.tax -> q/tax.py q/__init__.py
		x.py shopping -> external`)
}

func TestBrokenPythonSettingsAreNamed(t *testing.T) {
	r := repository("", map[string]string{"pyproject.toml": "a = 1\n[tool"})
	r.Resolve("a.py", imports.Import{Spec: "b"})
	if problem := r.Problems()["pyproject.toml"]; !strings.HasPrefix(problem, "line 2: ") {
		t.Errorf("got %q", problem)
	}
}

func FuzzPythonSettings(f *testing.F) {
	f.Add("[options]\npackage_dir =\n =a\n b.c = ../d")
	f.Fuzz(func(t *testing.T, text string) {
		r := repository("a/b.py", map[string]string{"setup.cfg": text, "setup.py": text, "pyproject.toml": text})
		for _, file := range r.Resolve("x.py", imports.Import{Spec: "b"}).Files {
			if !r.has(file) {
				t.Fatalf("%s is not in the repository", file)
			}
		}
	})
}

func TestAliasesOfEveryOwner(t *testing.T) {
	expect(t, repository("a/src/x.ts b/src/x.ts b/e2e/x.ts c/src/x.ts libs/ui.ts src/only.ts", map[string]string{
		"tsconfig.base.json":     `{"compilerOptions": {"paths": {"@org/ui": ["libs/ui.ts"], "@app/*": ["src/*"]}}}`,
		"a/tsconfig.json":        `{"compilerOptions": {"strict": true}}`,
		"a/tsconfig.app.json":    `{"include": ["src"], "compilerOptions": {"paths": {"@app/*": ["./src/*"], "#x": ["./src/x"]}}}`,
		"b/tsconfig.app.json":    `{"include": ["src"], "compilerOptions": {"paths": {"@app/*": ["./src/*"]}}}`,
		"b/tsconfig.e2e.json":    `{"include": ["e2e"], "compilerOptions": {"paths": {"@app/*": ["./e2e/*"]}}}`,
		"settings/tsconfig.json": `{"include": ["../c"], "compilerOptions": {"baseUrl": "../c/src"}}`,
	}), `
		a/src/y.ts @app/x -> a/src/x.ts
		a/src/y.ts #x -> a/src/x.ts
		a/src/y.ts @app/only -> missing
		a/src/y.ts @org/ui -> libs/ui.ts
		b/src/y.ts @app/x -> b/src/x.ts
		b/e2e/y.ts @app/x -> b/e2e/x.ts
		c/src/y.ts x -> c/src/x.ts
		a/src/y.ts x -> external`)
}

func TestWorkspaceDependencies(t *testing.T) {
	expect(t, repository("index.js p/a/index.js p/n/in/index.js bare/index.js submodule", map[string]string{
		"package.json":        `{"name": "root", "resolutions": {"forced": "portal:./p/a"}}`,
		"pnpm-workspace.yaml": "packages: ['p/*']\nlinkWorkspacePackages: true\ncatalog: {listed: 'workspace:@s/a@*', react: 19}",
		"p/a/package.json":    `{"name": "@s/a", "version": "2.1.0"}`,
		"p/n/package.json":    `{"name": "n", "workspaces": ["in"]}`,
		"p/n/in/package.json": `{"name": "inner"}`,
		"p/b/package.json": `{"dependencies": {"alias": "workspace:@s/a@^", "near": "workspace:../a", "far": "workspace:p/a",
			"root": "workspace:*", "path": "../a", "portal": "portal:../a", "link": "link:../../bare", "listed": "catalog:", "react": "catalog:",
			"forced": "1", "new": "npm:@s/a@^2", "old": "npm:@s/a@1", "gone": "workspace:^", "lost": "file:../lost",
			"packed": "file:../a.tgz", "sub": "file:../../submodule", "out": "link:../../../out", "hub": "user/repo"}}`,
	}), `
		p/b/x.js alias -> p/a/index.js
		p/b/x.js near -> p/a/index.js
		p/b/x.js far -> p/a/index.js
		p/b/x.js root -> index.js
		p/b/x.js path -> p/a/index.js
		p/b/x.js portal -> p/a/index.js
		p/b/x.js link -> bare/index.js
		p/b/x.js listed -> p/a/index.js
		p/b/x.js forced -> p/a/index.js
		p/b/x.js new -> p/a/index.js
		p/b/x.js inner -> p/n/in/index.js
		p/b/x.js gone -> missing
		p/b/x.js lost -> missing
		p/b/x.js react -> external
		p/b/x.js old -> external
		p/b/x.js packed -> external
		p/b/x.js sub -> external
		p/b/x.js out -> external
		p/b/x.js hub -> external`)
}

func TestWhatLooksLocalIsMissing(t *testing.T) {
	r := repository("src/ui/button.ts src/tax.ts src/fs/promises.ts src/react.ts src/core.ts apps/billing/tax.py tests/fake/requests/api.py",
		map[string]string{"package.json": `{"dependencies": {"@angular/core": "1"}}`})
	expect(t, r, `
		src/x.ts ui/button -> missing
		src/x.ts @ui/button -> missing
		src/x.ts @app/tax -> missing
		src/x.ts /src/tax.ts -> missing
		src/x.ts @angular/core -> external
		src/x.ts fs/promises -> external
		src/x.ts react -> external
		src/x.ts lodash/get -> external
		x.py billing.tax -> missing
		x.py billing.other -> external
		x.py requests.api -> external`)
	if r.Leads("src/x.ts", imports.Import{Spec: "ui/button"}, nil).Unknown {
		t.Error("a mere likeness of names makes the file depend on everything")
	}
}
