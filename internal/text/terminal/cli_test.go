package terminal

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestExitCode(t *testing.T) {
	for _, c := range []struct {
		err     error
		code    int
		printed string
	}{
		{nil, 0, ""},
		{Exit(0), 0, ""},
		{fmt.Errorf("push: %w", Exit(1)), 1, ""},
		{errors.New("no config\n##[group]\x1b"), 2, "gatepost: no config\n    ## [group]\\x1b\n"},
	} {
		var printed strings.Builder
		code := exitCode("gatepost", Streams{Err: &printed}, c.err)
		if code != c.code || printed.String() != c.printed {
			t.Errorf("%v: exit code %d and %q, want %d and %q", c.err, code, &printed, c.code, c.printed)
		}
	}
}
