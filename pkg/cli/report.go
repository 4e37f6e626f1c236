package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/proc/interrupt"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/report/html"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type reportCmd struct {
	Result string `arg:"" placeholder:"RESULT.json" help:"A result saved from --format json, or - for standard input."`
	Format string `enum:"${report_formats},html" default:"markdown" help:"Output format: ${enum}."`
	Output string `short:"o" placeholder:"FILE" help:"Write to this file in place of standard output."`
}

func (c *reportCmd) Run(ctx context.Context, streams terminal.Streams) error {
	result, err := interrupt.Run(ctx, func() (*verdict.Result, error) { return c.read(streams.In) })
	if err != nil {
		return fmt.Errorf("read %s: %w", c.Result, err)
	}
	if c.Output == "" {
		return c.write(ctx, streams, result)
	}
	var page bytes.Buffer
	streams.Out = &page
	if err := c.write(ctx, streams, result); err != nil {
		return err
	}
	return os.WriteFile(c.Output, page.Bytes(), 0o666)
}

func (c *reportCmd) read(stdin io.Reader) (*verdict.Result, error) {
	data, err := diagnostic.ReadFile(c.Result, stdin)
	if err != nil {
		return nil, err
	}
	return verdict.Parse(data)
}

func (c *reportCmd) write(ctx context.Context, streams terminal.Streams, result *verdict.Result) error {
	if c.Format != "html" {
		return interrupt.Do(ctx, func() error { return report.Write(streams.Out, c.Format, result, streams.Color()) })
	}
	lines, err := html.SourceLines(ctx, "", result)
	if err != nil {
		streams.Warnf("gatepost: the page shows no code: %v\n", err)
	}
	return interrupt.Do(ctx, func() error { return html.Write(streams.Out, html.Page{Result: result, Lines: lines}) })
}
