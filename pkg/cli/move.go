package cli

import "github.com/gatepost/gatepost/internal/githook/movecmd"

type moveCmd = movecmd.Command
