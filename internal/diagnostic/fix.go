package diagnostic

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/pkg/finding"
)

// maxSuggestion bounds, in bytes, the lines that one suggestion replaces. Each of a thousand
// fixes on a minified line would otherwise carry a copy of it.
const maxSuggestion = 16 << 10

// edit replaces a span with text.
type edit struct {
	span
	text string
	// expect, if not nil, is the text that the span must hold.
	expect *string
	// madeFor is the whole file that the edit is for, if the report holds it.
	madeFor string
}

// replaceLines is the edit that replaces whole lines, or inserts before first if count is 0.
func replaceLines(first, count int, lines []string) edit {
	return edit{span: lineSpan(first, 1, first+count, 1, characters), text: joinLines(lines)}
}

func joinLines(lines []string) string { return strings.Join(append(slices.Clip(lines), ""), "\n") }

// splice is an edit whose span is given as byte indexes into a source's text.
type splice struct {
	from, to int
	text     string
}

// splices orders a fix's edits. It returns none unless all fit the file and each other.
func (s *source) splices(fix []edit) []splice {
	var splices []splice
	for _, e := range fix {
		sp, ok := s.splice(e)
		if !ok {
			return nil
		}
		splices = append(splices, sp)
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	for i := 1; i < len(splices); i++ {
		if splices[i].from < splices[i-1].to {
			return nil
		}
	}
	return splices
}

// splice finds an edit's place in the text. It fails if the place is not there, does not hold the
// expected text, or depends on a unit that the tool did not state.
func (s *source) splice(e edit) (splice, bool) {
	from, startOK := s.index(e.start, e.unit, false)
	to, endOK := s.index(e.end, e.unit, true)
	if !startOK || !endOK || to < from {
		return splice{}, false
	}
	if s.isDoubtful(e, from, to) {
		return splice{}, false
	}
	if e.expect != nil && plainLines(s.text[from:to]) != plainLines(*e.expect) {
		return splice{}, false
	}
	if e.unit == unstated {
		otherFrom, _ := s.index(e.start, characters, false)
		otherTo, _ := s.index(e.end, characters, true)
		if otherFrom != from || otherTo != to {
			return splice{}, false
		}
	}
	return splice{from, to, e.text}, true
}

// isDoubtful reports whether the tool may have meant another place for an edit than from..to.
func (s *source) isDoubtful(e edit, from, to int) bool {
	if s.splitsLineEnding(from) || s.splitsLineEnding(to) {
		return true
	}
	if e.start.byOffset || e.expect != nil {
		return false
	}
	// Those who count bytes differ on whether a byte order mark takes up columns.
	mayCountMark := s.mark > 0 && e.start.line == 1 && (e.unit == utf8Bytes || e.unit == unstated)
	return mayCountMark || s.oddBreak < to
}

func (s *source) splitsLineEnding(index int) bool {
	return strings.HasSuffix(s.text[:index], "\r") && strings.HasPrefix(s.text[index:], "\n")
}

// plainLines gives text line feeds between its lines and none at its end.
func plainLines(s string) string {
	return strings.TrimSuffix(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
}

// suggest turns a fix into a replacement for f's whole lines, which it extends downwards if need
// be. A fix that starts above f's line is dropped: a suggestion cannot reach there.
func (s *source) suggest(f *finding.Finding, fix []edit) {
	// A suggestion is UTF-8, and would leave a file in two encodings.
	if !s.isUTF8 {
		return
	}
	splices := s.splices(fix)
	if len(splices) == 0 || f.Line < 1 || f.Line > len(s.starts) {
		return
	}
	from := s.starts[f.Line-1]
	if splices[0].from < from {
		return
	}
	end := splices[len(splices)-1].to
	last := max(f.Line, f.EndLine, s.lineOf(end-1))
	last = min(last, len(s.starts))
	if s.lineEnd(last)-from > maxSuggestion {
		return
	}

	fixed := s.apply(from, splices)
	removesLineEnding := end == s.lineEnd(last) && fixed != "" && !strings.HasSuffix(fixed, "\n")
	if removesLineEnding && end < len(s.text) {
		last++ // the next line is joined to this one
	}
	fixed += s.text[end:s.lineEnd(last)]

	suggestion := plainLines(fixed)
	deletesLines := fixed == ""
	if !deletesLines && suggestion == plainLines(s.text[from:s.lineEnd(last)]) {
		return // it changes nothing
	}
	// An empty suggestion deletes its lines, so one that leaves a blank line takes in the next line too.
	if !deletesLines && suggestion == "" {
		next := s.lineText(last + 1)
		if next == "" {
			return
		}
		suggestion = "\n" + next
		last++
	}
	if !utf8.ValidString(suggestion) || strings.ContainsAny(suggestion, "\r\x00") {
		return // it would not reach the file as it is
	}
	f.Suggestion = &suggestion
	if last > f.Line {
		f.OwnLines = f.LastLine() - f.Line + 1
		f.EndLine = last
	}
}

// apply returns the text from an index to the end of the last splice, with the splices made.
func (s *source) apply(from int, splices []splice) string {
	var b strings.Builder
	for _, sp := range splices {
		b.WriteString(s.text[from:sp.from])
		b.WriteString(sp.text)
		from = sp.to
	}
	return b.String()
}
