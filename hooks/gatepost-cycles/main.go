// Command gatepost-cycles is `gatepost check cycles` as a small hook binary.
package main

import (
	"github.com/gatepost/gatepost/internal/hook"
	"github.com/gatepost/gatepost/pkg/check/cycles"
)

func main() { hook.Main(cycles.Check) }
