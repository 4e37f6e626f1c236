package cli

import "github.com/gatepost/gatepost/internal/githook/fixcmd"

type fixCmd struct{ fixcmd.Command }
