package command

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/cargo"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/golang"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/python"
	"github.com/gatepost/gatepost/internal/toolrun/compiler/typescript"
	"github.com/gatepost/gatepost/pkg/finding"
)

// reader makes a report of what a command printed in dir.
type reader func(ctx context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error)

// format is the entry's own or, for a compiler whose usual output is readable, the compiler's.
func (e *entry) format() string {
	words := e.words()
	if e.Format != "" || len(words) == 0 {
		return e.Format
	}
	program := path.Base(words[0])
	switch {
	case program == "tsc" || program == "vue-tsc" || program == "tsgo":
		return "tsc"
	case program == "mypy",
		program == "go" && len(words) > 1 && (words[1] == "build" || words[1] == "vet"),
		program == "pyright" && slices.Contains(words, "--outputjson"),
		program == "cargo" && strings.Contains(e.Run, "json"):
		return program
	}
	return ""
}

func readerFor(format string) (reader, error) {
	switch strings.ToLower(format) {
	case "tsc":
		return typescript.Read, nil
	case "go":
		return golang.Read, nil
	case "mypy":
		return python.ReadMypy, nil
	case "pyright":
		return python.ReadPyright, nil
	case "cargo":
		return cargo.Read, nil
	}
	if err := diagnostic.ValidateFormat(format); err != nil {
		return nil, fmt.Errorf("%w; a compiler's is go, tsc, mypy, pyright or cargo", err)
	}
	return func(ctx context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error) {
		return readReport(ctx, checkout, dir, format, out)
	}, nil
}

// readReport reads a linter's report from standard output. Plain lines may be on either stream.
func readReport(ctx context.Context, checkout *toolrun.Checkout, dir, format string, out toolrun.Output) (toolrun.Report, error) {
	data := out.Stdout
	isLines := strings.EqualFold(format, "text") || strings.HasPrefix(strings.ToLower(format), diagnostic.PatternPrefix)
	if format == "" && len(bytes.TrimSpace(data)) == 0 {
		format = "text"
		isLines = true
	}
	if isLines {
		data = out.Both()
	}
	read, err := diagnostic.Read(ctx, data, format, diagnostic.Origin{Root: checkout.Root, Dir: dir, Snapshot: checkout.Snapshot})
	report := toolrun.Report{Findings: read.Findings, Suppressed: read.Suppressed}
	for _, list := range [][]finding.Finding{report.Findings, report.Suppressed} {
		for i := range list {
			f := &list[i]
			f.Title = checkout.Scrub(f.Title)
			f.Body = checkout.Scrub(f.Body)
			f.Subject = checkout.Scrub(f.Subject)
		}
	}
	if err != nil {
		return report, out.Failure(fmt.Sprintf("exited with code %d: %v", out.Code, err))
	}
	if read.Partial {
		report.Gaps = gapsOf(report.Findings)
	}
	return report, nil
}

// gapsOf finds where a linter gave up: golangci-lint on code that does not compile, and ESLint
// on a file that does not parse.
func gapsOf(found []finding.Finding) (gaps []toolrun.Gap) {
	for _, f := range found {
		gap := toolrun.GapOf(fmt.Sprintf("it stops at an old error in %s: %s", f.File, f.Title), []finding.Finding{f})[0]
		if strings.HasPrefix(f.Title, "Parsing error") {
			gap.Dirs = []string{f.File}
			gap.Deep = true
		} else if f.Rule != "typecheck" {
			continue
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
