package reports

import (
	"bytes"
	"encoding/json"
	"errors"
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
	// On standard output a count of the issues, as text, follows the JSON.
	decoder := json.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&report); err != nil {
		return nil, explainJSON(data, err)
	}
	switch {
	case report.Issues == nil && report.Report == nil:
		return nil, errors.New(`it has no "Issues"`)
	case bytes.Contains(data[decoder.InputOffset():], []byte(`{"Issues"`)):
		return nil, errors.New("it holds several reports: give each its own file")
	}
	run := &Run{}
	if report.Report != nil && report.Report.Error != "" {
		run.Failure = errors.New("the tool says that it failed: " + firstLine(report.Report.Error))
	}
	for i := range report.Issues {
		issue := &report.Issues[i]
		// While the code does not compile, golangci-lint reports that and nothing else.
		run.Partial = run.Partial || issue.FromLinter == "typecheck"
		d := diagnostic{
			path: issue.Pos.Filename, at: lineSpan(issue.Pos.Line, issue.Pos.Column, issue.LineRange.To, 0, utf8Bytes),
			level: issue.Severity, rule: issue.FromLinter, message: issue.Text, fix: issue.fix(),
		}
		run.add(d)
	}
	return []*Run{run}, nil
}

func (issue *golangciIssue) fix() []edit {
	line := issue.Pos.Line
	switch old := issue.Replacement; {
	case len(issue.SuggestedFixes) > 0:
		var edits []edit
		for _, e := range issue.SuggestedFixes[0].TextEdits {
			edits = append(edits, edit{span: span{atOffset(e.Pos), atOffset(max(e.Pos, e.End)), utf8Bytes}, text: string(e.NewText)})
		}
		return edits
	case old == nil:
		return nil
	case old.Inline != nil:
		from := old.Inline.StartCol + 1
		return []edit{{span: lineSpan(line, from, line, from+old.Inline.Length, utf8Bytes), text: old.Inline.NewString}}
	case old.NeedOnlyDelete || old.NewLines != nil:
		return []edit{replaceLines(line, max(issue.LineRange.To-line, 0)+1, old.NewLines)}
	}
	return nil
}
