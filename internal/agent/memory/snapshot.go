package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// maxFiles is how many changed files a snapshot names.
const maxFiles = 200

// Handoff is what is known of a session beyond its files. All of it is optional.
type Handoff struct {
	Focus, Next, Feature string
	// Source says what asked for the snapshot.
	Source string
}

type snapshot struct {
	head
	Focus        string          `json:"focus"`
	Decisions    []string        `json:"decisions"`
	OpenProblems []string        `json:"open_problems"`
	NextIntent   string          `json:"next_intent"`
	FilesTouched []touchedFile   `json:"files_touched"`
	Source       string          `json:"source"`
	Branch       string          `json:"branch"`
	Head         string          `json:"head"`
	Scratchpad   string          `json:"scratchpad"`
	Checkpoint   json.RawMessage `json:"checkpoint"`
}

type touchedFile struct {
	Path string `json:"path"`
	// Why is the file's status in git.
	Why string `json:"why"`
}

// Snapshot saves the scratchpad, the branch's checkpoint and git's status as one entry.
func (m *Memory) Snapshot(ctx context.Context, h Handoff) (Entry, error) {
	if err := refuseUnfit(h.Focus, h.Next, h.Feature); err != nil {
		return Entry{}, err
	}
	scratchpad, err := m.Scratchpad()
	if err != nil {
		return Entry{}, err
	}
	// Refusing would lose the rest of the note, and before a compaction nobody could mend it.
	scratchpad, _ = withoutSecrets(scratchpad)
	files, err := m.touchedFiles(ctx)
	if err != nil {
		return Entry{}, err
	}
	s := snapshot{
		head:       m.newHead("SS", "session-snapshot", h.Feature),
		Focus:      cmp.Or(h.Focus, section(scratchpad, "objective"), section(scratchpad, ""), "Work on "+cmp.Or(m.branch, "a detached HEAD")),
		NextIntent: cmp.Or(h.Next, section(scratchpad, "next")),
		Decisions:  []string{}, OpenProblems: []string{}, FilesTouched: files, Source: h.Source,
		Branch: m.branch, Head: m.home.Repo.Head, Scratchpad: text.Clip(scratchpad, maxText),
	}
	if blocker := section(scratchpad, "blocker"); blocker != "" {
		s.OpenProblems = []string{blocker}
	}
	checkpoint, _ := withoutSecrets(string(m.work.Checkpoint))
	if json.Valid([]byte(checkpoint)) {
		s.Checkpoint = json.RawMessage(checkpoint)
	}
	return save(ctx, m, snapshotsFile, s)
}

func (m *Memory) touchedFiles(ctx context.Context) ([]touchedFile, error) {
	survey, err := m.home.Repo.Survey(ctx)
	if err != nil {
		return nil, err
	}
	files := []touchedFile{}
	list := func(why string, paths []string) {
		for _, path := range paths {
			files = append(files, touchedFile{Path: path, Why: why})
		}
	}
	list("staged", survey.Staged)
	list("edited", survey.Edited)
	list("untracked", survey.Untracked)
	if more := len(files) - maxFiles; more > 0 {
		files = append(files[:maxFiles], touchedFile{Path: "…", Why: text.Count(more, "more file")})
	}
	return files, nil
}

// section returns the first line of text under the heading, or after the label, that holds a word.
func section(scratchpad, word string) string {
	inside := word == ""
	for line := range strings.Lines(scratchpad) {
		line = strings.TrimSpace(line)
		label, rest, hasLabel := strings.Cut(line, ":")
		isHeading := strings.HasPrefix(line, "#")
		matches := strings.Contains(strings.ToLower(label), word)
		switch {
		case hasLabel && matches && word != "" && strings.TrimSpace(rest) != "":
			return oneLine(strings.TrimLeft(rest, "* "), maxSummary)
		case isHeading:
			inside = matches
		case inside && line != "":
			return oneLine(strings.TrimLeft(line, "-* "), maxSummary)
		}
	}
	return ""
}
