package bans

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check/checktest"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type files = checktest.Files

func expectSummaries(t *testing.T, result *verdict.Result, want ...string) {
	t.Helper()
	if got := summaries(result.Findings); !slices.Equal(got, want) || result.Checks[0].Status == verdict.Failed {
		t.Errorf("%s\n got %q\nwant %q", result.Checks[0].Reason, got, want)
	}
}

func expectFailure(t *testing.T, result *verdict.Result, want string) {
	t.Helper()
	if c := result.Checks[0]; c.Status != verdict.Failed || !strings.Contains(c.Reason, want) {
		t.Errorf("the check is %s: %q, want a failure with %q", c.Status, c.Reason, want)
	}
}

func TestASourceFileIsReadOrNamed(t *testing.T) {
	const withNUL = "const sep = \"\x00\";\ndebugger; // gatepost:allow debuggers -- a demo\n"
	result := checktest.Run(t, Check, checktest.Change{
		Base: files{"a.js": withNUL + "debugger;\n"},
		Head: files{
			"a.js": withNUL + "debugger;\nif (x) debugger;\n", "wide.py": strings.Repeat("a\x00", 50),
			"clip.ts": "G" + strings.Repeat("\x00", 50), "a.png": "\x00\n<<<<<<< HEAD\n",
		},
	})
	checktest.Expect(t, &verdict.Result{Findings: result.Findings}, "a.js:4:debuggers")
	expectFailure(t, result, "byte order mark: wide.py: save it")
}

func TestALargeFileMayMoveUnlessThatBringsItUnderARule(t *testing.T) {
	large := strings.Repeat("abcdefg\n", change.MaxFileSize/8+1)
	result := checktest.Run(t, Check, checktest.Change{
		Base:    files{config.FileName: "bans: [{id: a, text: abc, paths: src}]", "a.csv": large, "c.csv": large},
		Head:    files{"new/a.csv": large, "src/c.csv": large},
		Deleted: []string{"a.csv", "c.csv"},
	})
	expectFailure(t, result, "MiB): src/c.csv: list it")
}

func TestIn(t *testing.T) {
	result := checktest.Run(t, Check, checktest.Change{Head: files{
		config.FileName: `
bans:
  - {id: code, pattern: 'log\((.*?)\)', in: code, replace: 'debug($1)'}
  - {id: greedy, pattern: 'eval.*', in: code}
  - {id: comment, pattern: '\s*// TODO', in: comments}
  - {id: string, pattern: '"?http:', in: [strings]}
`,
		"a.ts": "log('a'); s = 'log(b)' // log(c)\n/*\nlog(d)\n*/ `${log(e)}`\n'eval'; eval(f)\n'// TODO' // TODO\nhttp: f(\"http:\")\n// http:\n",
		"a.md": "log(a)\n",
	}})
	expectSummaries(t, result, "a.ts:1:1 code -> debug('a'); s = 'log(b)' // log(c)", "a.ts:4:7 code -> */ `${debug(e)}`",
		"a.ts:5:9 greedy", "a.ts:6:10 comment", "a.ts:7:9 string")
	if len(result.Notes) != 1 || !strings.HasSuffix(result.Notes[0], "not known: a.md") {
		t.Errorf("the notes are %q", result.Notes)
	}
}

const syntaxConfig = `
bans:
  - {id: log, syntax: 'console.log($$$ARGS)', replace: 'logger.debug($$$ARGS)'}
  - {id: print, syntax: 'fmt.Println($$$A)'}
  - {id: shout, syntax: 'import $A from "shout"'}
`

func TestSyntax(t *testing.T) {
	logs := checktest.Change{Head: files{config.FileName: syntaxConfig, "a.js": "console.log(1)\ndebugger\n"}}
	t.Run("refused", func(t *testing.T) {
		result := checktest.Run(t, WithoutSyntax(errors.New("not here")), logs)
		expectFailure(t, result, "not here")
		checktest.Expect(t, &verdict.Result{Findings: result.Findings}, "a.js:2:debuggers")
	})
	t.Run("missing", func(t *testing.T) { expectFailure(t, checktest.Run(t, Check, logs), "need ast-grep") })

	testenv.Need(t, "ast-grep", "node")
	expectSummaries(t, checktest.Run(t, Check, checktest.Change{
		Base: files{config.FileName: syntaxConfig, "old.js": "console.log(a, b)\n"},
		Head: files{
			"old.js":    "f()\nconsole.log(a, b)\nconsole.log(c) // gatepost:allow log -- for the command line\n",
			"a.ts":      "\ufeffé; console\r\n  .log(1)\r\n'console.log(2)' // console.log(3)\r\n// ast-grep-ignore\r\nconsole.log(4); console.log(5)\r\n",
			".hid/B.JS": "// caf\xe9\nconsole.log(6)\n",
			"c.vue":     "<p>console.log(7)</p>\n<script setup lang=\"ts\">\nconsole.log(8 as T)\n</script>\n",
			"d.astro":   "---\nconsole.log(9)\n---\n",
			"e.go":      "package e\n\nfunc f() {\n\tgo fmt.Println(1)\n\tfmt.Sprintln(\"Println\")\n}\n",
			"notes.md":  "console.log(0)\n",
		},
	}),
		".hid/B.JS:2:1 log -> logger.debug(6)", "a.ts:1:4 log -> é; logger.debug(1)",
		"a.ts:5:1 log -> logger.debug(4); logger.debug(5)", "a.ts:5:17 log -> logger.debug(4); logger.debug(5)",
		"c.vue:3:1 log -> logger.debug(8 as T)", "d.astro:2:1 log -> logger.debug(9)", "e.go:4:5 print")

	foreign := checktest.Run(t, Check, checktest.Change{Head: files{
		config.FileName: "bans: [{id: two, syntax: 'const $A = 1'}]", "a.js": "const a = 1\n", "b.sh": "echo const\n", "c.py": "const = 1\n",
	}})
	expectSummaries(t, foreign, "a.js:1:1 two")
}

func TestSecretsAreOptInAndNewOnly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	token := func() string {
		const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
		body := make([]byte, 36)
		for i := range body {
			body[i] = alphabet[random.IntN(len(alphabet))]
		}
		return "ghp_" + string(body)
	}
	old := token()
	edit := checktest.Change{Base: files{"a.env": "A=" + old + "\n"}, Head: files{"a.env": "RENAMED=" + old + "\né=" + token() + "\n"}}
	checktest.Expect(t, checktest.Run(t, Check, edit))

	edit.Base[config.FileName] = "presets: secrets"
	result := checktest.Run(t, Check, edit)
	expectSummaries(t, result, "a.env:2:3 secrets")
	if f := result.Findings[0]; !f.Secret || f.Excerpt != "" || f.Title != "GitHub token" || !strings.Contains(f.Hint, "revoke") {
		t.Errorf("the finding is %+v", f)
	}
}

// BenchmarkFiveFiles is what a commit pays for the presets, start-up included.
func BenchmarkFiveFiles(b *testing.B) {
	content := []byte(strings.Repeat("const task = await fetch('https://example.com/task-list') // see sk-note\nrun(task)\nrun(task)\n", 100))
	for name, names := range map[string][]string{"default": config.Default().Presets, "secrets": append(config.Default().Presets, "secrets")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules, _ := compile(&config.Config{Presets: names})
				s := scanner{rules: rules, prefilter: newPrefilter(rules)}
				for range 5 {
					s.scanFile("a.ts", content)
				}
			}
		})
	}
}

func TestSecretsBesideANULOrEscapedSlashes(t *testing.T) {
	const password = "q7Rk" + "2vXp9Lm4"
	result := checktest.Run(t, Check, checktest.Change{Head: files{
		config.FileName: "presets: [secrets]\n",
		".env":          "A=\x00\nB=ghp" + "_" + strings.Repeat(password, 3) + "\n",
		"a.json":        `{"a": "postgres:\/\/app:` + password + `@db.acme.io\/app"}`,
		"b.json":        `{"a": "postgres:\/\/app:password@db.acme.io\/app"}`,
	}})
	checktest.Expect(t, result, ".env:2:secrets", "a.json:1:secrets")
}
