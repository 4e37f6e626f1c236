package e2e

import "testing"

func TestLinters(t *testing.T) { runScripts(t, "linters", nil) }
