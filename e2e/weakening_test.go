package e2e

import "testing"

func TestWeakening(t *testing.T) { runScripts(t, "weakening", nil) }
