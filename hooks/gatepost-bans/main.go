// Command gatepost-bans is `gatepost check bans` as a small hook binary.
package main

import (
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/pkg/check/bans"
)

func main() { githook.Main(bans.Check) }
