package github

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// Patch is the diff of one file as GitHub cut it. It is parsed once, since thousands of findings
// may ask about it.
type Patch struct {
	// hunks are the lines of the new file that the diff shows. Only those take comments.
	hunks []span
	edits []edit
}

// span is the lines from start up to, but without, end.
type span struct{ start, end int }

// edit is a run of removed and added lines. Either side may be empty.
type edit struct{ removed, added span }

var hunkHeader = lazy.Regexp(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// ParsePatch reads the hunks of a unified diff.
func ParsePatch(patch string) Patch {
	var p Patch
	oldLine, newLine := 1, 1
	editing := false
	for row := range strings.Lines(patch) {
		switch row[0] {
		case '\\': // "No newline at end of file"
		case '+', '-':
			if !editing {
				p.edits = append(p.edits, edit{span{oldLine, oldLine}, span{newLine, newLine}})
				editing = true
			}
			if row[0] == '+' {
				newLine++
			} else {
				oldLine++
			}
			current := &p.edits[len(p.edits)-1]
			current.removed.end = oldLine
			current.added.end = newLine
		default:
			editing = false
			header := hunkHeader().FindStringSubmatch(row)
			if header == nil {
				oldLine++
				newLine++
				continue
			}
			hunk := parseSpan(header[3], header[4])
			oldLine = parseSpan(header[1], header[2]).start
			newLine = hunk.start
			if hunk.start < hunk.end {
				p.hunks = append(p.hunks, hunk)
			}
		}
	}
	return p
}

// parseSpan reads one side of a hunk's header. An empty side names the line before it.
func parseSpan(startText, lengthText string) span {
	start, _ := strconv.Atoi(startText)
	length, _ := strconv.Atoi(cmp.Or(lengthText, "1"))
	if length == 0 {
		start++
	}
	return span{start, start + length}
}

// Empty reports whether the patch changes no line.
func (p Patch) Empty() bool { return len(p.edits) == 0 }

// Clamp returns the part of a range of new lines that lies in the first hunk it touches.
func (p Patch) Clamp(first, last int) (from, to int, ok bool) {
	i, _ := slices.BinarySearchFunc(p.hunks, first, func(hunk span, line int) int { return cmp.Compare(hunk.end-1, line) })
	if i == len(p.hunks) {
		return 0, 0, false
	}
	from = max(first, p.hunks[i].start)
	to = min(last, p.hunks[i].end-1)
	if from > to {
		return 0, 0, false
	}
	return from, to, true
}

// FirstChange returns the first line that the patch adds, or else one beside the first that it removes.
func (p Patch) FirstChange() (line int, ok bool) {
	for _, e := range p.edits {
		if e.added.start < e.added.end {
			return e.added.start, true
		}
	}
	if p.Empty() {
		return 0, false
	}
	below := p.edits[0].added.start
	_, line, ok = p.Clamp(below-1, below)
	return line, ok
}

// Carry returns where an old line stands after the patch, or the lines that replaced it.
// Both results are 0 for a line that is simply gone.
func (p Patch) Carry(line int) (from, to int) {
	next, _ := slices.BinarySearchFunc(p.edits, line+1, func(e edit, line int) int { return cmp.Compare(e.removed.start, line) })
	if next == 0 {
		return line, line
	}
	last := p.edits[next-1]
	switch {
	case line >= last.removed.end:
		shifted := line + last.added.end - last.removed.end
		return shifted, shifted
	case last.added.start < last.added.end:
		return last.added.start, last.added.end - 1
	default:
		return 0, 0
	}
}
