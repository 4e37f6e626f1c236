package auditor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/pkg/verdict"
)

const (
	approvalDir = ".harness/state/auditor-approvals"
	logDir      = ".harness/audits"
)

func (g *gate) approvalPath() string { return filepath.Join(approvalDir, g.name()+".json") }

// revokeApproval removes the last approval, and keeps other calls from writing one until unlock.
func (g *gate) revokeApproval(ctx context.Context) (unlock func(), err error) {
	if err := store.Ignore(approvalDir, "*\n"); err != nil {
		return nil, err
	}
	unlock, err = store.Lock(ctx, filepath.Join(approvalDir, ".locks", g.name()))
	if err != nil {
		return nil, err
	}
	err = os.Remove(g.approvalPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		unlock()
		return nil, fmt.Errorf("remove the last approval: %w", err)
	}
	return unlock, nil
}

// record writes a verdict's files and returns their names. The approval comes last, so that none
// stands without its entry in the log.
func (g *gate) record(report *answer.Auditor) (files []string, err error) {
	// Readers of these files expect lists, not null.
	report.BlockingItems = append([]answer.BlockingItem{}, report.BlockingItems...)
	report.AdvisoryItems = append([]answer.AdvisoryItem{}, report.AdvisoryItems...)
	logPrefixes := map[verdict.Verdict]string{verdict.Concerns: "concerns", verdict.Waived: "waivers"}
	if prefix, logged := logPrefixes[report.Verdict]; logged {
		if err := store.Ignore(logDir, "/.gitignore\n/concerns-*.json\n/waivers-*.json\n"); err != nil {
			return nil, err
		}
		files = append(files, freeLogName(prefix+"-"+g.name()))
	}
	files = append(files, g.approvalPath())
	for _, file := range files {
		if err := store.WriteJSON(file, report); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// freeLogName stamps a name with the present second, or the next one that no entry has.
func freeLogName(name string) string {
	for at := time.Now(); ; at = at.Add(time.Second) {
		path := filepath.Join(logDir, name+at.Format("-20060102-150405")+".json")
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}
