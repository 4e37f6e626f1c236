// Package ledger remembers findings from round to round, so that each keeps one identity and
// one status.
//
// A Ledger has a Row for each finding that was ever seen. Advance pairs the rows with a new
// result's findings: a row that is found again follows its finding, and one that is not is closed
// if its source finished. People Dismiss, Waive and Reopen rows. Judge then gives the verdict on all
// that is open. The package is pure: a Ledger is a value that callers store as JSON
// wherever they like.
package ledger

import (
	"errors"
	"slices"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Ledger is all that earlier rounds found. The zero value is the state before the first round.
type Ledger struct {
	Rows    []Row    `json:"rows"`
	Sources []Source `json:"sources"`
}

// Row is a finding under its first fingerprint, with its latest severity and place.
// Its Status is Open, Waived, Resolved or Dismissed.
type Row struct {
	finding.Finding
	// Head is the revision that File and Line refer to.
	Head string `json:"head,omitempty"`
	// Origin is the file's name in the base, if the change renames it.
	Origin string `json:"origin,omitempty"`
	// InChange is true if the change altered the file when a reviewer last raised the finding.
	InChange bool `json:"in_change,omitempty"`

	// OpenedIn is the head that last opened it, and RaisedIn the last on which a reviewer raised it.
	OpenedIn string `json:"opened_in,omitempty"`
	RaisedIn string `json:"raised_in,omitempty"`
	// Closure is set while the finding is gone. A dismissed finding stays dismissed even then.
	Closure *Closure `json:"closure,omitempty"`
	// Decision is set while the finding is dismissed or waived by a person.
	Decision *Decision `json:"decision,omitempty"`

	// Found is true if the result that the ledger just advanced by held the finding.
	Found bool `json:"-"`
	// HasThread tells Advance that people discuss the finding under this row. Where several rows
	// are merged into one, such a row is the one to stay.
	HasThread bool `json:"-"`
}

// Closure says when and why a finding went away.
type Closure struct {
	Head string `json:"head"`
	// Reason is empty if the finding was fixed.
	Reason string `json:"reason,omitempty"`
	// Into is set if the fault is still there, and is the fingerprint of the row that now stands for it.
	Into string `json:"into,omitempty"`
}

// Merged reports whether another row has taken this one's place.
func (r *Row) Merged() bool { return r.Closure != nil && r.Closure.Into != "" }

// close ends a row. A dismissal outlasts that, and a waiver does not.
func (r *Row) close(closure Closure) {
	r.Closure = &closure
	if r.Status != finding.Dismissed {
		r.Status = finding.Resolved
		r.Decision = nil
	}
}

// Decision is a person's ruling. It lapses if the finding comes back worse than Severity.
type Decision struct {
	By       string           `json:"by"`
	Reason   string           `json:"reason"`
	Severity finding.Severity `json:"severity"`
}

// Source is the latest report of a check, a tool or a reviewer.
type Source struct {
	verdict.Check
	// Head is the revision of that report.
	Head string `json:"head"`
	// Finished is the last revision on which the source did not fail.
	Finished string `json:"finished,omitempty"`
	// Base is, for a source in the review format, the base that Finished was compared with.
	Base string `json:"base,omitempty"`
}

// Why a decision is refused.
var (
	ErrUnwaivable = errors.New("its rule has waivable: false")
	ErrNoReason   = errors.New("a reason is required")
)

// Dismiss sets the finding aside for good.
func (r *Row) Dismiss(by, reason string) error { return r.decide(finding.Dismissed, by, reason) }

// Waive lets an open finding through for as long as it stays. Other rows are left as they are.
func (r *Row) Waive(by, reason string) error {
	if r.Status != finding.Open {
		return nil
	}
	return r.decide(finding.Waived, by, reason)
}

func (r *Row) decide(status finding.Status, by, reason string) error {
	switch {
	case reason == "":
		return ErrNoReason
	case bool(r.Unwaivable):
		return ErrUnwaivable
	}
	r.Status = status
	r.Decision = &Decision{By: by, Reason: reason, Severity: r.Severity}
	return nil
}

// Reopen undoes a dismissal or a waiver. A finding that has gone since is then resolved.
func (r *Row) Reopen() {
	r.Status = finding.Open
	r.Decision = nil
	if r.Closure != nil {
		r.Status = finding.Resolved
	}
}

// Open returns the rows that count against the change, waived ones included.
func (l Ledger) Open() []Row {
	return slices.DeleteFunc(slices.Clone(l.Rows), func(r Row) bool { return !r.Counts() })
}

// Counts reports whether the row is open or waived.
func (r *Row) Counts() bool { return r.Status == finding.Open || r.Status == finding.Waived }

// Judge returns r with the findings and checks of a ledger that has advanced to it: earlier
// findings that are still open count, and dismissed ones move to Suppressed.
func (l Ledger) Judge(r *verdict.Result) *verdict.Result {
	judged := *r
	judged.Findings = nil
	judged.Checks = nil
	judged.Suppressed = slices.Clone(r.Suppressed)
	for _, row := range l.Rows {
		f := row.Finding
		if row.Decision != nil {
			f.Reason = row.Decision.By + ": " + row.Decision.Reason
		}
		if row.Counts() {
			judged.Findings = append(judged.Findings, f)
		} else if row.Closure == nil {
			judged.Suppressed = append(judged.Suppressed, f)
		}
	}
	for _, s := range l.Sources {
		if s.Head == r.Head {
			judged.Checks = append(judged.Checks, s.Check)
		}
	}
	judged.Finish()
	return &judged
}
