package diagnostic

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// unit is what a tool counts in its columns and offsets.
type unit uint8

const (
	characters unit = iota
	utf8Bytes
	utf16Units
	// unstated is read as utf16Units, but no fix is made where characters would give another place.
	unstated
)

// unitOf corrects a format's unit for the tools that are known to count in another.
func unitOf(tool string, usual unit) unit {
	switch Slug(tool) {
	case "ruff", "biome":
		return characters
	case "golangci-lint":
		return utf8Bytes
	}
	return usual
}

func (u unit) width(r rune, size int) int {
	switch u {
	case utf8Bytes:
		return size
	case utf16Units, unstated:
		return utf16.RuneLen(r)
	default:
		return 1
	}
}

// position is a line and a column, from 1, or an offset in the file, from 0.
type position struct {
	line, column int
	offset       int
	byOffset     bool
}

func atOffset(offset int) position { return position{offset: offset, byOffset: true} }

// span is a stretch of a file. Its end is exclusive, and an end without a column is the end of
// that line's text.
type span struct {
	start, end position
	unit       unit
}

func lineSpan(line, column, endLine, endColumn int, u unit) span {
	return span{position{line: line, column: column}, position{line: endLine, column: endColumn}, u}
}

// place sets f's lines as far as the span tells them without the file.
func (s span) place(f *finding.Finding) {
	if s.start.line <= 0 {
		return
	}
	f.Line = s.start.line
	f.Column = max(s.start.column, 0)
	f.EndLine = s.end.line
	// The end is exclusive, so a span that ends at column 1 holds nothing of that line.
	if s.end.column == 1 {
		f.EndLine--
	}
	if f.EndLine <= f.Line {
		f.EndLine = 0
	}
}

// in spells the span's start as path:line.
func (s span) in(path string) string {
	if s.start.line <= 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, s.start.line)
}

// source is the text of a file, indexed to convert between the ways of counting.
type source struct {
	text string
	// starts is the index in text of each line. A final line ending starts one more.
	starts []int
	// mark is the length of the byte order mark, which byte offsets count.
	mark          int
	ascii, isUTF8 bool
	// oddBreak is the index of the first character that ends a line for some tools and not for git,
	// or else the length of the text. Lines below it have no sure number.
	oddBreak int
	// counts holds, for a unit, the offset of each line's start.
	counts map[unit][]int
	// milestones is filled for a unit when it is first needed.
	milestones [unstated + 1][]milestone
}

const utf8Mark = "\ufeff"

func newSource(data []byte) *source {
	decoded := text.Decode(data)
	s := &source{
		text: string(decoded), starts: []int{0}, mark: len(data) - len(decoded),
		ascii: true, isUTF8: utf8.Valid(data), oddBreak: len(decoded), counts: map[unit][]int{},
	}
	for i, r := range s.text {
		switch {
		case r == '\n':
			s.starts = append(s.starts, i+1)
		case r == '\r' && !s.splitsLineEnding(i+1), r == '\u2028', r == '\u2029':
			s.oddBreak = min(s.oddBreak, i)
		}
		s.ascii = s.ascii && r < utf8.RuneSelf
	}
	return s
}

// lineOf returns the line that holds an index.
func (s *source) lineOf(index int) int { return sort.SearchInts(s.starts, index+1) }

// lineEnd is the index after a line's ending, and textEnd the index before it.
func (s *source) lineEnd(line int) int {
	if line >= len(s.starts) {
		return len(s.text)
	}
	return s.starts[line]
}

func (s *source) textEnd(line int) int {
	return len(strings.TrimSuffix(strings.TrimSuffix(s.text[:s.lineEnd(line)], "\n"), "\r"))
}

// lineText returns a line without its ending, or "" for one past the end of the file.
func (s *source) lineText(line int) string {
	if line > len(s.starts) {
		return ""
	}
	start := s.starts[line-1]
	return s.text[start:max(start, s.textEnd(line))]
}

// advance returns the index n units past from, if that is a character's edge no further than limit.
func (s *source) advance(from, n, limit int, u unit) (int, bool) {
	if s.ascii || u == utf8Bytes {
		to := from + n
		inRange := n >= 0 && n <= limit-from
		return to, inRange && (to == len(s.text) || utf8.RuneStart(s.text[to]))
	}
	from, n = s.leap(from, n, limit, u)
	for n > 0 && from < limit {
		r, size := utf8.DecodeRuneInString(s.text[from:])
		from += size
		n -= u.width(r, size)
	}
	return from, n == 0
}

// index returns where a position is in the text, if it is there at all.
func (s *source) index(p position, u unit, isEnd bool) (int, bool) {
	switch {
	case p.byOffset && u == utf8Bytes:
		return s.advance(0, p.offset-min(s.mark, p.offset), len(s.text), u)
	case p.byOffset:
		counts := s.lineOffsets(u)
		line := max(sort.SearchInts(counts, p.offset+1), 1)
		return s.advance(s.starts[line-1], p.offset-counts[line-1], len(s.text), u)
	case p.line == len(s.starts)+1 && p.column == 1:
		return len(s.text), true
	case p.line < 1 || p.line > len(s.starts):
		return 0, false
	case p.column <= 0 && isEnd:
		return max(s.textEnd(p.line), s.starts[p.line-1]), true
	}
	return s.advance(s.starts[p.line-1], max(p.column-1, 0), s.lineEnd(p.line), u)
}

// lineOffsets returns the offset, counted in u, at which each line starts.
func (s *source) lineOffsets(u unit) []int {
	if s.ascii {
		return s.starts
	}
	if s.counts[u] == nil {
		counts := slices.Grow([]int{0}, len(s.starts))
		n := 0
		for _, r := range s.text {
			n += u.width(r, 0)
			if r == '\n' {
				counts = append(counts, n)
			}
		}
		s.counts[u] = counts
	}
	return s.counts[u]
}

// place gives f the lines of a span of offsets, and its column in characters.
func (s *source) place(f *finding.Finding, at span) {
	columnIsRight := s.ascii || at.start.column <= 1
	if !at.start.byOffset && columnIsRight {
		return
	}
	start, ok := s.index(at.start, at.unit, false)
	if !ok {
		return
	}
	pastEndOfLine := !at.start.byOffset && s.lineOf(start) != f.Line
	if pastEndOfLine {
		return
	}
	f.Line = s.lineOf(start)
	f.Column = s.countBefore(start, characters) - s.countBefore(s.starts[f.Line-1], characters) + 1
	end, ok := s.index(at.end, at.unit, true)
	if ok && at.end.byOffset && s.lineOf(end-1) > f.Line {
		f.EndLine = s.lineOf(end - 1)
	}
}
