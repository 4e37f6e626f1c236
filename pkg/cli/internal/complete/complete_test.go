package complete

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestCandidates(t *testing.T) {
	var grammar struct {
		Check struct {
			All    bool
			Format string `enum:"text,json" default:"text"`
			FailOn string
		} `cmd:""`
		Claims struct{} `cmd:""`
		Covert struct{} `cmd:"" hidden:""`
	}
	app := kong.Must(&grammar).Model.Node
	known := map[string][]string{"check": {"bans", "todo"}, "--fail-on": {"major", "minor"}}
	for line, want := range map[string]string{
		"c":                       "check claims",
		"check ":                  "bans todo",
		"check --f":               "--fail-on --format",
		"check --all t":           "todo",
		"check --format ":         "json text",
		"check --format=j":        "--format=json",
		"check --fail-on = mi":    "minor",
		"check --format json ban": "bans",
	} {
		if got := strings.Join(Candidates(app, strings.Split(line, " "), known), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestScriptIsForTheNamedProgram(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		script, err := Script(shell, "acme")
		if err != nil || !strings.Contains(script, "acme __complete") || strings.Contains(script, "gatepost") {
			t.Errorf("%s: %v\n%s", shell, err, script)
		}
	}
	if _, err := Script("bash", "my gate"); err == nil {
		t.Error("a name with a space went into a script")
	}
}
