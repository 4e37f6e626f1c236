package weakening

import (
	"testing"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/change"
)

// FuzzReaders holds that no text panics a reader, and that a file compared with itself weakens nothing.
func FuzzReaders(f *testing.F) {
	for file, content := range sample {
		f.Add(file, content)
	}
	f.Fuzz(func(t *testing.T, file, content string) { compareWithItself(t, file, content) })
}

func TestEveryCutOffFileCanBeRead(t *testing.T) {
	for file, content := range sample {
		for end := range len(content) {
			compareWithItself(t, file, content[:end])
		}
	}
}

func compareWithItself(t *testing.T, file, content string) {
	t.Helper()
	entry := change.Entry{Path: file, Mode: git.Regular}
	edits := []*edit{newEdit(newVersion(entry, []byte(content)), newVersion(entry, []byte(content)))}
	readSettings(edits[0].now)
	tests := pairTests(edits)
	if len(addedMarks(edits, tests, nil))+len(weakenedTests(edits, tests))+len(lostSteps(edits)) > 0 {
		t.Errorf("%s weakens itself: %q", file, content)
	}
}
