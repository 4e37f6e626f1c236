package e2e

import "testing"

func TestFormat(t *testing.T) { runScripts(t, "format", nil) }
