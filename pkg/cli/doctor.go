package cli

import (
	"context"

	"github.com/gatepost/gatepost/internal/setup"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

type doctorCmd struct{}

func (*doctorCmd) Run(ctx context.Context, streams terminal.Streams) error {
	return setup.Doctor(ctx, streams)
}
