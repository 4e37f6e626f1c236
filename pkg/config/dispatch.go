package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Dispatch is the policy that `gatepost dispatch check` holds a log to. Roles adds to the default
// roles. Each other list takes the place of its default, which holds while the list is nil.
type Dispatch struct {
	Roles   []Role       `yaml:"roles"`
	Critics []CriticPair `yaml:"critics"`
	Testers []TesterPair `yaml:"testers"`
	Grants  []Grant      `yaml:"grants"`
}

// Role describes one kind of agent.
type Role struct {
	Name string `yaml:"name" check:"name"`
	// Kind is builder, judge, grader or helper. Empty keeps the role's default.
	Kind string `yaml:"kind" check:"role-kind"`
	// Tier is small, mid or frontier. Empty is the tier of the role's first round on each task.
	Tier string `yaml:"tier" check:"tier"`
}

// CriticPair says that Critic checks Finder's work, and must run on another model.
type CriticPair struct {
	Finder string `yaml:"finder" check:"name"`
	Critic string `yaml:"critic" check:"name"`
}

// TesterPair says that Tester, and never Worker, tests what Worker builds.
type TesterPair struct {
	Worker string `yaml:"worker" check:"name"`
	Tester string `yaml:"tester" check:"name"`
}

// Grant lets a role dispatch others.
type Grant struct {
	Role        string   `yaml:"role" check:"name"`
	MayDispatch []string `yaml:"may_dispatch" check:"name"`
}

var (
	roleKinds  = []string{"builder", "judge", "grader", "helper"}
	modelTiers = []string{"small", "mid", "frontier"}
)

func checkChoice(what, value string, choices []string) error {
	if !slices.Contains(choices, strings.ToLower(value)) {
		return fmt.Errorf("unknown %s %q: choose from %s", what, value, strings.Join(choices, ", "))
	}
	return nil
}

// completer is an entry of a list that has keys which cannot be left out.
type completer interface{ checkComplete() error }

func (r Role) checkComplete() error {
	if r.Name == "" {
		return errors.New("a role needs a `name`")
	}
	return nil
}

func (p CriticPair) checkComplete() error {
	if p.Finder == "" || p.Critic == "" {
		return errors.New("an entry of critics needs `finder` and `critic`")
	}
	return nil
}

func (p TesterPair) checkComplete() error {
	if p.Worker == "" || p.Tester == "" {
		return errors.New("an entry of testers needs `worker` and `tester`")
	}
	return nil
}

func (g Grant) checkComplete() error {
	if g.Role == "" || len(g.MayDispatch) == 0 {
		return errors.New("a grant needs a `role`, and the roles that it `may_dispatch`")
	}
	return nil
}
