package command

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/config"
)

func TestPrograms(t *testing.T) {
	for line, want := range map[string]string{
		`grep -HnE 'TODO|FIXME' a.js 2>&1 || true`:  "grep true",
		`git ls-files "*.sh" | xargs -r shellcheck`: "shellcheck",
		`CI=1 uv run --frozen python -m mypy src`:   "mypy",
		`echo "$(node_modules/.bin/eslint .)"`:      `echo eslint "`,
		`npm run lint`:                              "lint",
	} {
		e := entry{Tool: config.Tool{Run: line}}
		if got := strings.Join(e.programs(), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
