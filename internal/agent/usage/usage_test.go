package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func response(model string, tokens int, more string) string {
	return fmt.Sprintf(`{"type":"assistant"%s,"message":{"model":%q,"usage":{"input_tokens":10,"cache_creation_input_tokens":90,`+
		`"cache_read_input_tokens":%d,"output_tokens":90000}}}`+"\n", more, model, tokens-100)
}

func TestLevelOfATranscript(t *testing.T) {
	t.Setenv(budgetVariable, "")
	for name, c := range map[string]struct {
		transcript string
		want       int
	}{
		"just below half":        {response("m", 99_999, ""), 0},
		"the latest counts":      {response("m", 190_000, "") + response("m", 100_000, ""), 50},
		"a subagent does not":    {response("m", 150_000, "") + response("m", 1000, `,"isSidechain":true`), 75},
		"behind a huge line":     {response("m", 180_000, "") + `{"text":"` + strings.Repeat("usage ", 500_000) + "\"}\n", 90},
		"behind a torn line":     {response("m", 190_000, "") + `{"message":{"usage":{"input_tok`, 95},
		"before a compaction":    {response("m", 190_000, "") + `{"type":"system","subtype":"compact_boundary"}` + "\n", 0},
		"a million tokens":       {response("m[1m]", 499_000, ""), 0},
		"gpt-4":                  {response("gpt-4o", 96_000, ""), 75},
		"an unknown shape":       {`{"usage":"high"}` + "\nprose\n", 0},
		"with a BOM and with CR": {"\ufeff" + strings.ReplaceAll(response("m", 100_000, ""), "\n", "\r\n"), 50},
	} {
		file := filepath.Join(t.TempDir(), "transcript")
		if err := os.WriteFile(file, []byte(c.transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Latest(file).Level(); got != c.want {
			t.Errorf("%s: level %d, want %d", name, got, c.want)
		}
	}
	if got := Latest(t.TempDir()); got != (Reading{}) {
		t.Errorf("a folder reads as %+v", got)
	}
}

func TestTheBudgetCanBeSet(t *testing.T) {
	t.Setenv(budgetVariable, "1000")
	if got := (Reading{Model: "m", Tokens: 760}).Warning(); !strings.Contains(got, "76% full (760 of 1000 tokens, m)") {
		t.Error(got)
	}
}
