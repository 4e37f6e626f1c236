package report

import (
	"io"

	"github.com/gatepost/gatepost/internal/text/code"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type rdResult struct {
	Source      rdSource       `json:"source"`
	Diagnostics []rdDiagnostic `json:"diagnostics"`
}

type rdSource struct {
	Name string `json:"name"`
}

type rdDiagnostic struct {
	Message     string         `json:"message"`
	Location    rdLocation     `json:"location"`
	Severity    string         `json:"severity"`
	Source      rdSource       `json:"source"`
	Code        rdCode         `json:"code,omitzero"`
	Suggestions []rdSuggestion `json:"suggestions,omitempty"`
}

type rdLocation struct {
	Path  string  `json:"path,omitempty"`
	Range rdRange `json:"range,omitzero"`
}

type rdRange struct {
	Start rdPosition `json:"start"`
	End   rdPosition `json:"end,omitzero"`
}

type rdPosition struct {
	Line   int `json:"line"`
	Column int `json:"column,omitempty"`
}

type rdCode struct {
	Value string `json:"value,omitempty"`
	URL   string `json:"url,omitempty"`
}

type rdSuggestion struct {
	Range rdRange `json:"range"`
	Text  string  `json:"text"`
}

// RDJSON writes the open findings in the Reviewdog Diagnostic Format. That has no word for a
// check that could not run, so each is an error without a place.
func RDJSON(w io.Writer, r *verdict.Result) error {
	out := rdResult{rdSource{"gatepost"}, []rdDiagnostic{}}
	var cursor code.Cursor
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Status == finding.Waived {
			continue
		}
		d := rdDiagnostic{
			Message: message(f), Location: rdLocation{Path: f.File}, Severity: level(f, "ERROR", "WARNING", "INFO"),
			Source: rdSource{f.Source}, Code: rdCode{f.Rule, webAddress(f.URL)},
		}
		if f.Line > 0 {
			d.Location.Range = rdRange{rdPosition{f.Line, byteColumn(f, &cursor)}, rdPosition{Line: f.EndLine}}
		}
		if suggests(f) {
			d.Suggestions = []rdSuggestion{{rdRange{rdPosition{Line: f.Line}, rdPosition{Line: max(f.Line, f.EndLine)}}, *f.Suggestion}}
		}
		out.Diagnostics = append(out.Diagnostics, d)
	}
	for _, c := range r.Checks {
		if c.Status == verdict.Failed {
			out.Diagnostics = append(out.Diagnostics, rdDiagnostic{Message: couldNotCheck(c), Severity: "ERROR", Source: rdSource{c.Name}})
		}
	}
	return writeJSON(w, "", out)
}

// byteColumn counts f's column in bytes, if its line is at hand.
func byteColumn(f *finding.Finding, cursor *code.Cursor) int {
	if f.Column <= 1 {
		return max(f.Column, 0)
	}
	if offset, ok := cursor.Offset(f.Excerpt, f.Column); ok {
		return offset + 1
	}
	return f.Column
}
