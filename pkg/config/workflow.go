package config

import (
	"errors"
	"time"
)

// Workflow configures `gatepost workflow`.
type Workflow struct {
	// TestsRequired is true unless it is set. Read it with RequiresTests.
	TestsRequired *bool `yaml:"tests_required"`
	// Test is the shell command line that `prove` runs at the root. Empty is detected.
	Test string `yaml:"test"`
	// Timeout limits each run of the tests.
	Timeout time.Duration `yaml:"timeout"`
	// Schema are the files that define stored data. Nil goes by their usual names.
	Schema []string `yaml:"schema" check:"glob"`
	// Migrated are the steps to take after a schema migration, in order.
	Migrated []MigrationStep `yaml:"migrated"`
}

// RequiresTests reports whether a feature needs a test, and a fix one that fails without it.
func (w Workflow) RequiresTests() bool { return w.TestsRequired == nil || *w.TestsRequired }

// MigrationStep is a command that `gatepost workflow migrated` runs in the working tree.
type MigrationStep struct {
	// Name is what messages call it. Empty is the command itself.
	Name string `yaml:"name"`
	// Run is a shell command line.
	Run string `yaml:"run"`
	// Dir is where it runs, from the root.
	Dir     string        `yaml:"dir" check:"dir"`
	Timeout time.Duration `yaml:"timeout"`
}

func (s MigrationStep) checkComplete() error {
	if s.Run == "" {
		return errors.New("a step needs a command to `run`")
	}
	return nil
}
