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

// row is a line of a diff. old or now is 0 where that side lacks it.
type row struct {
	old, now int
	text     string
}

func (r row) weight() int { return 1 + len(r.text)/lineWidth }

// cut compares two versions of a file.
func cut(file string, old, now []string) []*Hunk {
	var hunks []*Hunk
	for edits := change.MapLines(old, now); len(edits) > 0; {
		// Edits whose context would touch belong together.
		n := 1
		for n < len(edits) && edits[n].NewStart-(edits[n-1].NewStart+edits[n-1].NewLines) <= 2*contextLines {
			n++
		}
		for _, rows := range split(rowsOf(edits[:n], old, now)) {
			if h := newHunk(file, rows, min(edits[0].NewStart, len(now))); h != nil {
				hunks = append(hunks, h)
			}
		}
		edits = edits[n:]
	}
	return hunks
}

func rowsOf(edits change.LineMap, old, now []string) []row {
	last := edits[len(edits)-1]
	rows := make([]row, 0, last.NewStart+last.NewLines-edits[0].NewStart+last.OldLines+2*contextLines)
	lead := min(contextLines, edits[0].NewStart-1)
	o, n := edits[0].OldStart-lead, edits[0].NewStart-lead
	unchangedUpTo := func(end int) {
		for ; n < end; o, n = o+1, n+1 {
			rows = append(rows, row{o, n, now[n-1]})
		}
	}
	for _, edit := range edits {
		unchangedUpTo(edit.NewStart)
		for ; o < edit.OldStart+edit.OldLines; o++ {
			rows = append(rows, row{o, 0, old[o-1]})
		}
		for ; n < edit.NewStart+edit.NewLines; n++ {
			rows = append(rows, row{0, n, now[n-1]})
		}
	}
	unchangedUpTo(min(n+contextLines, len(now)+1))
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
	start, weight := 0, 0
	for i, r := range rows {
		if weight += r.weight(); weight*count >= total*(len(parts)+1) || i == len(rows)-1 {
			parts, start = append(parts, rows[start:i+1]), i+1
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

// newHunk names and prints rows. It returns nil if none of them changed.
func newHunk(file string, rows []row, near int) *Hunk {
	var added, removed, shown span
	size := 0
	for _, r := range rows {
		size += len(r.text) + marginWidth
		if r.old == 0 {
			added.add(r.now)
		} else if r.now == 0 {
			removed.add(r.old)
		}
	}
	h := &Hunk{File: file, Name: fmt.Sprintf("new:%d-%d", added.from, added.to)}
	if added.from == 0 && removed.from == 0 {
		return nil
	} else if added.from == 0 {
		h.Name, h.Near = fmt.Sprintf("old:%d-%d", removed.from, removed.to), near
	}
	var b strings.Builder
	b.Grow(size + len(h.Name) + marginWidth)
	b.WriteString("@@ " + h.Name + " @@\n")
	for _, r := range rows {
		line, label, sign := r.now, "", "  "
		if added.from == 0 {
			line = r.old
		}
		if line > 0 {
			label = strconv.Itoa(line)
			shown.add(line)
		}
		if r.old == 0 {
			sign = " +"
		} else if r.now == 0 {
			sign = " -"
		}
		for _, part := range []string{"     "[min(len(label), 5):], label, sign, r.text, "\n"} {
			b.WriteString(part)
		}
		h.weight += r.weight()
	}
	h.First, h.Last, h.text = shown.from, shown.to, b.String()
	return h
}

// Diff shows how a file changed, as reviewers see it. It is empty if no line differs.
func Diff(old, now []string) string {
	return strings.Join(keys(cut("", old, now), func(h *Hunk) string { return h.text }), "")
}
