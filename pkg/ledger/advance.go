package ledger

import (
	"cmp"
	"slices"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Carry follows a row through the diff from its Head to the new head. It returns false if that
// diff is not to be had; the row is then recognised by the result's renames and by its code.
type Carry func(*Row) (finding.Place, bool)

// round is one result being entered into a ledger.
type round struct {
	*verdict.Result
	checks  map[string]verdict.Check
	files   map[string]bool
	origins map[string]string
}

// Advance returns the ledger after a round. Earlier rows keep their index and new ones follow.
// Advancing by the same result again changes nothing. carry may be nil.
//
// A result for the index or the files on disk has no Head, and is taken to be newer than any other.
func (l Ledger) Advance(r *verdict.Result, carry Carry) Ledger {
	round := newRound(r)
	rows := slices.Clone(l.Rows)
	earlier, places := make([]finding.Finding, len(rows)), make([]finding.Place, len(rows))
	for i := range rows {
		rows[i].Found = false
		earlier[i], places[i] = rows[i].Finding, round.place(&rows[i], carry)
		if rows[i].Decision != nil {
			// The matcher wants more evidence for a dismissed finding, and a waiver is no less at stake.
			earlier[i].Status = finding.Dismissed
		}
	}
	// An allowed line competes for its old row, or an equal line nearby would take that row over.
	present := slices.Clone(r.Findings)
	for _, f := range r.Suppressed {
		if f.Status == finding.Allowed {
			present = append(present, f)
		}
	}
	asideAs := map[int]finding.Status{}
	var fresh []finding.Finding
	for j, i := range finding.Match(earlier, present, func(i int) finding.Place { return places[i] }) {
		switch allowed := j >= len(r.Findings); {
		case i >= 0 && allowed:
			asideAs[i] = finding.Allowed
		case i >= 0 && !round.standsApart(&rows[i], &present[j]):
			rows[i] = round.refresh(rows[i], present[j])
		case !allowed:
			fresh = append(fresh, present[j])
		}
	}
	aside := indexAside(r.Suppressed)
	for i := range rows {
		if row := &rows[i]; !row.Found && row.Closure == nil {
			round.settle(row, places[i], cmp.Or(asideAs[i], aside.status(row, places[i])))
		}
	}
	for _, f := range withFreeFingerprints(fresh, rows) {
		rows = append(rows, round.refresh(Row{Finding: f, OpenedIn: r.Head}, f))
	}
	return Ledger{rows, round.sources(l.Sources)}
}

func newRound(r *verdict.Result) *round {
	round := &round{r, map[string]verdict.Check{}, map[string]bool{}, map[string]string{}}
	for _, c := range r.Checks {
		if round.checks[c.Name].Status != verdict.Failed {
			round.checks[c.Name] = c
		}
	}
	for _, file := range r.Files {
		round.files[file] = true
	}
	for from, to := range r.Renames {
		round.origins[to] = from
	}
	return round
}

func (r *round) isHead(head string) bool { return head != "" && head == r.Head }

func (r *round) place(row *Row, carry Carry) finding.Place {
	if r.isHead(row.Head) {
		return finding.Place{File: row.File, From: row.Line, To: row.Line}
	}
	if carry != nil {
		if place, ok := carry(row); ok {
			return place
		}
	}
	if renamed, ok := r.Renames[cmp.Or(row.Origin, row.File)]; ok && !r.files[row.File] {
		return finding.Place{File: renamed}
	}
	if r.files[row.Origin] && !r.files[row.File] {
		return finding.Place{File: row.Origin}
	}
	return finding.Place{File: row.File}
}

// standsApart is true if the reviewer says that a row still holds, and f is a lesser finding in
// other words. Taking f for a rewording would let the greater one stop blocking.
func (r *round) standsApart(row *Row, f *finding.Finding) bool {
	return f.Severity.Rank() < row.Severity.Rank() && f.Hashes.Subject != row.Hashes.Subject &&
		slices.ContainsFunc(r.Dispositions, func(d verdict.Disposition) bool {
			return d.Source == row.Source && d.Fingerprint == row.Fingerprint && d.Status == finding.Open
		})
}

// refresh enters that a row was found again as f.
func (r *round) refresh(row Row, f finding.Finding) Row {
	was := row
	f.Fingerprint, f.Status = row.Fingerprint, cmp.Or(f.Status, finding.Open)
	row.Finding, row.Head, row.Origin, row.Closure, row.Found = f, r.Head, r.origins[f.File], nil, true
	if f.Format != "" {
		row.RaisedIn, row.InChange = r.Head, r.files[f.File]
	}
	if d := was.Decision; d != nil && f.Severity.Rank() <= d.Severity.Rank() && !bool(f.Unwaivable) {
		row.Status = was.Status
	} else if d != nil || was.Status == finding.Resolved {
		row.Decision, row.OpenedIn = nil, r.Head
	}
	return row
}

// withFreeFingerprints renumbers the findings whose fingerprint a row holds.
func withFreeFingerprints(fresh []finding.Finding, rows []Row) []finding.Finding {
	var taken finding.Fingerprints
	held := map[string]bool{}
	for i := range rows {
		held[taken.Claim(rows[i].Fingerprint)] = true
	}
	// Those that can keep theirs go first, so that a renumbered one does not take it from them.
	var clashes []int
	for i := range fresh {
		if held[fresh[i].Fingerprint] {
			clashes = append(clashes, i)
		} else {
			held[taken.Claim(fresh[i].Fingerprint)] = true
		}
	}
	for _, i := range clashes {
		fresh[i].Fingerprint = taken.Claim(fresh[i].Fingerprint)
	}
	return fresh
}

func (r *round) sources(earlier []Source) []Source {
	sources := slices.DeleteFunc(slices.Clone(earlier), func(s Source) bool { _, ran := r.checks[s.Name]; return ran })
	for _, c := range r.checks {
		sources = slices.DeleteFunc(sources, func(s Source) bool {
			_, ran := r.checks[s.Name]
			return !ran && s.Status == verdict.Failed && slices.Contains(c.Reports, s.Name)
		})
		s := Source{Check: c, Head: r.Head, Finished: r.Head}
		var was Source
		if i := slices.IndexFunc(earlier, func(s Source) bool { return s.Name == c.Name }); i >= 0 {
			was = earlier[i]
		}
		if c.Status == verdict.Failed {
			s.Finished, s.Base = was.Finished, was.Base
		} else if c.Format == finding.FormatReview {
			s.Base = r.Base
		}
		s.Waived = c.Waived || was.Waived && r.isHead(was.Head) && was.Status == c.Status && was.Floor == c.Floor
		sources = append(sources, s)
	}
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Compare(a.Name, b.Name) })
	return sources
}
