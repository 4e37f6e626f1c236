package config

import "strings"

// Weakening configures the weakening check.
type Weakening struct {
	// Mode is report or block. Empty is report.
	Mode string `yaml:"mode" check:"weakening-mode"`
}

// Blocks reports whether the mode is block.
func (w Weakening) Blocks() bool { return strings.EqualFold(w.Mode, "block") }

// Governing returns the config for an opt-in check that a change must not be able to loosen: Base if
// that turns the check on, and otherwise c.
func (c *Config) Governing(check string) *Config {
	if c != nil && c.Base.TurnsOn(check) {
		return c.Base
	}
	return c
}
