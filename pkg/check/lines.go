package check

import (
	"context"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

// readLines is Snapshot.ReadLines for the files that findings point into. It also reads those with a
// stray NUL, which a check has taken for text, so that allows and identity work there too.
func readLines(ctx context.Context, s *change.Snapshot, files []string) (map[string][]string, error) {
	lines, err := s.ReadLines(ctx, files)
	if err != nil {
		return lines, err
	}
	tried := map[string]bool{}
	for _, file := range files {
		if lines[file] != nil || tried[file] {
			continue
		}
		tried[file] = true
		entry, _ := s.Lookup(ctx, file)
		if !entry.Mode.IsFile() {
			continue
		}
		data, _ := s.ReadFile(ctx, file) // one that is too large has no lines
		decoded := text.Decode(data)
		if len(decoded) > 0 && text.IsMostlyText(decoded) {
			lines[file] = text.Lines(decoded)
		}
	}
	return lines, nil
}
