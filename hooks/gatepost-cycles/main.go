// Command gatepost-cycles is `gatepost check cycles` as a small hook binary.
package main

import (
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/pkg/check/cycles"
)

func main() { githook.Main(cycles.Check) }
