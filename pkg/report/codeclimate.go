package report

import (
	"cmp"
	"io"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

type climateIssue struct {
	Type        string          `json:"type"`
	CheckName   string          `json:"check_name"`
	Description string          `json:"description"`
	Content     climateContent  `json:"content,omitzero"`
	Categories  []string        `json:"categories"`
	Fingerprint string          `json:"fingerprint"`
	Severity    string          `json:"severity"`
	Location    climateLocation `json:"location"`
}

type climateContent struct {
	Body string `json:"body"`
}

type climateLocation struct {
	Path  string `json:"path"`
	Lines struct {
		Begin int `json:"begin"`
		End   int `json:"end"`
	} `json:"lines"`
}

// CodeClimate writes the open findings as a Code Climate report, which GitLab shows as Code
// Quality. The format has no word for a check that could not run, so each is a blocker.
func CodeClimate(w io.Writer, r *verdict.Result) error {
	issues := make([]climateIssue, 0, len(r.Findings))
	for i := range r.Findings {
		if r.Findings[i].Status != finding.Waived {
			issues = append(issues, newClimateIssue(&r.Findings[i]))
		}
	}
	for _, c := range r.Checks {
		if c.Status == verdict.Failed {
			issue := newClimateIssue(&finding.Finding{Source: c.Name, Title: couldNotCheck(c)})
			issue.Fingerprint = finding.Fingerprint(finding.Defect, "", c.Name, "could not check")
			issue.Severity = "blocker"
			issues = append(issues, issue)
		}
	}
	return writeJSON(w, "", issues)
}

func newClimateIssue(f *finding.Finding) climateIssue {
	issue := climateIssue{
		Type: "issue", CheckName: ruleID(f), Description: cmp.Or(f.Title, ruleID(f)), Content: climateContent{f.Body},
		Categories: []string{"Bug Risk"}, Fingerprint: f.Fingerprint, Severity: level(f, string(f.Severity), "minor", "info"),
	}
	switch {
	case f.Secret:
		issue.Categories = []string{"Security"}
	case f.Kind == finding.Advisory:
		issue.Categories = []string{"Style"}
	}
	// GitLab wants a path and a line even for a finding that has neither.
	issue.Location.Path = cmp.Or(f.File, ".")
	issue.Location.Lines.Begin = max(f.Line, 1)
	issue.Location.Lines.End = max(f.Line, f.EndLine, 1)
	return issue
}
