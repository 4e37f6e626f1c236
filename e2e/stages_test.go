package e2e

import "testing"

func TestStages(t *testing.T) { runScripts(t, "workflow", reviewCommands) }
