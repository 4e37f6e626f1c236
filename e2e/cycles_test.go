package e2e

import "testing"

func TestCycles(t *testing.T) { runScripts(t, "cycles", nil) }
