package suite

import (
	"context"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
)

func named(name string) check.Check {
	return check.Check{Name: name, Run: func(context.Context, *check.Pass) (check.Outcome, error) { return check.Outcome{}, nil }}
}

func register(t *testing.T, checks ...check.Check) {
	t.Helper()
	if err := Register(checks); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { own = nil })
}

func TestSelect(t *testing.T) {
	register(t, named("todo"))
	cfg := config.Default()
	cfg.Tools = []config.Tool{{Name: "lint"}, {Name: "vet"}}
	for names, want := range map[string]string{
		"":            "bans typecheck cycles move todo lint vet",
		"none":        "",
		"format":      "format",
		"TODO bans":   "bans todo",
		"tools lint":  "lint vet",
		"none cycles": "cycles",
	} {
		checks, err := Select(cfg, strings.Fields(names))
		var got []string
		for _, c := range checks {
			got = append(got, c.Name)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("Select(%q) = %q, %v; want %q", names, got, err, want)
		}
	}
	if _, err := Select(cfg, []string{"tod"}); err == nil || !strings.Contains(err.Error(), "todo, lint, vet, or none") {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestAToolTakesThePlaceOfAnyCheckButTheReservedOnes(t *testing.T) {
	register(t, named("todo"))
	cfg := config.Default()
	cfg.Tools = []config.Tool{{Name: "Todo"}, {Name: "Bans"}}
	if checks, _ := Select(cfg, []string{"todo"}); len(checks) != 1 || checks[0].Name != "Todo" {
		t.Errorf("todo selects %+v", checks)
	}
	if checks, _ := Select(cfg, []string{"bans"}); len(checks) != 2 {
		t.Errorf("bans selects %+v", checks)
	}
}

func TestACheckRunsCodeUnlessItPromisesNotTo(t *testing.T) {
	reader := named("reader")
	reader.SnapshotOnly = true
	register(t, reader, named("unknown"))
	var safe []string
	for _, m := range Members(&config.Config{Tools: []config.Tool{{Name: "lint"}}}) {
		if !m.RunsCode {
			safe = append(safe, m.Name)
		}
	}
	if got := strings.Join(safe, " "); got != "bans cycles move hygiene weakening reader" {
		t.Errorf("the checks that run no code are %s", got)
	}
}

func TestRegisterNamesTheFault(t *testing.T) {
	for want, checks := range map[string][]check.Check{
		`"": a name is`:         {named("")},
		`"a b": a name is`:      {named("a b")},
		`"-a": a name is`:       {named("-a")},
		`"Bans": the name is`:   {named("Bans")},
		`"A": two checks`:       {named("a"), named("A")},
		`"a": it has no Run fu`: {{Name: "a"}},
	} {
		if err := Register(checks); err == nil || !strings.Contains(err.Error(), want) || HasOwn() {
			t.Errorf("error = %v, want %s", err, want)
		}
	}
}

func TestAnOptInCheckRunsWhereTheConfigHasItsKey(t *testing.T) {
	cfg := &config.Config{Tunings: map[string]config.Tuning{"on": {}, "off": {Off: true}}}
	for name, want := range map[string]bool{"on": false, "off": true, "absent": true} {
		if got := optIn(cfg, named(name)).OnRequest; got != want {
			t.Errorf("%s: OnRequest = %t", name, got)
		}
	}
}
