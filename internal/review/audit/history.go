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

// declineLasts is how long a decline suppresses a finding.
const declineLasts = 90 * 24 * time.Hour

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

// suppresses reports whether a repeat of f at this severity is old news.
func (f *Finding) suppresses(severity evidence.Severity, now time.Time) bool {
	if f.Status == Declined {
		return now.Sub(f.Since) <= declineLasts && !severity.Worse(f.Severity)
	}
	return f.Status != Fixed
}

// becomes returns the line that gives f a status.
func (f *Finding) becomes(status Status, now time.Time) line {
	l := line{Fingerprint: f.Fingerprint, Status: status, Time: now}
	if f.imported {
		l.Axis, l.Item = f.Axis, f.Item
	}
	return l
}

// history is the store, replayed.
type history struct {
	// findings are in the order in which they were first raised.
	findings      []*Finding
	byFingerprint map[string]*Finding
	// minted maps another tool's fingerprints to ours.
	minted map[string]string
	// epics holds every epic that was ever cut.
	epics map[string]bool

	torn []string
	// ending must be appended to the last file read before any line is.
	ending string
}

func newHistory() *history {
	return &history{byFingerprint: map[string]*Finding{}, minted: map[string]string{}, epics: map[string]bool{}}
}

func (h *history) apply(l line, imported bool) error {
	if l.Item != nil && (imported || len(l.Fingerprint) != fingerprintLength) {
		l.File = evidence.CleanPath(l.File)
		h.minted[l.Fingerprint] = l.Item.Fingerprint(l.Axis)
	}
	l.Fingerprint, l.SameAs = cmp.Or(h.minted[l.Fingerprint], l.Fingerprint), cmp.Or(h.minted[l.SameAs], l.SameAs)
	f := h.byFingerprint[l.Fingerprint]
	switch {
	case f == nil && l.Item == nil:
		return fmt.Errorf("no earlier line raises %s", text.Clip(l.Fingerprint, 70))
	case f == nil:
		f = &Finding{Fingerprint: l.Fingerprint}
		h.findings, h.byFingerprint[l.Fingerprint] = append(h.findings, f), f
	case l.Status == Merged && l.SameAs == l.Fingerprint:
		return nil // two findings of the other tool that are one here
	}
	if l.Item != nil {
		f.Axis, f.Item, f.AuditID, f.imported = l.Axis, l.Item, cmp.Or(l.AuditID, f.AuditID), imported
	}
	// An epic holds a finding only while it stays accepted: one that returns is new work.
	if f.Status == Accepted && (l.Status == Accepted || l.Status == Fixed) {
		l.Epic, l.Note = cmp.Or(l.Epic, f.Epic), cmp.Or(l.Note, f.Note)
	}
	f.Status, f.Since, f.SameAs, f.Epic, f.Note = l.Status, l.Time, l.SameAs, l.Epic, l.Note
	if l.Epic != "" {
		h.epics[l.Epic] = true
	}
	return nil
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

// named returns the one finding whose fingerprint starts with prefix, or refuses with code.
func (h *history) named(prefix string, code evidence.Code) (*Finding, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	switch found := h.where(func(f *Finding) bool { return strings.HasPrefix(f.Fingerprint, prefix) }); {
	case prefix == "" || len(found) == 0:
		return nil, code.Refuse("no finding has the fingerprint %q: `gatepost audit consolidate` lists them", prefix)
	case len(found) > 1:
		return nil, code.Refuse("%q starts more than one fingerprint: %s", prefix, text.List(fingerprints(found), 5))
	default:
		return found[0], nil
	}
}

// survivor follows merges from f, and stops early at stop. A loop, which only an edited store can
// hold, ends it too.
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
