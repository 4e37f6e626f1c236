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
	result := &verdict.Result{Version: verdict.Version, FailOn: finding.None, Notes: []string{c.tally()}}
	page := html.Page{Result: result, Title: "Audit of " + c.project}
	for i, cluster := range c.Clusters {
		twins := map[string]string{}
		for _, m := range cluster.Merges {
			twins[m.Fingerprint] = m.SameAs
		}
		for _, f := range cluster.Findings {
			card := f.card()
			if twin := twins[f.Fingerprint]; twin != "" {
				card.Reason += ", and may be the same fault as " + twin
			}
			result.Findings = append(result.Findings, card)
		}
		page.Coverage = append(page.Coverage, html.Coverage{
			Subject: cluster.File, Status: string(cluster.Severity),
			Note: fmt.Sprintf("rank %d: %s on %d of 4 axes, confidence %g", i+1, text.Count(len(cluster.Findings), "finding"), len(cluster.Axes), cluster.Confidence),
		})
	}
	for _, f := range c.decided {
		if f.Status == Accepted {
			result.Findings = append(result.Findings, f.card())
		} else {
			result.Suppressed = append(result.Suppressed, f.card())
		}
	}
	return page
}

func (f *Finding) card() finding.Finding {
	card := f.Finding(f.Axis)
	card.Source, card.Rule, card.Reason = string(f.Axis), "", string(f.Status)
	card.Body += fmt.Sprintf("\nConfidence: %g", f.Confidence)
	switch f.Status {
	case Declined:
		card.Status = finding.Dismissed
	case Merged:
		card.Status, card.Reason = finding.Suppressed, "merged into "+f.SameAs
	case Fixed:
		card.Status = finding.Resolved
	}
	if f.Epic != "" {
		card.Reason += " in " + f.Epic
	}
	card.Reason = strings.TrimSuffix(card.Reason+": "+f.Note, ": ")
	return card
}
