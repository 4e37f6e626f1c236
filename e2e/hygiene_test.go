package e2e

import "testing"

func TestHygiene(t *testing.T) { runScripts(t, "hygiene", nil) }
