package audit

import (
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report/html"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Page is the consolidation for the HTML report. It has no verdict. Undecided and accepted
// findings are open there, and the ranking of files takes the place of coverage.
func (c *Consolidated) Page() html.Page {
	result := &verdict.Result{Version: verdict.Version, FailOn: finding.None, Notes: []string{tally(c.Counts)}}
	page := html.Page{Result: result, Title: "Audit of " + c.project}
	for i, cluster := range c.Clusters {
		sameAs := map[string]string{}
		for _, m := range cluster.Merges {
			sameAs[m.Fingerprint] = m.SameAs
		}
		for _, f := range cluster.Findings {
			shown := f.forPage()
			other := sameAs[f.Fingerprint]
			if other != "" {
				shown.Reason += ", and may be the same fault as " + other
			}
			result.Findings = append(result.Findings, shown)
		}
		page.Coverage = append(page.Coverage, html.Coverage{
			Subject: cluster.File, Status: string(cluster.Severity),
			Note: fmt.Sprintf("rank %d: %s on %d of 4 axes, confidence %g", i+1, text.Count(len(cluster.Findings), "finding"), len(cluster.Axes), cluster.Confidence),
		})
	}
	for _, f := range c.decided {
		if f.Status == Accepted {
			result.Findings = append(result.Findings, f.forPage())
		} else {
			result.Suppressed = append(result.Suppressed, f.forPage())
		}
	}
	return page
}

// forPage converts the finding for the HTML report, with its status and note as the reason.
func (f *Finding) forPage() finding.Finding {
	shown := f.Finding(f.Axis)
	shown.Source = string(f.Axis)
	shown.Rule = ""
	shown.Reason = string(f.Status)
	shown.Body += fmt.Sprintf("\nConfidence: %g", f.Confidence)
	switch f.Status {
	case Declined:
		shown.Status = finding.Dismissed
	case Merged:
		shown.Status = finding.Suppressed
		shown.Reason = "merged into " + f.SameAs
	case Fixed:
		shown.Status = finding.Resolved
	}
	if f.Epic != "" {
		shown.Reason += " in " + f.Epic
	}
	shown.Reason = strings.TrimSuffix(shown.Reason+": "+f.Note, ": ")
	return shown
}
