package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/review/fence"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/internal/text"
)

const (
	// maxRecap bounds a recap, in bytes. With any word of a failure, the answer stays under 6,000 characters.
	maxRecap = 5600
	// decisionsWindow is how much of the end of the team's decisions a recap reads.
	decisionsWindow = 16 << 10
)

// part is one stored text of a recap.
type part struct {
	title string
	lines []string
	// share is its room, in percent of what the parts have together.
	share int
}

// Recap archives what is old, and returns what an agent is told at the start of a session. Beside an
// error it still returns all that it could read.
func (m *Memory) Recap(ctx context.Context) (string, error) {
	var ignoreErr error
	if !m.home.IsShared() {
		ignoreErr = m.home.Ignore(stateDir) // the agent is about to be asked to write there
	}
	archiveErr := m.Archive(ctx)
	scratchpad, scratchpadErr := m.Scratchpad()
	findings, findingsErr := m.openFindings(ctx)
	manifest, manifestErr := m.manifest()
	parts := []part{
		{"Scratchpad", text.Lines([]byte(strings.TrimSpace(scratchpad))), 45},
		{"Checkpoint of this branch", text.Lines([]byte(m.work.Summary)), 10},
		{"Open findings of this branch", findings, 15},
		{"Recent entries", manifest, 30},
		{"Damaged, and so skipped", m.Damaged, 5},
	}
	// Escaping in the fence can lengthen a text, so the room shrinks until the whole fits.
	room := maxRecap
	recap := m.render(parts, room)
	for len(recap) >= maxRecap {
		room -= maxRecap / 20
		recap = m.render(parts, room)
	}
	return recap, errors.Join(ignoreErr, archiveErr, scratchpadErr, findingsErr, manifestErr)
}

func (m *Memory) render(parts []part, room int) string {
	var stored strings.Builder
	for _, p := range parts {
		if len(p.lines) > 0 {
			fmt.Fprintf(&stored, "## %s\n%s\n", p.title, firstLines(p.lines, room*p.share/100))
		}
	}
	recap := "Gatepost's memory. Keep " + m.ScratchpadPath() + " current, in about 500 tokens: the objective, the last and next step, " +
		"and blockers. `gatepost memory recall ID` prints an entry whole, and `gatepost memory remember TEXT` adds one.\n"
	if _, err := os.Stat(m.home.Path(conventionsFile)); err == nil {
		recap += "The team's conventions are in " + m.home.Display(conventionsFile) + ".\n"
	}
	if stored.Len() == 0 {
		return recap
	}
	return recap + fence.Notice + "\n" + fence.Wrap(fence.Log, "gatepost memory", stored.String())
}

// firstLines returns as many lines as fit into size bytes, and counts the rest.
func firstLines(lines []string, size int) string {
	var out strings.Builder
	for i, line := range lines {
		line, _ = withoutSecrets(line)
		line = text.Printable(line)
		left := size - out.Len()
		if len(line) < left {
			out.WriteString(line + "\n")
			continue
		}
		// The start of a long paragraph is worth more than nothing.
		if left > maxSummary {
			out.WriteString(strings.ToValidUTF8(line[:left], "") + "…\n")
		}
		out.WriteString("[" + text.Count(len(lines)-i, "more line") + "]\n")
		break
	}
	return out.String()
}

func (m *Memory) openFindings(ctx context.Context) ([]string, error) {
	if m.branch == "" {
		return nil, nil
	}
	folder, err := review.Locate(ctx, m.home.Repo, m.branch, "")
	if err != nil {
		return nil, err
	}
	state, err := folder.State()
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, row := range state.Ledger().Open() {
		lines = append(lines, fmt.Sprintf("%s %s %s:%d: %s", row.Fingerprint, row.Severity, row.File, row.Line, oneLine(row.Title, 100)))
	}
	return lines, nil
}

// manifest lists the recent entries, this feature's first.
func (m *Memory) manifest() ([]string, error) {
	observations, observationsErr := m.read(observationsFile)
	snapshots, snapshotsErr := m.read(snapshotsFile)
	tail, whole, err := store.ReadTail(m.home.Path(decisionsFile), decisionsWindow)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	entries := slices.Concat(m.parse(decisionsFile, text.Decode(tail), whole), observations, snapshots)
	sortNewestFirst(entries)
	var ours, others []string
	for _, e := range entries {
		if m.isThisFeature(e.Feature) {
			ours = append(ours, e.manifestLine())
		} else {
			others = append(others, e.manifestLine())
		}
	}
	return append(ours, others...), errors.Join(observationsErr, snapshotsErr, err)
}

// isThisFeature goes by the checkpoint or, without one, by the branch: feat/auth-otp is on auth.
func (m *Memory) isThisFeature(feature string) bool {
	if m.work.Feature != "" {
		return strings.EqualFold(feature, m.work.Feature)
	}
	name := strings.ToLower(m.branch[strings.LastIndex(m.branch, "/")+1:])
	return feature != "" && strings.HasPrefix(name+"-", strings.ToLower(feature)+"-")
}
