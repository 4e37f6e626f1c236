package audit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
)

// Overview is the outcome of Status.
type Overview struct {
	// Open is nil between audits.
	Open   *OpenAudit     `json:"open"`
	Counts map[Status]int `json:"counts"`
}

// OpenAudit is where the audit under way stands.
type OpenAudit struct {
	AuditID  string    `json:"audit_id"`
	OpenedAt time.Time `json:"opened_at"`
	Head     string    `json:"head"`
	Worktree string    `json:"worktree"`
	// Pending lists the axes that Run has yet to record.
	Pending []evidence.Axis `json:"pending"`
}

// Status says whether an audit is open, and counts the store's findings. It writes nothing.
func (p *Project) Status(ctx context.Context) (*Overview, error) {
	h, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	overview := &Overview{Counts: h.counts()}
	m, err := p.manifest()
	refusal, refused := errors.AsType[*evidence.Refusal](err)
	if refused && refusal.Code == notOpen {
		return overview, nil
	}
	if err != nil {
		return nil, err
	}
	answered := func(axis evidence.Axis) bool { return slices.Contains(m.Answered, axis) }
	overview.Open = &OpenAudit{
		AuditID: m.AuditID, OpenedAt: m.OpenedAt, Head: m.Fingerprint.Head, Worktree: m.Worktree,
		Pending: slices.DeleteFunc(evidence.Axes(), answered),
	}
	return overview, nil
}

func (h *history) counts() map[Status]int {
	counts := map[Status]int{}
	for _, status := range statuses() {
		counts[status] = 0
	}
	for _, f := range h.findings {
		counts[f.Status]++
	}
	return counts
}

// Listing is the outcome of List.
type Listing struct {
	Findings []*Finding `json:"findings"`
}

// List returns the store's findings, oldest first: all, or those with a status. It writes nothing.
func (p *Project) List(ctx context.Context, status string) (*Listing, error) {
	wanted := Status(strings.ToLower(status))
	if wanted != "" && !slices.Contains(statuses(), wanted) {
		return nil, unknownStatus.Refuse("the status is %q: want one of %v", status, statuses())
	}
	h, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	found := h.where(func(f *Finding) bool { return wanted == "" || f.Status == wanted })
	return &Listing{Findings: append([]*Finding{}, found...)}, nil
}
