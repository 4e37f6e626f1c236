package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/glob"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Tuning is what can be said of any check, under the check's own key. The zero Tuning changes
// nothing. Package check applies it, so no check needs code of its own for it.
type Tuning struct {
	// Off keeps the check from running. `KEY: off` is short for `KEY: {off: true}`.
	Off bool `yaml:"off"`
	// Severity takes the place of the severities of the check's defects.
	Severity finding.Severity `yaml:"severity" check:"severity"`
	// Paths are the only files whose findings count. Empty is every file.
	Paths []string `yaml:"paths" check:"glob"`
	// Exclude adds to the config's own Exclude, for this check alone.
	Exclude []string `yaml:"exclude" check:"glob"`
	// Stage is the earliest at which the check runs without being named. Empty is Commit.
	Stage Stage `yaml:"stage" check:"stage"`
}

// Covers reports whether a file is within Paths and outside Exclude.
func (t Tuning) Covers(file string) bool {
	included := len(t.Paths) == 0 || glob.Any(t.Paths, file)
	return included && !glob.Any(t.Exclude, file)
}

// Inheriting fills what t leaves out from the tuning of the check's group. The exclusions of both hold.
func (t Tuning) Inheriting(group Tuning) Tuning {
	t.Off = t.Off || group.Off
	t.Severity = cmp.Or(t.Severity, group.Severity)
	t.Stage = cmp.Or(t.Stage, group.Stage)
	t.Exclude = slices.Concat(t.Exclude, group.Exclude)
	if len(t.Paths) == 0 {
		t.Paths = group.Paths
	}
	return t
}

// Stage is a place on a change's way to being merged.
type Stage string

// The stages, earliest first.
const (
	Commit Stage = "commit"
	Push   Stage = "push"
	CI     Stage = "ci"
)

var stages = []Stage{Commit, Push, CI}

// After reports whether s comes later than other. The empty Stage comes before all.
func (s Stage) After(other Stage) bool { return slices.Index(stages, s) > slices.Index(stages, other) }

// TuningOf returns the tuning of the check with this name. A `tools:` entry takes the place of a
// built-in check, and so does its tuning.
func (c *Config) TuningOf(check string) Tuning {
	if c == nil {
		return Tuning{}
	}
	for _, tool := range c.Tools {
		if tool.Name == check {
			return tool.Tuning
		}
	}
	if linter, ok := c.Linters.Of(check); ok {
		return linter.Tuning
	}
	return c.Tunings[check]
}

// TurnsOn reports whether the config has the key of an opt-in check, with any value but off.
func (c *Config) TurnsOn(check string) bool {
	if c == nil {
		return false
	}
	tuning, named := c.Tunings[strings.ToLower(check)]
	return named && !tuning.Off
}
