package imports

import (
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
)

// topLevelAwaits holds the offset of each await that stands outside every function.
func topLevelAwaits(j *jsparse.Job) map[int]bool {
	offsets := map[int]bool{}
	starts := lineStarts(j.Text)
	for _, message := range j.Errors {
		if message.TopLevelAwait && message.Line <= len(starts) {
			offsets[starts[message.Line-1]+message.Column] = true
		}
	}
	return offsets
}

// lineStarts lists where lines start as JavaScript counts them.
func lineStarts(text string) []int {
	starts := []int{0}
	for i, r := range text {
		switch {
		case r == '\n', r == '\r' && !strings.HasPrefix(text[i:], "\r\n"):
			starts = append(starts, i+1)
		case r == '\u2028', r == '\u2029':
			starts = append(starts, i+len("\u2028"))
		}
	}
	return starts
}

// problemOf describes the error at which the parser gave up.
func problemOf(j *jsparse.Job) string {
	if len(j.Errors) == 0 {
		return "the parser gave up"
	}
	last := j.Errors[len(j.Errors)-1]
	if last.Line > len(lineStarts(j.Text)) {
		return problemAt(strings.Count(strings.TrimRight(j.Text, " \t\r\n"), "\n")+1, "Unexpected end of file")
	}
	return problemAt(last.Line, last.Text)
}
