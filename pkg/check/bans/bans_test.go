package bans

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const testConfig = `
bans:
  - {id: log, pattern: 'console\.(\w+)', replace: 'logger.$1', paths: [src/**], exclude: [src/cli.js]}
  - {id: cost, text: '1.5', replace: '$1'}
  - {id: env, paths: ['**/.env']}
  - {id: debuggers, text: halt}
`

func summaries(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		line := fmt.Sprintf("%s:%d:%d %s", f.File, f.Line, f.Column, f.Rule)
		if f.Suggestion != nil {
			line += " -> " + *f.Suggestion
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func TestRulesOnAStagedChange(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit(map[string]string{"edited.txt": "halt\n", "untouched.txt": "halt\n"})
	r.Stage(map[string]string{
		config.FileName: testConfig,
		"edited.txt":    "1x5\nhalt\nx = 1.5\n",
		"src/a.js":      "\ufeffé; console.warn(1)\r\ndebugger\r\n",
		"src/cli.js":    "console.log(1)\n",
		"other.js":      "console.log(1)\n",
		"binary":        "\x00halt\n",
		"sub/.env":      "",
	})
	r.Write(map[string]string{"other.js": "halt\n"})
	t.Chdir(r.Dir)
	staged, err := change.Open(t.Context(), change.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	defer staged.Close()
	cfg, err := config.Load(t.Context(), staged)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := Check.Run(t.Context(), &check.Pass{Change: staged, Config: cfg})
	if err != nil {
		t.Fatal(err)
	}
	head := summaries(outcome.Head)
	want := []string{"edited.txt:2:1 debuggers", "edited.txt:3:5 cost -> x = $1", "src/a.js:1:4 log -> é; logger.warn(1)", "sub/.env:0:0 env"}
	if !slices.Equal(head, want) {
		t.Errorf("the head has %q, want %q", head, want)
	}
	base := summaries(outcome.Base)
	if !slices.Equal(base, []string{"edited.txt:1:1 debuggers"}) {
		t.Errorf("the base has %q", base)
	}
}
