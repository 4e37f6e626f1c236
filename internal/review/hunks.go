package review

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/pkg/change"
)

const (
	// jobLines is how much diff, context included, one job aims to hold.
	jobLines     = 400
	contextLines = 3
	// lineWidth is the length past which a line weighs as more than one.
	lineWidth = 200
	// marginWidth is what a line's number, sign and ending add to it.
	marginWidth = 8
)

// Hunk is a run of changed lines with its context, small enough for one job.
type Hunk struct {
	File string `json:"file"`
	// Name is new:FROM-TO for the lines it adds or, if it adds none, old:FROM-TO for those it removes.
	Name string `json:"hunk"`
	// First and Last are the lines that it shows, on the side that Name counts. A result may anchor at any.
	First int `json:"first"`
	Last  int `json:"last"`
	// Near is, for a removal, a line of the head next to it; 0 if there is none.
	Near int `json:"near,omitempty"`

	text   string
	weight int
}

// row is a line of a diff, with its number in the old and in the new file: 0 where that side lacks it.
type row struct {
	old, now int
	text     string
}

func (r row) isAdded() bool   { return r.old == 0 }
func (r row) isRemoved() bool { return r.now == 0 }

// weight is how many lines of a job's budget the row takes.
func (r row) weight() int { return 1 + len(r.text)/lineWidth }

func (r row) sign() string {
	switch {
	case r.isAdded():
		return " +"
	case r.isRemoved():
		return " -"
	}
	return "  "
}

// diffHunks compares two versions of a file.
func diffHunks(file string, old, now []string) []*Hunk {
	var hunks []*Hunk
	edits := change.MapLines(old, now)
	for len(edits) > 0 {
		group := leadingGroup(edits)
		edits = edits[len(group):]
		near := min(group[0].NewStart, len(now))
		for _, rows := range split(rowsOf(group, old, now)) {
			h := newHunk(file, rows, near)
			if h != nil {
				hunks = append(hunks, h)
			}
		}
	}
	return hunks
}

// leadingGroup returns the first edit, and those after it whose context lines would touch.
func leadingGroup(edits change.LineMap) change.LineMap {
	for n := 1; n < len(edits); n++ {
		previousEnd := edits[n-1].NewStart + edits[n-1].NewLines
		if edits[n].NewStart-previousEnd > 2*contextLines {
			return edits[:n]
		}
	}
	return edits
}

// rowsOf lists the lines of a group of edits, with their context.
func rowsOf(edits change.LineMap, old, now []string) []row {
	first, last := edits[0], edits[len(edits)-1]
	newSpan := last.NewStart + last.NewLines - first.NewStart
	rows := make([]row, 0, newSpan+last.OldLines+2*contextLines)
	lead := min(contextLines, first.NewStart-1)
	oldLine := first.OldStart - lead
	newLine := first.NewStart - lead
	unchangedUpTo := func(end int) {
		for newLine < end {
			rows = append(rows, row{old: oldLine, now: newLine, text: now[newLine-1]})
			oldLine++
			newLine++
		}
	}
	for _, edit := range edits {
		unchangedUpTo(edit.NewStart)
		for ; oldLine < edit.OldStart+edit.OldLines; oldLine++ {
			rows = append(rows, row{old: oldLine, text: old[oldLine-1]})
		}
		for ; newLine < edit.NewStart+edit.NewLines; newLine++ {
			rows = append(rows, row{now: newLine, text: now[newLine-1]})
		}
	}
	unchangedUpTo(min(newLine+contextLines, len(now)+1))
	return rows
}

// split cuts rows into even parts, if they are well over what a job holds.
func split(rows []row) [][]row {
	total := 0
	for _, r := range rows {
		total += r.weight()
	}
	count := max(1, (total+jobLines*4/5)/jobLines)
	var parts [][]row
	start := 0
	weight := 0
	for i, r := range rows {
		weight += r.weight()
		partIsFull := weight*count >= total*(len(parts)+1)
		if partIsFull || i == len(rows)-1 {
			parts = append(parts, rows[start:i+1])
			start = i + 1
		}
	}
	return parts
}

// span is the least and the greatest of some line numbers.
type span struct{ from, to int }

func (s *span) add(line int) {
	if s.from == 0 {
		s.from = line
	}
	s.to = max(s.to, line)
}

// newHunk makes a hunk of rows, or returns nil if none of them changed. near is for Hunk.Near.
func newHunk(file string, rows []row, near int) *Hunk {
	var added, removed span
	for _, r := range rows {
		if r.isAdded() {
			added.add(r.now)
		} else if r.isRemoved() {
			removed.add(r.old)
		}
	}
	h := &Hunk{File: file}
	switch {
	case added.from != 0:
		h.Name = fmt.Sprintf("new:%d-%d", added.from, added.to)
		h.render(rows, func(r row) int { return r.now })
	case removed.from != 0:
		h.Name = fmt.Sprintf("old:%d-%d", removed.from, removed.to)
		h.Near = near
		h.render(rows, func(r row) int { return r.old })
	default:
		return nil
	}
	return h
}

// render sets the hunk's text, weight and range. number gives the line number to show for a row.
func (h *Hunk) render(rows []row, number func(row) int) {
	const padding = "     "
	size := len(h.Name) + marginWidth
	for _, r := range rows {
		size += len(r.text) + marginWidth
		h.weight += r.weight()
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString("@@ " + h.Name + " @@\n")
	var shown span
	for _, r := range rows {
		label := ""
		line := number(r)
		if line > 0 {
			label = strconv.Itoa(line)
			shown.add(line)
		}
		b.WriteString(padding[min(len(label), len(padding)):])
		b.WriteString(label)
		b.WriteString(r.sign())
		b.WriteString(r.text)
		b.WriteByte('\n')
	}
	h.First, h.Last = shown.from, shown.to
	h.text = b.String()
}

// Diff shows how a file changed, as reviewers see it. It is empty if no line differs.
func Diff(old, now []string) string {
	hunks := diffHunks("", old, now)
	return strings.Join(mapSlice(hunks, func(h *Hunk) string { return h.text }), "")
}
