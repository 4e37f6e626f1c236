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

// maxPlaces is how many places in one file get a finding. One command mends them all.
const maxPlaces = 5

// describe returns at least one finding for a job that changed its text.
func describe(job *formatter.Job) []finding.Finding {
	template := finding.Finding{
		Rule: job.Name(), File: job.Path, Title: "Not formatted by " + job.Name(),
		Hint: "run `gatepost format " + job.Path + "` and stage the result",
	}
	have, want := text.Lines(text.Decode(job.Text)), text.Lines(text.Decode(job.Formatted))
	edits := replacements(have, want)
	if len(edits) == 0 {
		template.Body = "Only its line endings, its last line break or its byte order mark would change."
		return []finding.Finding{template}
	}
	var findings []finding.Finding
	for _, e := range edits[:min(len(edits), maxPlaces)] {
		f, suggestion := template, strings.Join(e.lines, "\n")
		f.Line, f.Suggestion, f.Subject = e.from+1, &suggestion, strings.Join(have[e.from:e.to], "\n")
		if e.to > f.Line {
			f.EndLine = e.to
		}
		findings = append(findings, f)
	}
	if more := len(edits) - maxPlaces; more > 0 {
		findings[maxPlaces-1].Body = fmt.Sprintf("And %s below. `gatepost format` mends them all.", text.Count(more, "more place"))
	}
	return findings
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
			last.to, last.lines = e.to, append(last.lines, e.lines...)
			continue
		}
		if e.from == e.to || slices.Equal(e.lines, []string{""}) {
			if e.from > 0 {
				e.from, e.lines = e.from-1, slices.Insert(e.lines, 0, have[e.from-1])
			} else if e.to < len(have) {
				e.to, e.lines = e.to+1, append(e.lines, have[e.to])
			}
		}
		edits = append(edits, e)
	}
	return edits
}
