package diagnostic

import (
	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
)

func parseReview(data []byte) ([]*Run, error) {
	review, err := answer.ParseReview(data)
	if err != nil {
		return nil, err
	}
	return reviewerRun(finding.FormatReview, review.Outcome(string(finding.FormatReview))), nil
}

func parseAuditor(data []byte) ([]*Run, error) {
	auditor, err := answer.ParseAuditor(data)
	if err != nil {
		return nil, err
	}
	return reviewerRun(finding.FormatAuditor, auditor.Outcome(string(finding.FormatAuditor))), nil
}

func parseAudit(data []byte) ([]*Run, error) {
	findings, err := evidence.Findings(data)
	if err != nil {
		return nil, err
	}
	for i := range findings {
		findings[i].Status = ""
	}
	return reviewerRun(finding.FormatAudit, check.Outcome{Head: findings}), nil
}

func reviewerRun(format finding.Format, outcome check.Outcome) []*Run {
	run := &Run{Reviewer: format, Floor: outcome.Floor, Dispositions: outcome.Dispositions, Notes: outcome.Notes}
	run.addFindings(outcome.Head)
	run.addFindings(outcome.Suppressed)
	return []*Run{run}
}

// refile gives an audit's finding its path from the root, which is part of its identity.
func refile(f *finding.Finding, file string) {
	if file != f.File {
		f.File = file
		f.Fingerprint = finding.Fingerprint(f.Kind, file, f.Rule, f.Title)
	}
}
