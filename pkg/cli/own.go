package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/suite"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// stockName is what hook managers' configs and gatepost-agent start, from PATH.
const stockName = "gatepost"

// programName is what the user types. A build with its own checks may stand beside the stock one.
func programName() string {
	if !suite.HasOwn() {
		return stockName
	}
	return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
}

// AfterApply is called by kong before the command runs. It warns whoever sets up hooks that those
// could start another build, and so pass without this one's checks.
func (*commands) AfterApply(parsed *kong.Context, streams terminal.Streams) error {
	aboutHooks := slices.Contains([]string{"init", "install", "doctor"}, parsed.Command())
	if aboutHooks && suite.HasOwn() && !isOnPath() {
		streams.Warnf("warning: this build has checks of its own, but is not the `gatepost` on PATH, " +
			"which lefthook, husky and coding agents start: install it under that name\n")
	}
	return nil
}

func isOnPath() bool {
	self, selfErr := os.Executable()
	found, foundErr := proc.LookPath(stockName)
	if selfErr != nil || foundErr != nil {
		return false
	}
	selfInfo, _ := os.Stat(self)
	foundInfo, _ := os.Stat(found)
	return os.SameFile(selfInfo, foundInfo)
}
