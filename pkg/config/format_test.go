package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gatepost/gatepost/pkg/config"
)

func TestFormatKey(t *testing.T) {
	for source, want := range map[string][]config.Formatter{
		"fail_on: major": nil,
		"format: on":     {},
		"format: off":    {{Paths: []string{"**"}, Use: "none"}},
		"format:\n- use: black\n- {paths: '**/*.sh', run: shfmt}": {{Use: "black"}, {Paths: []string{"**/*.sh"}, Run: "shfmt"}},
	} {
		cfg, err := config.Parse("c.yml", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, cfg.Format); diff != "" {
			t.Errorf("%s\n%s", source, diff)
		}
	}
	for source, want := range map[string]string{
		"format:\n- use: yapf":            `c.yml:2: use: unknown formatter "yapf"`,
		"format:\n- {use: ruff, run: ed}": "either `use` or `run`",
		"format:\n- paths: a":             "either `use` or `run`",
		"format:\n- run: shfmt":           "needs `paths`",
		"format: prettier":                "takes a list",
	} {
		if _, err := config.Parse("c.yml", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
