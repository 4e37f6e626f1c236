package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/pkg/finding"
)

func TestEveryCheckTakesTheSameTuning(t *testing.T) {
	tuned := Tuning{Severity: finding.Minor, Paths: []string{"src"}, Exclude: []string{"src/gen"}, Stage: Push}
	for key, check := range map[string]string{"bans": "bans", "typecheck": "typecheck", "cycles": "cycles", "moves": "move", "move": "move", "format": "format"} {
		for value, want := range map[string]Tuning{
			"on": {}, "off": {Off: true}, "{off: true}": {Off: true},
			"{severity: minor, paths: src, exclude: [src/gen], stage: Push}": tuned,
		} {
			cfg, err := Parse("c.yml", []byte(key+": "+value))
			if diff := cmp.Diff(want, cfg.TuningOf(check)); err != nil || diff != "" {
				t.Errorf("%s: %s: %v\n%s", key, value, err, diff)
			}
		}
	}
}

func TestTuningBesideOwnSettings(t *testing.T) {
	cfg, err := Parse("c.yml", []byte(`
bans: {stage: ci, rules: [{id: a, text: x}]}
typecheck: {stage: push}
format: {stage: push}
moves: {severity: minor}
tools: [{name: lint, run: x, paths: src, stage: ci}]
`))
	if err != nil {
		t.Fatal(err)
	}
	if len(cfg.Bans) != 1 || cfg.Typecheck != nil || cfg.Format == nil || len(cfg.Moves.Strict) != 2 || len(cfg.Tools[0].Paths) != 1 {
		t.Errorf("the checks' own settings are %+v", cfg)
	}
	if diff := cmp.Diff(Tuning{Stage: CI}, cfg.TuningOf("lint")); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyANearKeyIsSuggested(t *testing.T) {
	for source, want := range map[string]string{
		"cylces: off":               `did you mean "cycles"?`,
		"cycles: {satge: ci}":       `did you mean "stage"?`,
		"typechecking: off":         `did you mean "typecheck"?`,
		"hooks: []":                 `unknown key "hooks": the config takes version, fail_on,`,
		"cycles: {ignore: a}":       `unknown key "ignore": cycles takes layers, types,`,
		"move: off\nmoves: off":     `c.yml:2: moves and move are the same key`,
		"bans: [{id: a, regex: x}]": `unknown key "regex": bans takes id, pattern,`,
	} {
		if _, err := Parse("c.yml", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
