package diagnostic

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type eslintFile struct {
	Path       string          `json:"filePath"`
	Messages   []eslintMessage `json:"messages"`
	Suppressed []eslintMessage `json:"suppressedMessages"`
	// Source is the text that ESLint read.
	Source string `json:"source"`
}

// eslintMessage counts columns and offsets as JavaScript does, in UTF-16 units.
type eslintMessage struct {
	Rule      string `json:"ruleId"`
	Severity  int    `json:"severity"`
	Fatal     bool   `json:"fatal"`
	Message   string `json:"message"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Fix       *struct {
		Range [2]int `json:"range"`
		Text  string `json:"text"`
	} `json:"fix"`
	Suppressions []struct {
		Justification string `json:"justification"`
	} `json:"suppressions"`
}

// parseESLint reads the output of the formatters json and json-with-metadata.
func parseESLint(data []byte) ([]*Run, error) {
	var report struct {
		Results  []eslintFile `json:"results"`
		Metadata struct {
			Rules map[string]struct{ Docs struct{ URL string } } `json:"rulesMeta"`
		} `json:"metadata"`
	}
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		err = decode(data, &report)
	} else {
		err = decode(data, &report.Results)
	}
	if err != nil {
		return nil, err
	}
	if report.Results == nil {
		return nil, errors.New("it has no list of files")
	}
	run := &Run{}
	for i, file := range report.Results {
		if file.Path == "" || file.Messages == nil {
			return nil, fmt.Errorf(`item %d lacks "filePath" or "messages"`, i)
		}
		for n, m := range slices.Concat(file.Messages, file.Suppressed) {
			if isIgnoreNotice(m.Rule, m.Line, m.Message) {
				continue
			}
			d := m.diagnostic(file.Path, report.Metadata.Rules[m.Rule].Docs.URL)
			if n >= len(file.Messages) {
				d.suppressed = m.justification()
			}
			// No rule ran on a file that does not parse.
			if m.Fatal {
				d.stop = stopsFile
			}
			for i := range d.fix {
				d.fix[i].madeFor = file.Source
			}
			run.add(d)
		}
	}
	return []*Run{run}, nil
}

// isIgnoreNotice reports whether ESLint only says that a file named on the command line is ignored.
func isIgnoreNotice(rule string, line int, message string) bool {
	return rule == "" && line == 0 && strings.HasPrefix(message, "File ignored")
}

// justification is the last reason given for suppressing m.
func (m *eslintMessage) justification() string {
	reason := suppressedByTool
	for _, s := range m.Suppressions {
		reason = cmp.Or(s.Justification, reason)
	}
	return reason
}

func (m *eslintMessage) diagnostic(path, url string) diagnostic {
	d := diagnostic{
		path: path, at: lineSpan(m.Line, m.Column, m.EndLine, m.EndColumn, utf16Units),
		level: "error", rule: m.Rule, message: m.Message, url: url,
	}
	if m.Severity == 1 && !m.Fatal {
		d.level = "warning"
	}
	if m.Fix != nil {
		d.fix = []edit{{span: span{atOffset(m.Fix.Range[0]), atOffset(m.Fix.Range[1]), utf16Units}, text: m.Fix.Text}}
	}
	return d
}
