package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
)

// Recall returns, newest first, the recent entries with an id, a feature or a tag. An id is looked
// for in the archive too.
func (m *Memory) Recall(ctx context.Context, key string) ([]Entry, error) {
	found, err := m.find(ctx, key, recentFiles(), Entry.answersTo)
	if err != nil || len(found) > 0 {
		return found, err
	}
	hasID := func(e Entry, id string) bool { return strings.EqualFold(e.ID, id) }
	return m.find(ctx, key, m.archiveFiles(), hasID)
}

// Search returns, newest first, the entries that hold a text in any letter case, archived ones too.
func (m *Memory) Search(ctx context.Context, wanted string) ([]Entry, error) {
	return m.find(ctx, wanted, append(m.archiveFiles(), recentFiles()...), Entry.mentions)
}

func recentFiles() []string { return []string{decisionsFile, observationsFile, snapshotsFile} }

func (m *Memory) archiveFiles() []string {
	months, _ := os.ReadDir(m.home.Path(archiveDir))
	var files []string
	for _, month := range months {
		if path.Ext(month.Name()) == ".jsonl" {
			files = append(files, archiveDir+"/"+month.Name())
		}
	}
	return files
}

func (m *Memory) find(ctx context.Context, key string, files []string, matches func(Entry, string) bool) ([]Entry, error) {
	key = strings.TrimSpace(key)
	if key == "" {
		return nil, errors.New("say what to recall: an id, a feature or a tag")
	}
	// Without the lock, an entry on its way to the archive could be missed in both places.
	unlock, err := m.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var found []Entry
	seen := map[string]bool{}
	for _, file := range files {
		entries, err := m.read(file)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if matches(e, key) && !seen[string(e.Line)] {
				seen[string(e.Line)] = true
				found = append(found, e)
			}
		}
	}
	sortNewestFirst(found)
	return found, nil
}

func (e Entry) answersTo(key string) bool {
	isKey := func(name string) bool { return strings.EqualFold(name, key) }
	return isKey(e.ID) || isKey(e.Feature) || slices.ContainsFunc(e.Tags, isKey)
}

// mentions looks at the entry's values, and not at the names of its fields or at JSON's escapes.
func (e Entry) mentions(wanted string) bool {
	wanted = strings.ToLower(wanted)
	decoder := json.NewDecoder(bytes.NewReader(e.Line))
	for {
		token, err := decoder.Token()
		if err != nil {
			return strings.EqualFold(e.ID, wanted)
		}
		value, isString := token.(string)
		isName := bytes.HasPrefix(bytes.TrimSpace(e.Line[decoder.InputOffset():]), []byte(":"))
		if isString && !isName && strings.Contains(strings.ToLower(value), wanted) {
			return true
		}
	}
}
