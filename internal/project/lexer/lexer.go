// Package lexer tells a source file's code from its comments and strings.
//
// A [Language] is a table of the ways to open and close a comment or a string. That is far less than a
// grammar, so it reads any text in one pass, valid or not. Code that is interpolated into a string is
// code, and a regular expression literal is a string. A quote that should close on its line and does
// not, such as an apostrophe in markup, opens nothing.
//
//	code := lexer.For("a.ts").Keep(content, lexer.Code)
package lexer

import (
	"bytes"
	"slices"
)

// Kind is a part of a source file. Kinds combine with |.
type Kind uint8

// The kinds. A comment includes its delimiters. A string does not: its quotes are code.
const (
	Code Kind = 1 << iota
	Comment
	String
)

// Span is a comment, or a stretch of a string, by its byte offsets. All between spans is code.
type Span struct {
	Kind       Kind
	Start, End int
}

// Spans returns the comments and strings of decoded content, in order.
func (l *Language) Spans(content []byte) []Span {
	if l.markup {
		return markupSpans(content)
	}
	return l.scan(nil, content, 0)
}

// Keep returns a copy of content with spaces in place of all but the given kinds. Line endings stay,
// so offsets and line numbers hold for both.
func (l *Language) Keep(content []byte, kinds Kind) []byte {
	kept := bytes.Clone(content)
	blankUnless := func(kind Kind, part []byte) {
		if kinds&kind != 0 {
			return
		}
		for i, b := range part {
			if b != '\n' && b != '\r' {
				part[i] = ' '
			}
		}
	}
	at := 0
	for _, span := range l.Spans(content) {
		blankUnless(Code, kept[at:span.Start])
		blankUnless(span.Kind, kept[span.Start:span.End])
		at = span.End
	}
	blankUnless(Code, kept[at:])
	return kept
}

// KindAt returns the kind of the byte at an offset, given the file's spans.
func KindAt(spans []Span, offset int) Kind {
	i, _ := slices.BinarySearchFunc(spans, offset+1, func(s Span, end int) int { return s.End - end })
	if i < len(spans) && spans[i].Start <= offset {
		return spans[i].Kind
	}
	return Code
}

// scanner is one pass over a file.
type scanner struct {
	*Language
	content []byte
	at      int
	spans   []Span
	// previous is the offset of the last byte of code that is not white space, or -1.
	previous int
	// holes are the strings whose interpolated code is being read, innermost last.
	holes []hole
	// heredocs are the end markers of those that start on the next line.
	heredocs []string
	// unclosedUntil holds, for each form, the end of the last line on which it failed to close.
	unclosedUntil []int
}

// hole is interpolated code, with the string that it interrupts.
type hole struct {
	form
	// depth counts the brackets that are open inside it.
	depth int
}

// scan appends the spans of content from an offset on.
func (l *Language) scan(spans []Span, content []byte, from int) []Span {
	s := scanner{Language: l, content: content, at: from, spans: spans, previous: -1, unclosedUntil: make([]int, len(l.forms))}
	var opens [256]bool
	for _, f := range l.forms {
		opens[f.open[0]] = true
	}
	for s.at < len(content) {
		opened := opens[content[s.at]] && s.open()
		if !opened {
			s.stepInCode()
		}
	}
	return s.spans
}

func (s *scanner) stepInCode() {
	b := s.content[s.at]
	if b > ' ' {
		s.previous = s.at
	}
	s.at++
	switch {
	case b == '\\':
		s.at++
	case b == '\n':
		s.readHeredocs()
	case b == '<' && s.heredoc != "":
		s.noteHeredoc()
	case len(s.holes) > 0:
		s.countBracket(b)
	}
}

// countBracket goes back into the string at the bracket that closes its hole.
func (s *scanner) countBracket(b byte) {
	h := &s.holes[len(s.holes)-1]
	opener := h.hole[len(h.hole)-1]
	closes := opener == '{' && b == '}' || opener == '(' && b == ')'
	switch {
	case b == opener:
		h.depth++
	case closes && h.depth > 0:
		h.depth--
	case closes:
		interrupted := h.form
		s.holes = s.holes[:len(s.holes)-1]
		s.read(interrupted, s.at)
	}
}

// open reads the comment or string that opens here, if one does.
func (s *scanner) open() bool {
	for i, f := range s.forms {
		if !s.has(s.at, f.open) || s.at < s.unclosedUntil[i] {
			continue
		}
		if f.refine != nil && !f.refine(s, &f) {
			continue
		}
		inside := s.at + len(f.open)
		if f.kind == String && f.oneLine {
			end, closed := s.findOnLine(f, inside)
			if !closed {
				s.unclosedUntil[i] = end
				continue
			}
		}
		s.read(f, inside)
		return true
	}
	return false
}

// findOnLine returns where a one-line string closes, or else where its line ends.
func (s *scanner) findOnLine(f form, at int) (end int, closed bool) {
	f.hole = ""
	end, _ = s.find(f, at)
	return end, s.has(end, f.close)
}

// read takes in a comment or string whose inside starts at an offset, up to its end or its next hole.
func (s *scanner) read(f form, inside int) {
	end, atHole := s.find(f, inside)
	after := end
	switch {
	case atHole:
		after += len(f.hole)
		s.holes = append(s.holes, hole{form: f})
	case s.has(end, f.close):
		after += len(f.close)
	}
	if f.kind == Comment {
		s.add(Comment, s.at, after)
	} else {
		s.add(String, inside, end)
		s.previous = after - 1
	}
	s.at = after
}

// find returns where the inside of a comment or string stops.
func (s *scanner) find(f form, at int) (end int, atHole bool) {
	depth := 0
	inClass := false
	for ; at < len(s.content); at++ {
		b := s.content[at]
		switch {
		case f.oneLine && (b == '\n' || s.has(at, "\r\n")):
			return at, false
		case f.hole == "{" && s.has(at, "{{"):
			at++
		case s.has(at, f.hole):
			return at, true
		case f.escapes && s.has(at, "\\\r\n"):
			at += 2
		case f.escapes && b == '\\':
			at++
		case f.classes && (inClass || b == '['):
			inClass = b != ']'
		case f.nests && s.has(at, f.open):
			depth++
			at += len(f.open) - 1
		case s.has(at, f.close) && depth > 0:
			depth--
			at += len(f.close) - 1
		case s.has(at, f.close):
			return at, false
		}
	}
	return len(s.content), false
}

// has reports whether a delimiter, which is not empty, stands at an offset.
func (s *scanner) has(at int, delimiter string) bool {
	end := at + len(delimiter)
	return delimiter != "" && end <= len(s.content) && s.content[at] == delimiter[0] && string(s.content[at:end]) == delimiter
}

func (s *scanner) add(kind Kind, start, end int) {
	if start < end {
		s.spans = append(s.spans, Span{kind, start, end})
	}
}

// before is the byte just before the current one. The start of the file counts as a line's.
func (s *scanner) before() byte {
	if s.at == 0 {
		return '\n'
	}
	return s.content[s.at-1]
}

// wordEndingAt returns the letters, digits and underscores before an offset, a few at most.
func (s *scanner) wordEndingAt(end int) string {
	const longest = 12
	start := end
	for start > max(0, end-longest) && isWordByte(s.content[start-1]) {
		start--
	}
	return string(s.content[start:end])
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b >= 0x80
}
