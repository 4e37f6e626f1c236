package prove

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

func stagedPass(t *testing.T, base, edit files) *check.Pass {
	r := testenv.NewRepo(t)
	r.Commit(base)
	r.Stage(edit)
	c, err := change.Open(t.Context(), change.Spec{Dir: r.Dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	cfg, err := config.Load(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return &check.Pass{Change: c, Config: cfg}
}

func TestTheCommandIsDetected(t *testing.T) {
	head, done := toolrun.Open(t.Context(), stagedPass(t, files{
		"go.mod": "module m\n", "py/pyproject.toml": "", "rs/Cargo.toml": "",
		"web/package.json": `{"scripts": {"test": "vitest run"}}`, "cli/package.json": `{"scripts": {"test": "node all.js"}}`,
	}, files{"notes.md": "x\n"}))
	defer done()
	for file, want := range map[string]string{
		"a_test.go":          ".: go test -count=1 .",
		"b/b_test.go":        ".: go test -count=1 ./b",
		"b/testdata/in.py":   ".: go test -count=1 ./...",
		"web/src/a.test.ts":  "web: npm test -- ./src/a.test.ts",
		"cli/a.test.js":      "cli: npm test --",
		"py/tests/test_a.py": "py: pytest -q ./tests/test_a.py",
		"py/conftest.py":     "py: pytest -q",
		"rs/tests/a.rs":      "rs: cargo test",
	} {
		s := detect(t.Context(), head, file)
		if got := s.dir + ": " + s.line(); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestAGoTestThatFailsOnlyByNotCompilingIsNoted(t *testing.T) {
	testenv.Need(t, "sh", "go")
	for old, wantNote := range map[string]bool{"const N = 1": false, "const M = 1": true} {
		result, err := Run(t.Context(), stagedPass(t, files{"go.mod": "module m\n", "a.go": "package m\n" + old + "\n"}, files{
			"a.go":      "package m\nconst N = 2\n",
			"a_test.go": "package m\nimport \"testing\"\nfunc TestN(t *testing.T) { if N != 2 { t.Fail() } }\n",
		}), "")
		hasNote := strings.Contains(result.Message, "only by not compiling")
		if err != nil || !result.Proven || result.OnlyByNotCompiling != wantNote || hasNote != wantNote {
			t.Errorf("from %s: %+v, %v", old, result, err)
		}
	}
}

func TestAnNPMScriptProvesAFix(t *testing.T) {
	testenv.Need(t, "sh", "node", "npm")
	result, err := Run(t.Context(), stagedPass(t,
		files{"package.json": `{"scripts": {"test": "node --test"}}`, "a.js": "exports.n = 1\n"},
		files{"a.js": "exports.n = 2\n", "a.test.js": "require('assert').equal(require('./a').n, 2)\n"}), "")
	if err != nil || !result.Proven || result.OnlyByNotCompiling {
		t.Errorf("%+v, %v", result, err)
	}
}
