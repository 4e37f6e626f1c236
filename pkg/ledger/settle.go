package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

var asideReasons = map[finding.Status]string{
	finding.Allowed:     "allowed inline",
	finding.Preexisting: "now on the base",
	finding.OutsideDiff: "no longer on a changed line",
	finding.Suppressed:  "suppressed by its tool",
}

// settle decides about a row that this round did not find. aside is its status among the
// result's suppressed findings, if it is there.
func (r *round) settle(row *Row, place finding.Place, aside finding.Status) {
	gone, reason := r.gone(row, place, aside)
	if gone {
		row.close(Closure{Head: r.Head, Reason: reason})
		return
	}
	// It stays, so it moves along: the next round then needs only the diff from this one.
	if place.From > 0 || row.Line == 0 {
		if row.EndLine > 0 {
			row.EndLine += place.From - row.Line
		}
		row.File = place.File
		row.Line = place.From
		row.Head = r.Head
		row.Origin = r.origins[place.File]
	}
}

// gone holds the rule of each format for when silence, or an answer, closes a finding.
func (r *round) gone(row *Row, place finding.Place, aside finding.Status) (gone bool, reason string) {
	check, ran := r.checks[row.Source]
	finished := ran && check.Status != verdict.Failed
	switch row.Format {
	case finding.FormatReview:
		leftChange := row.InChange && r.Files != nil && !r.files[place.File]
		return leftChange || finished && r.answeredResolved(row), ""
	case finding.FormatAuditor, finding.FormatAudit:
		return finished && !check.Partial && !r.isHead(row.RaisedIn), ""
	}
	if check.Rules != nil && !slices.Contains(check.Rules, row.Rule) {
		reason = "rule removed"
	} else {
		reason = asideReasons[aside]
	}
	return finished && !check.Partial, reason
}

// answeredResolved is true if the reviewer says so with evidence, and nowhere says otherwise.
func (r *round) answeredResolved(row *Row) bool {
	resolved := false
	for _, d := range r.Dispositions {
		if d.Source != row.Source || d.Fingerprint != row.Fingerprint {
			continue
		}
		resolved = d.Status == finding.Resolved && strings.TrimSpace(d.Evidence) != ""
		if !resolved {
			return false
		}
	}
	return resolved
}

// asideIndex finds a row among suppressed findings. It wants the same subject in the same
// place: old debt elsewhere in the file must not pass for a finding that was fixed.
type asideIndex map[asideKey]finding.Status

type asideKey struct {
	source, rule, file, subject, before, after string
	line                                       int
}

func asideKeys(f *finding.Finding, file string, line int) [2]asideKey {
	byCode := asideKey{source: f.Source, rule: f.Rule, file: file, subject: cmp.Or(f.Hashes.Subject, f.Fingerprint)}
	byLine := byCode
	byCode.before = f.Hashes.Before
	byCode.after = f.Hashes.After
	byCode.line = -1
	byLine.line = line
	return [2]asideKey{byLine, byCode}
}

func indexAside(suppressed []finding.Finding) asideIndex {
	index := asideIndex{}
	for i := range suppressed {
		f := &suppressed[i]
		if f.Status != finding.Allowed {
			for _, key := range asideKeys(f, f.File, f.Line) {
				index[key] = f.Status
			}
		}
	}
	return index
}

func (index asideIndex) status(row *Row, place finding.Place) finding.Status {
	for _, key := range asideKeys(&row.Finding, place.File, place.From) {
		if status, ok := index[key]; ok {
			return status
		}
	}
	return ""
}
