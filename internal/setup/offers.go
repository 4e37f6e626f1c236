package setup

import (
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/config"
)

// offer is a check that runs only where the config names it. Init turns it on, and doctor suggests it.
type offer struct {
	check, value string
	// does is a sentence without its full stop.
	does string
}

var offers = []offer{
	{"hygiene", "on", "Stops broken JSON, YAML and TOML, large files and unportable names, and points out stray white space"},
	{"weakening", "report", "Lists new suppressions, skipped or removed tests and loosened settings; with block, it stops them"},
	{"linters", "auto", "Runs the linters that the project configures, on the changed files"},
}

// offersFor suggests the checks about which a config has not decided.
func offersFor(cfg *config.Config) []Observation {
	var found []Observation
	for _, o := range offers {
		_, decided := cfg.Tunings[o.check]
		replaced := slices.ContainsFunc(cfg.Tools, func(t config.Tool) bool { return strings.EqualFold(t.Name, o.check) })
		if !decided && !replaced {
			found = append(found, Observation{Tip, o.check, "not on. " + o.does, "add `" + o.check + ": " + o.value + "` to " + config.FileName})
		}
	}
	// A config that has turned every preset off has decided.
	if len(cfg.Presets) > 0 && !slices.Contains(cfg.Presets, "secrets") {
		found = append(found, Observation{
			Tip, "secrets", "not on. Stops providers' tokens and passwords in URLs",
			"add `presets: [" + strings.Join(cfg.Presets, ", ") + ", secrets]` to " + config.FileName,
		})
	}
	return found
}
