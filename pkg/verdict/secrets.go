package verdict

import "github.com/gatepost/gatepost/pkg/finding"

// WithholdSecrets takes the text of each finding that is marked Secret out of the whole result.
// lines holds the text of those findings' files, and may be nil. Call it after joining results.
func (r *Result) WithholdSecrets(lines map[string][]string) {
	secrets := finding.FindSecrets(lines, r.Findings, r.Suppressed)
	for _, findings := range [][]finding.Finding{r.Findings, r.Suppressed} {
		for i := range findings {
			secrets.Withhold(&findings[i])
		}
	}
	for i := range r.Checks {
		r.Checks[i].Reason = secrets.Redact(r.Checks[i].Reason)
	}
	for i := range r.Dispositions {
		r.Dispositions[i].Evidence = secrets.Redact(r.Dispositions[i].Evidence)
	}
	for i := range r.Notes {
		r.Notes[i] = secrets.Redact(r.Notes[i])
	}
}
