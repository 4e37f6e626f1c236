package todo

import (
	"testing"

	"github.com/gatepost/gatepost/pkg/check/checktest"
)

func TestOnlyANewTodoCounts(t *testing.T) {
	result := checktest.Run(t, Check, checktest.Change{
		Base: checktest.Files{"a.go": "// TODO old\n"},
		Head: checktest.Files{"a.go": "// TODO new\n// TODO old\n"},
	})
	checktest.Expect(t, result, "a.go:1:todo")
}
