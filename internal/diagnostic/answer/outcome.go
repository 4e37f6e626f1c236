package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// titleLength is the most characters that a reviewer's title has.
const titleLength = 100

// Outcome is the report as a check's outcome. source is that check's name. Every finding counts,
// inside the diff or not.
func (r *Review) Outcome(source string) check.Outcome {
	var outcome check.Outcome
	r.EachResult(func(_ string, kind finding.Kind, result *Result) {
		outcome.Head = append(outcome.Head, result.finding(kind))
	})
	outcome.Head = MergeEqual(outcome.Head)
	for _, s := range r.Suppressions {
		outcome.Suppressed = append(outcome.Suppressed, s.finding())
	}
	outcome.Suppressed = MergeEqual(outcome.Suppressed)
	for _, prior := range r.PriorFindings {
		outcome.Dispositions = append(outcome.Dispositions, verdict.Disposition{
			Source: source, Fingerprint: prior.Fingerprint, Status: prior.Status, Evidence: prior.Evidence,
		})
	}
	return outcome
}

func (s *Suppression) finding() finding.Finding {
	f := finding.Finding{
		Format: finding.FormatReview, Kind: finding.Advisory, Severity: finding.Trivial, Rule: s.Reason,
		File: s.File, Line: s.Line, Title: s.Candidate,
		Status: finding.Suppressed, Reason: strings.TrimSuffix(s.Reason+": "+s.Note, ": "),
	}
	if isRemoval(s.Hunk) {
		f.Line = 0
	}
	return Identify(f, s.Reason)
}

// isRemoval reports whether a hunk only removes lines. Its line numbers then count the base's.
func isRemoval(hunk string) bool { return strings.HasPrefix(hunk, "old:") }

// Fingerprint is the identity of the result, if it is listed as this kind.
func (r *Result) Fingerprint(kind finding.Kind) string {
	return finding.Fingerprint(kind, r.File, r.Category, r.Title)
}

func (r *Result) finding(kind finding.Kind) finding.Finding {
	f := finding.Finding{
		Format: finding.FormatReview, Kind: kind, Severity: r.Severity, Rule: r.Category,
		File: r.File, Line: r.Line, EndLine: r.EndLine, Title: r.Title, Body: r.Body,
		Evidence: r.Evidence, AlsoApplies: r.AlsoApplies,
	}
	rules := strings.Join(r.RuleIDs, ", ")
	if rules != "" || r.Guideline != "" {
		f.Body += "\n\nRule: " + strings.Trim(rules+": "+r.Guideline, ": ")
	}
	if isRemoval(r.Hunk) {
		// The number counts the base's lines, so at the head it would point at other code.
		f.Body += fmt.Sprintf("\n\nThis concerns line %d of the base, which the change removes.", r.Line)
		f.Line, f.EndLine = 0, 0
	} else if strings.TrimSpace(r.Suggestion) != "" {
		f.Suggestion = new(strings.TrimSuffix(r.Suggestion, "\n"))
	}
	f.Body = strings.TrimSpace(f.Body)
	return Identify(f, r.Category)
}

// Identify gives a reviewer's finding its fingerprint, and a subject in which letter case and
// punctuation count as little. A long title is shortened, and kept whole in the body.
func Identify(f finding.Finding, category string) finding.Finding {
	f.Fingerprint = finding.Fingerprint(f.Kind, f.File, category, f.Title)
	f.Subject = finding.Fingerprint(f.Kind, "", category, f.Title)
	whole := f.Title
	f.Title = strings.Join(strings.Fields(whole), " ")
	short := text.Clip(f.Title, titleLength)
	if short != f.Title {
		f.Title = short
		f.Body = strings.TrimSpace(whole + "\n\n" + f.Body)
	}
	return f
}

// MergeEqual keeps one finding for each fingerprint: the most severe, then the first in its file.
// The places of the others go to its AlsoApplies.
func MergeEqual(findings []finding.Finding) []finding.Finding {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), a.Line-b.Line)
	})
	type listing struct{ fingerprint, place string }
	var merged []finding.Finding
	index := map[string]int{}
	listed := map[listing]bool{}
	for _, f := range findings {
		places := f.AlsoApplies
		i, seen := index[f.Fingerprint]
		if !seen {
			i = len(merged)
			index[f.Fingerprint] = i
			listed[listing{f.Fingerprint, placeOf(&f)}] = true
			f.AlsoApplies = nil
			merged = append(merged, f)
		} else if f.Line > 0 {
			places = append([]string{placeOf(&f)}, places...)
		}
		for _, place := range places {
			key := listing{f.Fingerprint, place}
			if !listed[key] {
				listed[key] = true
				merged[i].AlsoApplies = append(merged[i].AlsoApplies, place)
			}
		}
	}
	finding.Sort(merged)
	return merged
}

func placeOf(f *finding.Finding) string {
	if f.EndLine > f.Line {
		return fmt.Sprintf("%s:%d-%d", f.File, f.Line, f.EndLine)
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}
