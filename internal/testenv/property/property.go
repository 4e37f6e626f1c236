// Package property runs property tests from a fixed seed, so that a run of CI can be repeated.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	return flag.Set("rapid.seed", "1")
})

// Check is rapid.Check with the seed 1, unless -rapid.seed names another.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds)
}
