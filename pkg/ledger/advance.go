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
	places := make([]finding.Place, len(rows))
	for i := range rows {
		rows[i].Found = false
		places[i] = round.place(&rows[i], carry)
	}
	pairs, asideAs := round.match(rows, places)
	faults := indexFaults(rows, places)
	merged := faults.regroup(r.Findings, pairs)
	faults.setAside(r.Suppressed, asideAs)

	var fresh []finding.Finding
	for j, f := range r.Findings {
		i := pairs[j]
		if i < 0 || round.isLesserFinding(&rows[i], &f) {
			fresh = append(fresh, f)
		} else {
			rows[i] = round.refresh(rows[i], f)
		}
	}
	for i, heir := range merged {
		rows[i].close(Closure{Head: r.Head, Reason: mergedReason, Into: rows[heir].Fingerprint})
	}
	aside := indexAside(r.Suppressed)
	for i := range rows {
		row := &rows[i]
		if !row.Found && row.Closure == nil {
			round.settle(row, places[i], cmp.Or(asideAs[i], aside.status(row, places[i])))
		}
	}
	for _, f := range withFreeFingerprints(fresh, rows) {
		rows = append(rows, round.refresh(Row{Finding: f, OpenedIn: r.Head}, f))
	}
	return Ledger{rows, round.sources(l.Sources)}
}

// match returns the row of each of the result's findings, or -1, and the rows that are now allowed inline.
func (r *round) match(rows []Row, places []finding.Place) (pairs []int, allowed map[int]finding.Status) {
	var earlier []finding.Finding
	var indexes []int
	for i := range rows {
		if rows[i].Merged() {
			continue
		}
		f := rows[i].Finding
		if rows[i].Decision != nil {
			// The matcher wants more evidence for a dismissed finding, and a waiver is no less at stake.
			f.Status = finding.Dismissed
		}
		earlier = append(earlier, f)
		indexes = append(indexes, i)
	}
	// An allowed line competes for its old row, or an equal line nearby would take that row over.
	present := slices.Clone(r.Findings)
	for _, f := range r.Suppressed {
		if f.Status == finding.Allowed {
			present = append(present, f)
		}
	}
	pairs = finding.Match(earlier, present, func(i int) finding.Place { return places[indexes[i]] })
	allowed = map[int]finding.Status{}
	for j, i := range pairs {
		if i < 0 {
			continue
		}
		pairs[j] = indexes[i]
		if j >= len(r.Findings) {
			allowed[indexes[i]] = finding.Allowed
		}
	}
	return pairs[:len(r.Findings)], allowed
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
	renamed, ok := r.Renames[cmp.Or(row.Origin, row.File)]
	if ok && !r.files[row.File] {
		return finding.Place{File: renamed}
	}
	if r.files[row.Origin] && !r.files[row.File] {
		return finding.Place{File: row.Origin}
	}
	return finding.Place{File: row.File}
}

// isLesserFinding is true if the reviewer says that a row still holds, and f is a lesser finding in
// other words. Taking f for a rewording would let the greater one stop blocking.
func (r *round) isLesserFinding(row *Row, f *finding.Finding) bool {
	return f.Severity.Rank() < row.Severity.Rank() && f.Hashes.Subject != row.Hashes.Subject &&
		slices.ContainsFunc(r.Dispositions, func(d verdict.Disposition) bool {
			return d.Source == row.Source && d.Fingerprint == row.Fingerprint && d.Status == finding.Open
		})
}

// refresh enters that a row was found again as f.
func (r *round) refresh(row Row, f finding.Finding) Row {
	was := row
	f.Fingerprint = row.Fingerprint
	f.Status = cmp.Or(f.Status, finding.Open)
	row.Finding = f
	row.Head = r.Head
	row.Origin = r.origins[f.File]
	row.Closure = nil
	row.Found = true
	if f.Format != "" {
		row.RaisedIn = r.Head
		row.InChange = r.files[f.File]
	}
	decided := was.Decision != nil
	decisionHolds := decided && f.Severity.Rank() <= was.Decision.Severity.Rank() && !bool(f.Unwaivable)
	switch {
	case decisionHolds:
		row.Status = was.Status
	case decided || was.Status == finding.Resolved:
		row.Decision = nil
		row.OpenedIn = r.Head
	}
	return row
}

// withFreeFingerprints renumbers the findings whose fingerprint a row holds.
func withFreeFingerprints(fresh []finding.Finding, rows []Row) []finding.Finding {
	var taken finding.Fingerprints
	held := map[string]bool{}
	for i := range rows {
		claimed := taken.Claim(rows[i].Fingerprint)
		held[claimed] = true
	}
	// Those that can keep theirs go first, so that a renumbered one does not take it from them.
	var clashes []int
	for i := range fresh {
		if held[fresh[i].Fingerprint] {
			clashes = append(clashes, i)
		} else {
			claimed := taken.Claim(fresh[i].Fingerprint)
			held[claimed] = true
		}
	}
	for _, i := range clashes {
		fresh[i].Fingerprint = taken.Claim(fresh[i].Fingerprint)
	}
	return fresh
}

// sources replaces the report of each source that ran.
func (r *round) sources(earlier []Source) []Source {
	var sources []Source
	previous := map[string]Source{}
	reportsRead := map[string]bool{}
	for _, c := range r.checks {
		for _, file := range c.Reports {
			reportsRead[file] = true
		}
	}
	for _, s := range earlier {
		_, ran := r.checks[s.Name]
		// A report that could not be read failed under its file's name.
		readNow := s.Status == verdict.Failed && reportsRead[s.Name]
		if ran {
			previous[s.Name] = s
		} else if !readNow {
			sources = append(sources, s)
		}
	}
	for _, c := range r.checks {
		was := previous[c.Name]
		s := Source{Check: c, Head: r.Head, Finished: r.Head}
		if c.Status == verdict.Failed {
			s.Finished = was.Finished
			s.Base = was.Base
		} else if c.Format == finding.FormatReview {
			s.Base = r.Base
		}
		unchanged := r.isHead(was.Head) && was.Status == c.Status && was.Floor == c.Floor
		s.Waived = c.Waived || was.Waived && unchanged
		sources = append(sources, s)
	}
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Compare(a.Name, b.Name) })
	return sources
}
