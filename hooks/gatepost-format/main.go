// Command gatepost-format formats the files that it is given, like `gatepost format`. Without
// any, or with --check, it is `gatepost check format`.
package main

import (
	"github.com/gatepost/gatepost/internal/githook/formatcmd"
	"github.com/gatepost/gatepost/pkg/check/format"
)

func main() { formatcmd.Main(format.Check) }
