package memory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/text"
)

// Entry is one line of a memory file. Its fields are those by which it is found and listed.
type Entry struct {
	ID      string   `json:"id"`
	Stamp   string   `json:"ts"`
	Kind    string   `json:"kind"`
	Feature string   `json:"feature"`
	Tags    []string `json:"tags"`
	// An observation has a Summary, and a snapshot a Focus.
	Summary string `json:"summary"`
	Focus   string `json:"focus"`

	// Line is the whole entry, with the fields that Gatepost does not know.
	Line json.RawMessage `json:"-"`
	// time is zero if Stamp cannot be read. Such an entry is never archived.
	time time.Time
}

// parseEntry reports false for a damaged line.
func parseEntry(line []byte) (e Entry, ok bool) {
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("{")) || !json.Valid(line) {
		return e, false
	}
	// A field of another type than ours stays empty, and is still part of Line.
	_ = json.Unmarshal(line, &e)
	e.Line = line
	if e.ID == "" {
		e.ID = "OLD-" + cache.Key(string(line))[:10]
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		stamp, err := time.Parse(layout, e.Stamp)
		if err == nil {
			e.time = stamp.UTC()
			break
		}
	}
	return e, true
}

// manifestLine lists an entry without its body.
func (e Entry) manifestLine() string {
	date := "unknown"
	if !e.time.IsZero() {
		date = e.time.Format(time.DateOnly)
	}
	focus := strings.ReplaceAll(oneLine(cmp.Or(e.Focus, e.Summary), 80), `"`, "'")
	return fmt.Sprintf(`[%s] feature=%s kind=%s date=%s focus="%s"`,
		oneLine(e.ID, 40), oneLine(cmp.Or(e.Feature, "none"), 40), oneLine(cmp.Or(e.Kind, "none"), 30), date, focus)
}

// oneLine joins the lines of a text, and cuts it to at most limit characters.
func oneLine(s string, limit int) string {
	return text.Clip(text.Printable(strings.Join(strings.Fields(s), " ")), limit)
}

// read returns the entries of a file.
func (m *Memory) read(file string) ([]Entry, error) {
	data, err := m.readFile(file)
	return m.parse(file, data, true), err
}

// parse notes the lines that it skips, by their numbers if data starts where the file does.
func (m *Memory) parse(file string, data []byte, fromStart bool) []Entry {
	var entries []Entry
	for i, line := range bytes.Split(data, []byte("\n")) {
		e, ok := parseEntry(line)
		switch {
		case ok:
			entries = append(entries, e)
		case len(bytes.TrimSpace(line)) == 0:
		case fromStart:
			m.Damaged = append(m.Damaged, fmt.Sprintf("%s:%d", m.home.Display(file), i+1))
		default:
			m.Damaged = append(m.Damaged, m.home.Display(file))
		}
	}
	return entries
}

func sortNewestFirst(entries []Entry) {
	slices.Reverse(entries) // of two from the same second, the later line is the newer
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.time.Compare(a.time) })
}
