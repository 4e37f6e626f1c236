// Command gatepost-move is `gatepost move` as a small hook binary.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/gatepost/gatepost/internal/cli"
	"github.com/gatepost/gatepost/internal/movecli"
	"github.com/gatepost/gatepost/pkg/check/move"
)

type binary struct {
	movecli.Command
	Version kong.VersionFlag `help:"Print the version."`
}

func main() { cli.Main("gatepost-move", move.Check.Summary, &binary{}) }
