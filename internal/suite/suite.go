// Package suite lists every check and chooses among them by name.
package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/cycles"
	"github.com/gatepost/gatepost/pkg/check/format"
	"github.com/gatepost/gatepost/pkg/check/move"
	"github.com/gatepost/gatepost/pkg/check/tools"
	"github.com/gatepost/gatepost/pkg/check/typecheck"
	"github.com/gatepost/gatepost/pkg/config"
)

// Member is a check with what a driver must know to choose it.
type Member struct {
	check.Check
	// Group is a second name that selects it along with its kin.
	Group string
	// OnRequest checks run only when they are named.
	OnRequest bool
	// RunsCode is whether it starts programs that the repository controls.
	RunsCode bool
}

// Members lists the checks that exist under a config.
func Members(cfg *config.Config) []Member {
	members := []Member{
		{Check: bans.Check},
		{Check: typecheck.Check, RunsCode: true},
		{Check: cycles.Check},
		{Check: move.Check},
		{Check: format.Check, OnRequest: cfg.Format == nil, RunsCode: true},
	}
	for _, tool := range cfg.Tools {
		members = append(members, Member{Check: tools.Check(tool), Group: "tools", RunsCode: true})
	}
	return members
}

// Select returns the named checks: all that apply if there is no name, and none for "none".
func Select(cfg *config.Config, names []string) ([]check.Check, error) {
	members := Members(cfg)
	var checks []check.Check
	var known []string
	for _, m := range members {
		known = append(known, m.Name)
		if len(names) == 0 && !m.OnRequest || slices.ContainsFunc(names, m.answersTo) {
			checks = append(checks, m.Check)
		}
	}
	for _, name := range names {
		if !strings.EqualFold(name, "none") && !slices.ContainsFunc(members, func(m Member) bool { return m.answersTo(name) }) {
			return nil, fmt.Errorf("unknown check %q: choose from %s, or none", name, strings.Join(known, ", "))
		}
	}
	return checks, nil
}

func (m Member) answersTo(name string) bool {
	return strings.EqualFold(name, m.Name) || m.Group != "" && strings.EqualFold(name, m.Group)
}
