package memory

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/gatepost/gatepost/internal/store"
)

// recentFor is how long an entry stays out of the archive.
const recentFor = 30 * 24 * time.Hour

// Archive moves the observations and snapshots that are no longer recent. Each is written to the
// archive before it leaves its file, so a kill loses nothing and the next call finishes the move.
func (m *Memory) Archive(ctx context.Context) error {
	unlock, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	for _, file := range []string{observationsFile, snapshotsFile} {
		if err := m.archiveFrom(file); err != nil {
			return err
		}
	}
	return nil
}

func (m *Memory) archiveFrom(file string) error {
	data, err := m.readFile(file)
	if err != nil {
		return err
	}
	var kept []byte
	byMonth := map[string][][]byte{}
	for line := range bytes.Lines(data) {
		e, _ := parseEntry(line)
		if e.time.IsZero() || m.Now.Sub(e.time) <= recentFor {
			kept = append(kept, line...)
			continue
		}
		month := e.time.Format("2006-01")
		byMonth[month] = append(byMonth[month], e.Line)
	}
	if len(byMonth) == 0 {
		return nil
	}
	for month, lines := range byMonth {
		if err := m.add(archiveDir+"/"+month+".jsonl", lines...); err != nil {
			return err
		}
	}
	return store.WriteFile(m.home.Path(file), kept, 0o644)
}

// add appends to a file the lines that it does not hold yet. The caller holds the lock.
func (m *Memory) add(file string, lines ...[]byte) error {
	if file != decisionsFile {
		if err := m.home.Ignore(sessionsDir); err != nil {
			return err
		}
	}
	data, err := m.readFile(file)
	if err != nil {
		return err
	}
	held := map[string]bool{}
	for line := range bytes.Lines(data) {
		held[string(bytes.TrimSpace(line))] = true
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n')
	}
	for _, line := range slices.DeleteFunc(lines, func(line []byte) bool { return held[string(line)] }) {
		data = append(data, line...)
		data = append(data, '\n')
	}
	return store.WriteFile(m.home.Path(file), data, 0o644)
}
