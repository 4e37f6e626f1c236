package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/toolrun/formatter"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

const (
	// maxSuggested is the most lines that one suggestion replaces to mend several places at once.
	maxSuggested = 40
	// maxListed is how many further places a finding lists.
	maxListed = 10
)

// describe returns the one finding for a file that its formatter would change. It stands at the
// first unformatted place.
func describe(job *formatter.Job) finding.Finding {
	f := finding.Finding{Rule: job.Name(), File: job.Path, Title: "Not formatted by " + job.Name()}
	have := text.Lines(text.Decode(job.Text))
	want := text.Lines(text.Decode(job.Formatted))
	edits := replacements(have, want)
	if len(edits) == 0 {
		f.Body = "Only its line endings, its last line break or its byte order mark would change."
		return f
	}
	first, others := edits[0], edits[1:]
	f.Subject = strings.Join(have[first.from:first.to], "\n")
	if whole := span(have, edits); whole.to-whole.from <= maxSuggested {
		suggest(&f, whole)
		return f
	}
	suggest(&f, first)
	if len(others) > 0 {
		f.Body = fmt.Sprintf("And %s below. `gatepost format` mends them all.", text.Count(len(others), "more place"))
	}
	for _, e := range others[:min(len(others), maxListed)] {
		f.AlsoApplies = append(f.AlsoApplies, fmt.Sprintf("%s:%d", job.Path, e.from+1))
	}
	return f
}

func suggest(f *finding.Finding, e edit) {
	f.Suggestion = new(strings.Join(e.lines, "\n"))
	f.Line = e.from + 1
	if e.to > f.Line {
		f.EndLine = e.to
	}
}

// span joins edits into one that also holds the unchanged lines between them.
func span(have []string, edits []edit) edit {
	whole := edit{from: edits[0].from, to: edits[0].from}
	for _, e := range edits {
		whole.lines = append(whole.lines, have[whole.to:e.from]...)
		whole.lines = append(whole.lines, e.lines...)
		whole.to = e.to
	}
	return whole
}

// edit replaces the lines from..to, counted from 0 and without the last.
type edit struct {
	from, to int
	lines    []string
}

// replacements turns a diff into edits that a suggestion can express. A suggestion cannot
// insert without replacing, and an empty one deletes, so those take in a neighbouring line.
func replacements(have, want []string) []edit {
	var edits []edit
	if len(have) == 0 {
		return nil
	}
	for _, h := range change.MapLines(have, want) {
		e := edit{h.OldStart - 1, h.OldStart - 1 + h.OldLines, slices.Clone(want[h.NewStart-1:][:h.NewLines])}
		if len(edits) > 0 && edits[len(edits)-1].to == e.from {
			last := &edits[len(edits)-1]
			last.to = e.to
			last.lines = append(last.lines, e.lines...)
			continue
		}
		onlyInserts := e.from == e.to
		readsAsDeletion := slices.Equal(e.lines, []string{""})
		if onlyInserts || readsAsDeletion {
			e.widen(have)
		}
		edits = append(edits, e)
	}
	return edits
}

// widen takes in the line above or, at the top of the file, the line below.
func (e *edit) widen(have []string) {
	switch {
	case e.from > 0:
		e.from--
		e.lines = slices.Insert(e.lines, 0, have[e.from])
	case e.to < len(have):
		e.lines = append(e.lines, have[e.to])
		e.to++
	}
}
