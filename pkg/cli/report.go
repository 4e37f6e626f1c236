package cli

import (
	"bytes"
	"context"
	"errors"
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
	Result  string `arg:"" optional:"" placeholder:"RESULT.json" help:"A result saved from --format json, or - for standard input."`
	Format  string `enum:"${report_formats},html" default:"markdown" help:"Output format: ${enum}."`
	Output  string `short:"o" placeholder:"FILE" help:"Write to this file in place of standard output."`
	Session string `placeholder:"NAME" help:"Draw this session of 'gatepost dispatch' in the HTML. Without RESULT.json, the result is its check's."`

	timeline *html.Timeline
}

func (c *reportCmd) Run(ctx context.Context, streams terminal.Streams) error {
	result, err := c.load(ctx, streams.In)
	if err != nil {
		return err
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

// load returns the result to write, and sets the timeline if a session is named.
func (c *reportCmd) load(ctx context.Context, stdin io.Reader) (result *verdict.Result, err error) {
	switch {
	case c.Result == "" && c.Session == "":
		return nil, errors.New("name a RESULT.json, or a --session")
	case c.Session != "" && c.Format != "html":
		return nil, errors.New("--session draws a timeline: add --format html")
	case c.Session != "":
		result, err = c.loadSession(ctx)
	}
	if err != nil || c.Result == "" {
		return result, err
	}
	result, err = interrupt.Run(ctx, func() (*verdict.Result, error) { return c.read(stdin) })
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", c.Result, err)
	}
	return result, nil
}

func (c *reportCmd) loadSession(ctx context.Context) (*verdict.Result, error) {
	pass, err := policyFlags{}.open(ctx, "", "")
	if err != nil {
		return nil, err
	}
	defer pass.Change.Close()
	history, checked, err := checkSession(ctx, pass, c.Session, "", "")
	if err != nil {
		return nil, err
	}
	c.timeline = history.Timeline(checked)
	return checked.Result(ctx, pass), nil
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
	return interrupt.Do(ctx, func() error {
		return html.Write(streams.Out, html.Page{Result: result, Lines: lines, Timeline: c.timeline})
	})
}
