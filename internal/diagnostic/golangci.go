package diagnostic

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
)

type golangciIssue struct {
	FromLinter, Text, Severity string
	Pos                        struct {
		Filename     string
		Line, Column int
	}
	LineRange struct{ From, To int }
	// SuggestedFixes are alternatives. Pos and End are offsets in bytes.
	SuggestedFixes []struct {
		TextEdits []struct {
			Pos, End int
			NewText  []byte
		}
	}
	// Replacement is how versions before 1.63 give a fix.
	Replacement *struct {
		NeedOnlyDelete bool
		NewLines       []string
		Inline         *struct {
			StartCol, Length int
			NewString        string
		}
	}
}

func parseGolangci(data []byte) ([]*Run, error) {
	var report struct {
		Issues []golangciIssue
		Report *struct{ Error string }
	}
	if err := decode(withoutCounts(data), &report); err != nil {
		return nil, err
	}
	if report.Issues == nil && report.Report == nil {
		return nil, errors.New(`it has no "Issues"`)
	}
	run := &Run{}
	if report.Report != nil && report.Report.Error != "" {
		run.Failure = errors.New("the tool says that it failed: " + firstLine(report.Report.Error))
	}
	for i := range report.Issues {
		issue := &report.Issues[i]
		if issue.FromLinter == "" && issue.Text == "" {
			return nil, fmt.Errorf(`issue %d lacks "FromLinter" and "Text"`, i+1)
		}
		d := diagnostic{
			path: issue.Pos.Filename, at: lineSpan(issue.Pos.Line, issue.Pos.Column, issue.LineRange.To, 0, utf8Bytes),
			level: issue.Severity, rule: issue.FromLinter, message: issue.Text, fix: issue.fix(),
		}
		// While the code does not compile, golangci-lint reports that and nothing else.
		if issue.FromLinter == "typecheck" {
			d.stop = stopsAll
			if issue.addCompilerErrors(run) {
				continue
			}
		}
		run.add(d)
	}
	return []*Run{run}, nil
}

// withoutCounts drops the tally that golangci-lint prints after any report on standard output.
func withoutCounts(data []byte) []byte {
	end := bytes.LastIndexByte(data, '}') + 1
	count, rest, _ := bytes.Cut(bytes.TrimSpace(data[end:]), []byte(" "))
	if end > 0 && len(count) > 0 && isDigit(count[0]) && bytes.HasPrefix(rest, []byte("issues")) {
		return data[:end]
	}
	return data
}

// addCompilerErrors unpacks an issue that is a package's whole build output, if it is one.
func (issue *golangciIssue) addCompilerErrors(run *Run) (added bool) {
	if !strings.HasPrefix(issue.Text, ": # ") {
		return false
	}
	for line := range strings.Lines(issue.Text) {
		d, ok := parseLine(strings.TrimRight(line, "\r\n"), false)
		if !ok {
			continue
		}
		packageDir := path.Dir(slashed(issue.Pos.Filename))
		d.path = path.Join(packageDir, path.Base(slashed(d.path)))
		d.rule = issue.FromLinter
		d.at.unit = utf8Bytes
		d.stop = stopsAll
		run.add(d)
		added = true
	}
	return added
}

func (issue *golangciIssue) fix() []edit {
	line := issue.Pos.Line
	legacy := issue.Replacement
	switch {
	case len(issue.SuggestedFixes) > 0:
		var edits []edit
		for _, e := range issue.SuggestedFixes[0].TextEdits {
			edits = append(edits, edit{span: span{atOffset(e.Pos), atOffset(max(e.Pos, e.End)), utf8Bytes}, text: string(e.NewText)})
		}
		return edits
	case legacy == nil:
		return nil
	case legacy.Inline != nil:
		from := legacy.Inline.StartCol + 1
		return []edit{{span: lineSpan(line, from, line, from+legacy.Inline.Length, utf8Bytes), text: legacy.Inline.NewString}}
	case legacy.NeedOnlyDelete || legacy.NewLines != nil:
		return []edit{replaceLines(line, max(issue.LineRange.To-line, 0)+1, legacy.NewLines)}
	}
	return nil
}
