// Command gatepost-typecheck is `gatepost check typecheck` as a small hook binary.
package main

import (
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/pkg/check/typecheck"
)

func main() { githook.Main(typecheck.Check) }
