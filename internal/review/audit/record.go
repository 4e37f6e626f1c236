package audit

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatepost/gatepost/internal/diagnostic/evidence"
	"github.com/gatepost/gatepost/internal/text"
)

// Recorded is the outcome of Record. Its lists hold fingerprints.
type Recorded struct {
	AuditID    string        `json:"audit_id"`
	Axis       evidence.Axis `json:"axis"`
	Appended   []string      `json:"appended"`
	Suppressed []string      `json:"suppressed"`
}

// Record raises those findings of one axis's report that the store does not suppress.
func (p *Project) Record(ctx context.Context, axisName string, readReport func() ([]byte, error)) (*Recorded, error) {
	axis, err := evidence.ParseAxis(axisName)
	if err != nil {
		return nil, err
	}
	m, err := p.manifest()
	if err != nil {
		return nil, err
	}
	// A report on a pipe may take a reviewer's whole run to come, so the worktree is verified after.
	report, err := readReport()
	if err != nil {
		return nil, err
	}
	if _, err := m.verify(ctx); err != nil {
		return nil, err
	}
	return p.record(ctx, m, axis, report)
}

func (p *Project) record(ctx context.Context, m *manifest, axis evidence.Axis, report []byte) (*Recorded, error) {
	items, err := p.readReport(m, report)
	if err != nil {
		return nil, err
	}
	var recorded *Recorded
	err = p.update(ctx, func(h *history) (lines []line, err error) {
		if _, err := p.stillOpen(m); err != nil {
			return nil, err
		}
		now := p.now()
		recorded = &Recorded{AuditID: m.AuditID, Axis: axis, Appended: []string{}, Suppressed: []string{}}
		for _, item := range evidence.Distinct(items) {
			fingerprint := item.Fingerprint(axis)
			known := h.byFingerprint[fingerprint]
			if known != nil && known.suppresses(item.Severity, now) {
				recorded.Suppressed = append(recorded.Suppressed, fingerprint)
				continue
			}
			recorded.Appended = append(recorded.Appended, fingerprint)
			lines = append(lines, line{Fingerprint: fingerprint, Status: Raised, Time: now, AuditID: m.AuditID, Axis: axis, Item: &item})
		}
		return lines, nil
	})
	if err != nil {
		return nil, err
	}
	return recorded, nil
}

// readReport refuses a report with a finding in a file that the audited commit does not hold.
func (p *Project) readReport(m *manifest, report []byte) ([]evidence.Item, error) {
	resolved, _ := filepath.EvalSymlinks(m.Worktree)
	items, err := evidence.Read(report, m.Worktree, resolved, p.repo.Root)
	if err != nil {
		return nil, err
	}
	for i, item := range items {
		_, err := os.Lstat(filepath.Join(m.Worktree, item.File))
		if err != nil || !filepath.IsLocal(item.File) {
			return nil, unknownFile.Refuse("evidence[%d].file_path is %q, and the audited commit has no such file", i, text.Clip(item.File, 200))
		}
	}
	return items, nil
}

// stillOpen reads the manifest again, and refuses if it is no longer that of the same audit.
func (p *Project) stillOpen(m *manifest) (*manifest, error) {
	current, err := p.manifest()
	if err == nil && current.AuditID != m.AuditID {
		return nil, notOpen.Refuse("audit %s was closed meanwhile", m.AuditID)
	}
	return current, err
}

// markAnswered notes that Run need not ask about an axis again.
func (p *Project) markAnswered(ctx context.Context, m *manifest, axis evidence.Axis) error {
	unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	m, err = p.stillOpen(m)
	if err != nil {
		return err
	}
	if slices.Contains(m.Answered, axis) {
		return nil
	}
	m.Answered = append(m.Answered, axis)
	return p.saveManifest(m)
}
