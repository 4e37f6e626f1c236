package python

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// ReadMypy makes a report of what mypy printed in dir, as text or with --output json.
func ReadMypy(ctx context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error) {
	report := toolrun.Report{Findings: parseMypy(checkout, dir, out.Both())}
	if bytes.HasPrefix(bytes.TrimSpace(out.Stdout), []byte("{")) {
		read, err := diagnostic.Read(ctx, out.Stdout, "mypy", diagnostic.Origin{Root: checkout.Root, Dir: dir, Snapshot: checkout.Snapshot})
		if err != nil {
			return toolrun.Report{}, out.Failure(err.Error())
		}
		report.Findings = slices.DeleteFunc(read.Findings, func(f finding.Finding) bool { return f.Kind == finding.Advisory })
	}
	switch {
	case out.Code != 0 && len(report.Findings) == 0:
		return toolrun.Report{}, out.Unreadable()
	case out.Code == 2 && !bytes.Contains(out.Both(), []byte("INTERNAL ERROR")):
		reason := fmt.Sprintf("mypy stops at an old error in %s: %s", toolrun.Where(report.Findings[0]), report.Findings[0].Title)
		report.Gaps = toolrun.GapOf(reason, report.Findings)
	case out.Code > 1:
		return toolrun.Report{}, out.Failure(fmt.Sprintf("mypy broke down with exit code %d", out.Code))
	// mypy goes on with its defaults after a config that it cannot parse, and says so only here.
	case configComplaint().Match(out.Stderr):
		return report, out.Failure("mypy cannot read its config")
	}
	report.Gaps = append(report.Gaps, missingImports(report.Findings)...)
	return report, nil
}

var (
	mypyLine        = lazy.Regexp(`^(\S.*?)(?::(\d+)(?::(\d+))?(?::\d+:\d+)?)?: (error|note): (.*?)(?:  \[([\w-]+)\])?$`)
	configComplaint = lazy.Regexp(`(?m)^\S+\.(?:toml|ini|cfg): (?:.*\(at line \d+|.*\(at end of|File contains no section|Source contains parsing|While reading)`)
)

// parseMypy reads errors. A note on the line of the error before it goes into that error's body.
func parseMypy(checkout toolrun.Locator, dir string, output []byte) []finding.Finding {
	var found []finding.Finding
	for _, line := range text.Lines(output) {
		match := mypyLine().FindStringSubmatch(line)
		if match == nil || match[1] == "mypy" {
			continue
		}
		f := finding.Finding{Rule: cmp.Or(match[6], "mypy"), Title: checkout.Scrub(match[5])}
		f.Line, _ = strconv.Atoi(match[2])
		f.Column, _ = strconv.Atoi(match[3])
		f = toolrun.Place(checkout, dir, match[1], f)
		if match[4] == "error" {
			found = append(found, f)
			continue
		}
		last := len(found) - 1
		if last >= 0 && found[last].File == f.File && found[last].Line == f.Line {
			found[last].Body = strings.TrimPrefix(found[last].Body+"\n"+f.Title, "\n")
		}
	}
	return found
}

// pyrightOutput is what --outputjson prints. Lines and characters count from 0.
type pyrightOutput struct {
	GeneralDiagnostics []struct {
		File, Severity, Message, Rule string
		Range                         struct{ Start struct{ Line, Character int } }
	}
	Summary *struct{ ErrorCount int }
}

// ReadPyright makes a report of what pyright printed in dir with --outputjson.
func ReadPyright(_ context.Context, checkout *toolrun.Checkout, dir string, out toolrun.Output) (toolrun.Report, error) {
	found, ok := parsePyright(checkout, dir, out.Stdout)
	switch {
	case !ok && out.Code <= 1:
		return toolrun.Report{}, out.Failure("the output is not that of pyright --outputjson")
	case out.Code > 1 || out.Code == 1 && len(found) == 0:
		return toolrun.Report{}, out.Unreadable()
	}
	return toolrun.Report{Findings: found, Gaps: missingImports(found)}, nil
}

func parsePyright(checkout toolrun.Locator, dir string, output []byte) (found []finding.Finding, ok bool) {
	var parsed pyrightOutput
	start := max(bytes.IndexByte(output, '{'), 0)
	if err := json.Unmarshal(output[start:], &parsed); err != nil || parsed.Summary == nil {
		return nil, false
	}
	for _, d := range parsed.GeneralDiagnostics {
		if d.Severity != "error" && d.Severity != "warning" {
			continue
		}
		f := finding.Finding{Rule: cmp.Or(d.Rule, "pyright"), Line: d.Range.Start.Line + 1, Column: d.Range.Start.Character + 1}
		if d.Severity == "warning" {
			f.Severity = finding.Minor
		}
		f.Title, f.Body, _ = strings.Cut(checkout.Scrub(strings.ReplaceAll(d.Message, "\u00a0", " ")), "\n")
		found = append(found, toolrun.Place(checkout, dir, d.File, f))
	}
	return found, true
}

// missingImports has a gap for each module that was not found. The checkers take all of such a
// module for Any, so they see no fault in how it is used. A project that makes this a warning expects it.
func missingImports(found []finding.Finding) (gaps []toolrun.Gap) {
	for _, f := range found {
		lacksModule := f.Rule == "import-not-found" || f.Rule == "reportMissingImports"
		lacksStubs := f.Rule == "import-untyped" && strings.Contains(f.Title, "not installed")
		if (lacksModule || lacksStubs) && f.Severity != finding.Minor {
			gaps = append(gaps, toolrun.GapOf("dependencies are not installed: "+f.Title, []finding.Finding{f})...)
		}
	}
	return gaps
}
