package cli

import (
	"context"
	"os"

	"github.com/gatepost/gatepost/internal/review/auditor"
	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/terminal"
)

// auditorCmd reads its own arguments: a slip in them must exit 1, since here 2 means FAIL, and a
// focus text may start with a dash.
type auditorCmd struct {
	Args []string `arg:"" optional:""`
}

func (c *auditorCmd) Run(ctx context.Context, streams terminal.Streams) error {
	openStage, done := auditorStage(ctx, streams)
	defer done()
	outcome, err := auditor.RunObserved(ctx, c.Args, os.Getenv, openAuditorLog, openStage)
	if err != nil {
		streams.Explain("gatepost", err)
		return terminal.Exit(1)
	}
	for _, line := range outcome.Lines {
		streams.Printf("%s\n", text.LogLine(line))
	}
	if outcome.Failed {
		return terminal.Exit(2)
	}
	return nil
}

func openAuditorLog(ctx context.Context, flags modelcli.SessionFlags) (auditor.Observer, error) {
	return recording{command: "auditor", role: "auditor"}.recorder(ctx, flags)
}
