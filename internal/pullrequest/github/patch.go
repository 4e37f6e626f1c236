package github

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text/lazy"
)

// Patch is the hunks of one file as GitHub cut them. Only the lines that they show take comments.
type Patch string

var hunkHeader = lazy.Regexp(`(?m)^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// span reads one side of a hunk's header. An empty side names the line before it.
func span(startText, lengthText string) (start, length int) {
	start, _ = strconv.Atoi(startText)
	if length, _ = strconv.Atoi(cmp.Or(lengthText, "1")); length == 0 {
		start++
	}
	return start, length
}

// Clamp returns the part of a range of new lines that lies in the first hunk it touches.
func (p Patch) Clamp(first, last int) (from, to int, ok bool) {
	for _, header := range hunkHeader().FindAllStringSubmatch(string(p), -1) {
		start, length := span(header[3], header[4])
		if from, to = max(first, start), min(last, start+length-1); from <= to {
			return from, to, true
		}
	}
	return 0, 0, false
}

// Carry returns where an old line stands after the patch, or the lines that replaced it.
// Both results are 0 for a line that is simply gone.
func (p Patch) Carry(line int) (from, to int) {
	before, after := 1, 1 // the next line of each side
	run := 1              // the first new line of the present run of changes
	removed := false
	for row := range strings.Lines(string(p)) {
		if row[0] == '\\' {
			continue
		}
		if removed && row[0] != '+' && row[0] != '-' {
			break
		}
		switch row[0] {
		case '+':
			after++
			continue
		case '-':
			removed = removed || before == line
			before++
			continue
		}
		if header := hunkHeader().FindStringSubmatch(row); header != nil {
			start, _ := span(header[1], header[2])
			if line < start {
				break
			}
			before = start
			after, _ = span(header[3], header[4])
		} else if before == line {
			break
		} else {
			before, after = before+1, after+1
		}
		run = after
	}
	switch {
	case !removed:
		return line + after - before, line + after - before
	case run < after:
		return run, after - 1
	default:
		return 0, 0
	}
}
