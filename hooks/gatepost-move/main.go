// Command gatepost-move is `gatepost move` as a small hook binary.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/githook/movecmd"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/check/move"
)

type binary struct {
	movecmd.Command
	Version kong.VersionFlag `help:"Print the version."`
}

func main() { terminal.Main("gatepost-move", move.Check.Summary, &binary{}) }
