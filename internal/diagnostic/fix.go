package diagnostic

import (
	"slices"
	"strings"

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
}

// replaceLines is the edit that replaces whole lines, or inserts before first if count is 0.
func replaceLines(first, count int, lines []string) edit {
	return edit{span: lineSpan(first, 1, first+count, 1, characters), text: joinLines(lines)}
}

func joinLines(lines []string) string { return strings.Join(append(slices.Clip(lines), ""), "\n") }

// splice is an edit in indexes of the text.
type splice struct {
	from, to int
	text     string
}

// splices orders a fix's edits. It returns none unless all fit the file and each other.
func (s *source) splices(fix []edit) []splice {
	var splices []splice
	for _, e := range fix {
		from, startOK := s.index(e.start, e.unit, false)
		to, endOK := s.index(e.end, e.unit, true)
		if !startOK || !endOK || to < from || e.expect != nil && plainLines(s.text[from:to]) != plainLines(*e.expect) {
			return nil
		}
		if e.unit == unstated {
			otherFrom, _ := s.index(e.start, characters, false)
			if otherTo, _ := s.index(e.end, characters, true); otherFrom != from || otherTo != to {
				return nil
			}
		}
		splices = append(splices, splice{from, to, e.text})
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	for i := 1; i < len(splices); i++ {
		if splices[i].from < splices[i-1].to {
			return nil
		}
	}
	return splices
}

// plainLines gives text line feeds between its lines and none at its end.
func plainLines(s string) string {
	return strings.TrimSuffix(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
}

// suggest turns a fix into a replacement for f's whole lines, which it extends downwards if need
// be. A fix that starts above f's line is dropped: a suggestion cannot reach there.
func (s *source) suggest(f *finding.Finding, fix []edit) {
	splices := s.splices(fix)
	if len(splices) == 0 || f.Line < 1 || f.Line > len(s.starts) || splices[0].from < s.starts[f.Line-1] {
		return
	}
	end := splices[len(splices)-1].to
	from, last := s.starts[f.Line-1], min(max(f.Line, f.EndLine, s.lineOf(end-1)), len(s.starts))
	if s.lineEnd(last)-from > maxSuggestion {
		return
	}
	var b strings.Builder
	at := from
	for _, sp := range splices {
		b.WriteString(s.text[at:sp.from] + sp.text)
		at = sp.to
	}
	// A fix that takes a line's ending away joins the next line to it.
	if end == s.lineEnd(last) && end < len(s.text) && b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
		last++
	}
	b.WriteString(s.text[at:s.lineEnd(last)])
	suggestion := plainLines(b.String())
	// An empty suggestion deletes its lines, so it cannot stand for one blank line.
	if suggestion == plainLines(s.text[from:s.lineEnd(last)]) && b.Len() > 0 || suggestion == "" && b.Len() > 0 && !s.widen(&suggestion, &last) {
		return
	}
	if f.Suggestion = &suggestion; last > f.Line {
		f.EndLine = last
	}
}

// widen takes the line after last into a suggestion, if it has text.
func (s *source) widen(suggestion *string, last *int) bool {
	if *last >= len(s.starts) || s.textEnd(*last+1) <= s.starts[*last] {
		return false
	}
	*last++
	*suggestion += "\n" + s.text[s.starts[*last-1]:s.textEnd(*last)]
	return true
}
