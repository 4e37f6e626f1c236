package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/githook"
	"github.com/gatepost/gatepost/internal/text/terminal"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/report/html"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type reportCmd struct {
	Result string `arg:"" placeholder:"RESULT.json" help:"A result saved from --format json, or - for standard input."`
	Format string `enum:"markdown,html,text,sarif,rdjson,json" default:"markdown" help:"Output format: ${enum}."`
	Output string `short:"o" placeholder:"FILE" help:"Write to this file in place of standard output."`
}

func (c *reportCmd) Run(ctx context.Context, streams terminal.Streams) error {
	data, err := diagnostic.ReadFile(c.Result, streams.In)
	var result *verdict.Result
	if err == nil {
		result, err = verdict.Parse(data)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", c.Result, err)
	}
	var page bytes.Buffer
	if c.Output != "" {
		streams.Out = &page
	}
	if c.Format == "html" {
		lines, linesErr := sourceLines(ctx, result)
		if linesErr != nil {
			streams.Warnf("gatepost: the page shows no code: %v\n", linesErr)
		}
		err = html.Write(streams.Out, html.Page{Result: result, Lines: lines})
	} else {
		err = githook.Write(streams, c.Format, result)
	}
	if err != nil || c.Output == "" {
		return err
	}
	return os.WriteFile(c.Output, page.Bytes(), 0o666)
}

// sourceLines reads the files of a result's findings from the repository around the current folder.
func sourceLines(ctx context.Context, r *verdict.Result) (map[string][]string, error) {
	var files []string
	for _, f := range slices.Concat(r.Findings, r.Suppressed) {
		if f.Line > 0 {
			files = append(files, f.File)
		}
	}
	if files == nil {
		return nil, nil
	}
	spec := change.Spec{Comparison: change.Commits, Base: r.Head, Head: r.Head, ExactBase: true}
	if r.Head == "" {
		spec = change.Spec{Comparison: change.Worktree}
	}
	c, err := change.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	lines, err := c.Head.ReadLines(ctx, files)
	if err != nil || r.Head != "" {
		return lines, err
	}
	// A result does not say whether it judged the index or the disk, so a partly staged file is left out.
	staged, err := change.Open(ctx, change.Spec{})
	if err != nil {
		return nil, err
	}
	defer staged.Close()
	for _, f := range staged.Files {
		if onDisk, _ := c.Head.Lookup(ctx, f.New.Path); onDisk.ID != f.New.ID {
			delete(lines, f.New.Path)
		}
	}
	return lines, nil
}
