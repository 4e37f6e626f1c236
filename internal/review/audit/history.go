package audit

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/text"
)

// Status is where a finding stands.
type Status string

// The statuses.
const (
	Raised   Status = "raised"
	Merged   Status = "merged"
	Accepted Status = "accepted"
	Declined Status = "declined"
	Fixed    Status = "fixed"
)

func statuses() []Status { return []Status{Raised, Merged, Accepted, Declined, Fixed} }

// declineDuration is how long a decline suppresses a finding.
const declineDuration = 90 * 24 * time.Hour

// fingerprintLength is that of our own fingerprints.
const fingerprintLength = 16

// Finding is what the store's lines about one fingerprint add up to.
type Finding struct {
	Fingerprint string        `json:"fingerprint"`
	Status      Status        `json:"status"`
	Axis        evidence.Axis `json:"axis"`
	*evidence.Item
	// Since is the time of its last line.
	Since time.Time `json:"ts"`
	// AuditID is the audit that last raised it.
	AuditID string `json:"audit_id,omitempty"`
	SameAs  string `json:"same_as,omitempty"`
	Epic    string `json:"epic,omitempty"`
	Note    string `json:"note,omitempty"`

	imported bool
}

// suppresses reports whether a repeat of f at this severity should not be raised again.
// A decline holds until it expires or the severity gets worse.
func (f *Finding) suppresses(severity evidence.Severity, now time.Time) bool {
	if f.Status == Declined {
		expired := now.Sub(f.Since) > declineDuration
		return !expired && !severity.Worse(f.Severity)
	}
	return f.Status != Fixed
}

// statusLine returns the line that gives f a status.
func (f *Finding) statusLine(status Status, now time.Time) line {
	l := line{Fingerprint: f.Fingerprint, Status: status, Time: now}
	if f.imported {
		l.Axis = f.Axis
		l.Item = f.Item
	}
	return l
}

// history is the state that results from applying the store's lines in order.
type history struct {
	// findings are in the order in which they were first raised.
	findings      []*Finding
	byFingerprint map[string]*Finding
	// ownFingerprints maps another tool's fingerprints to ours.
	ownFingerprints map[string]string
	// epics holds every epic that was ever cut.
	epics map[string]bool

	// torn lists, as PATH:LINE, the lines that a crash cut short.
	torn []string
	// ending completes the last line of the last file read. It must be written before any new line.
	ending string
}

func newHistory() *history {
	return &history{byFingerprint: map[string]*Finding{}, ownFingerprints: map[string]string{}, epics: map[string]bool{}}
}

// apply adds one line to the history. imported is true for a line of the other tool's store.
func (h *history) apply(l line, imported bool) error {
	h.translate(&l, imported)
	f := h.byFingerprint[l.Fingerprint]
	switch {
	case f == nil && l.Item == nil:
		return fmt.Errorf("no earlier line raises %s", text.Clip(l.Fingerprint, 70))
	case f == nil:
		f = &Finding{Fingerprint: l.Fingerprint}
		h.findings = append(h.findings, f)
		h.byFingerprint[l.Fingerprint] = f
	case l.Status == Merged && l.SameAs == l.Fingerprint:
		return nil // the other tool merged two findings that have one fingerprint here
	}
	if l.Item != nil {
		f.Axis = l.Axis
		f.Item = l.Item
		f.AuditID = cmp.Or(l.AuditID, f.AuditID)
		f.imported = imported
	}
	// A finding keeps its epic and note only from accepted to accepted or fixed. One that is raised
	// again later is new work.
	staysInEpic := f.Status == Accepted && (l.Status == Accepted || l.Status == Fixed)
	if staysInEpic {
		l.Epic = cmp.Or(l.Epic, f.Epic)
		l.Note = cmp.Or(l.Note, f.Note)
	}
	f.Status = l.Status
	f.Since = l.Time
	f.SameAs = l.SameAs
	f.Epic = l.Epic
	f.Note = l.Note
	if l.Epic != "" {
		h.epics[l.Epic] = true
	}
	return nil
}

// translate replaces another tool's fingerprints in a line with ours.
func (h *history) translate(l *line, imported bool) {
	fromOtherTool := imported || len(l.Fingerprint) != fingerprintLength
	if fromOtherTool && l.Item != nil {
		l.File = evidence.CleanPath(l.File)
		h.ownFingerprints[l.Fingerprint] = l.Item.Fingerprint(l.Axis)
	}
	l.Fingerprint = cmp.Or(h.ownFingerprints[l.Fingerprint], l.Fingerprint)
	l.SameAs = cmp.Or(h.ownFingerprints[l.SameAs], l.SameAs)
}

// where lists the findings that meet a condition.
func (h *history) where(meets func(*Finding) bool) []*Finding {
	found := []*Finding{}
	for _, f := range h.findings {
		if meets(f) {
			found = append(found, f)
		}
	}
	return found
}

// byPrefix returns the one finding whose fingerprint starts with prefix, or refuses with code.
func (h *history) byPrefix(prefix string, code evidence.Code) (*Finding, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	found := h.where(func(f *Finding) bool { return strings.HasPrefix(f.Fingerprint, prefix) })
	switch {
	case prefix == "" || len(found) == 0:
		return nil, code.Refuse("no finding has the fingerprint %q: `gatepost audit consolidate` lists them", prefix)
	case len(found) > 1:
		return nil, code.Refuse("%q starts more than one fingerprint: %s", prefix, text.List(fingerprints(found), 5))
	default:
		return found[0], nil
	}
}

// survivor follows merges from f to the finding that stays, or to stop if it comes first. The
// number of steps is bounded, because a store that was edited by hand may hold a loop.
func (h *history) survivor(f, stop *Finding) *Finding {
	for range h.findings {
		next := h.byFingerprint[f.SameAs]
		if f == stop || f.Status != Merged || next == nil {
			break
		}
		f = next
	}
	return f
}

func fingerprints(findings []*Finding) []string {
	list := make([]string, len(findings))
	for i, f := range findings {
		list[i] = f.Fingerprint
	}
	return list
}
