// Package suite lists every check and chooses among them by name.
//
// The members are the built-in checks, then those that the program has registered, then one for each
// `tools:` entry of the config. The commands, the Action and completion all ask here, so a check that
// is listed once works in each of them.
package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/check/bans"
	"github.com/gatepost/gatepost/pkg/check/cycles"
	"github.com/gatepost/gatepost/pkg/check/format"
	"github.com/gatepost/gatepost/pkg/check/generated"
	"github.com/gatepost/gatepost/pkg/check/hygiene"
	"github.com/gatepost/gatepost/pkg/check/linters"
	"github.com/gatepost/gatepost/pkg/check/move"
	"github.com/gatepost/gatepost/pkg/check/tools"
	"github.com/gatepost/gatepost/pkg/check/typecheck"
	"github.com/gatepost/gatepost/pkg/check/weakening"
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

// Members lists the checks that exist under a config. Where two have one name, the later takes the
// earlier's place, so that a new built-in check disturbs no one who already uses its name.
func Members(cfg *config.Config) []Member {
	members := []Member{
		{Check: bansUnder(cfg)},
		{Check: typecheck.Check},
		{Check: cycles.Check},
		{Check: move.Check},
		{Check: format.Check, OnRequest: cfg.Format == nil},
		optIn(cfg, hygiene.Check),
		optIn(cfg, linters.Check),
		optIn(cfg, generated.Check),
		optIn(cfg.Governing(weakening.Check.Name), weakening.Check),
	}
	for _, c := range own {
		members = append(without(members, c.Name), Member{Check: c})
	}
	for _, tool := range cfg.Tools {
		if displacesGuard(cfg, tool) {
			continue
		}
		members = append(without(members, tool.Name), Member{Check: tools.Check(tool), Group: "tools"})
	}
	for i := range members {
		members[i].RunsCode = !members[i].SnapshotOnly
	}
	return members
}

// bansUnder is the bans check, which starts no program unless the config has a ban by syntax.
func bansUnder(cfg *config.Config) check.Check {
	c := bans.Check
	c.SnapshotOnly = len(bans.SyntaxRules(cfg)) == 0
	return c
}

// optIn is the row of a check that runs by default only where the config has its key.
func optIn(cfg *config.Config, c check.Check) Member {
	return Member{Check: c, OnRequest: !cfg.TurnsOn(c.Name)}
}

// displacesGuard reports whether the change being judged adds a `tools:` entry that would take the
// place of the weakening check, which it must not be able to turn off.
func displacesGuard(cfg *config.Config, tool config.Tool) bool {
	namesGuard := func(t config.Tool) bool { return strings.EqualFold(t.Name, weakening.Check.Name) }
	return namesGuard(tool) && cfg.Base.TurnsOn(weakening.Check.Name) && !slices.ContainsFunc(cfg.Base.Tools, namesGuard)
}

// without takes out the member that gives way to a newcomer of this name, if there is one.
func without(members []Member, name string) []Member {
	return slices.DeleteFunc(members, func(m Member) bool {
		return m.Group == "" && !isReserved(m.Name) && strings.EqualFold(m.Name, name)
	})
}

// Select returns the named checks: all that apply if there is no name, and none for "none".
func Select(cfg *config.Config, names []string) ([]check.Check, error) {
	members := Members(cfg)
	var checks []check.Check
	var known []string
	for _, m := range members {
		known = append(known, m.Name)
		byDefault := len(names) == 0 && !m.OnRequest
		if byDefault || slices.ContainsFunc(names, m.answersTo) {
			checks = append(checks, m.Check)
		}
	}
	for _, name := range names {
		exists := slices.ContainsFunc(members, func(m Member) bool { return m.answersTo(name) })
		_, isLinter := linters.Named(strings.ToLower(name))
		if !exists && !isLinter && !strings.EqualFold(name, "none") {
			return nil, fmt.Errorf("unknown check %q: choose from %s, or none", name, strings.Join(known, ", "))
		}
	}
	return withLinters(cfg, members, checks, names), nil
}

// withLinters adds the check of each linter that is named, and of all that may run if their parent is among the checks.
func withLinters(cfg *config.Config, members []Member, checks []check.Check, names []string) []check.Check {
	var all []check.Check
	for _, name := range names {
		if c, ok := linters.Named(strings.ToLower(name)); ok {
			all = append(all, c)
		}
	}
	isParent := func(c check.Check) bool { return c.Name == linters.Check.Name && c.Summary == linters.Check.Summary }
	if slices.ContainsFunc(checks, isParent) {
		all = append(all, linters.Checks(cfg)[1:]...)
	}
	for _, c := range all {
		isReplaced := slices.ContainsFunc(members, func(m Member) bool { return m.answersTo(c.Name) })
		isListed := slices.ContainsFunc(checks, func(other check.Check) bool { return other.Name == c.Name })
		if !isReplaced && !isListed {
			checks = append(checks, c)
		}
	}
	return checks
}

func (m Member) answersTo(name string) bool {
	return strings.EqualFold(name, m.Name) || m.Group != "" && strings.EqualFold(name, m.Group)
}
