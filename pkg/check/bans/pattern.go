package bans

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/project/lexer"
	"github.com/gatepost/gatepost/pkg/config"
)

var regions = map[string]lexer.Kind{"code": lexer.Code, "comments": lexer.Comment, "strings": lexer.String}

// linePattern is a ban by `pattern` or `text`.
type linePattern struct {
	re      *regexp.Regexp
	replace *string
	// expands is whether replace may refer to groups.
	expands bool
	// in is the parts of a file where a match counts, or 0 for all.
	in lexer.Kind
}

func newLinePattern(re *regexp.Regexp, ban config.Ban) linePattern {
	p := linePattern{re: re, replace: ban.Replace, expands: ban.Text == "" && re.NumSubexp() > 0}
	for _, region := range ban.In {
		p.in |= regions[region]
	}
	return p
}

func (p linePattern) find(s source) []hit {
	var hits []hit
	for _, l := range s.candidates {
		code := s.content[l.start:l.end]
		if !p.re.Match(code) {
			continue
		}
		if p.in != 0 && lexer.For(s.path) == nil {
			return []hit{{undecided: true}}
		}
		suggests := p.replace != nil && len(code) <= maxSuggestion && utf8.Valid(code)
		matches := p.matches(s, l, suggests)
		if len(matches) == 0 {
			continue
		}
		h := s.hitAt(l, matches[0][0])
		if suggests {
			h.suggestion = new(p.replaced(code, matches))
		}
		hits = append(hits, h)
	}
	return hits
}

// matches returns the matches on a line that count, or at least the first, as regexp indexes them.
func (p linePattern) matches(s source, l line, all bool) [][]int {
	code := s.content[l.start:l.end]
	if p.in == 0 && !all {
		return p.re.FindAllSubmatchIndex(code, 1)
	}
	matches := p.re.FindAllSubmatchIndex(code, -1)
	if p.in == 0 {
		return matches
	}
	var kept [][]int
	for len(matches) > 0 {
		match := matches[0]
		matches = matches[1:]
		start := l.start + match[0]
		if p.startsInRegion(s, start, l.start+match[1]) {
			kept = append(kept, match)
			continue
		}
		// A match that does not count may have run over one that does.
		isAnchored := strings.Contains(strings.ReplaceAll(p.re.String(), "[^", ""), "^")
		if isAnchored || len(code) > maxSuggestion {
			continue
		}
		regionEnd := s.endOfRegion(start, l.start+match[1]) - l.start
		if regionEnd < match[1] {
			matches = p.matchesFrom(code, regionEnd)
		}
	}
	return kept
}

func (p linePattern) matchesFrom(code []byte, from int) [][]int {
	matches := p.re.FindAllSubmatchIndex(code[from:], -1)
	for _, match := range matches {
		for i := range match {
			if match[i] >= 0 {
				match[i] += from
			}
		}
	}
	return matches
}

// startsInRegion places a match by its first character that is not a space. An opening quote is both
// code and the start of its string.
func (p linePattern) startsInRegion(s source, start, end int) bool {
	matched := s.content[start:end]
	for _, skipped := range []string{" \t", " \t\"'`"} {
		rest := bytes.TrimLeft(matched, skipped)
		offset := end - len(rest)
		if len(rest) == 0 {
			offset = start
		}
		kind := lexer.KindAt(s.spans(), offset)
		if kind&p.in != 0 && (skipped == " \t" || kind == lexer.String) {
			return true
		}
	}
	return false
}

// endOfRegion returns the first offset after start at which another kind of text begins, or limit.
func (s source) endOfRegion(start, limit int) int {
	kind := lexer.KindAt(s.spans(), start)
	end := start + 1
	for end < limit && lexer.KindAt(s.spans(), end) == kind {
		end++
	}
	return end
}

func (p linePattern) replaced(code []byte, matches [][]int) string {
	var out []byte
	at := 0
	for _, match := range matches {
		out = append(out, code[at:match[0]]...)
		if p.expands {
			out = p.re.Expand(out, []byte(*p.replace), code, match)
		} else {
			out = append(out, *p.replace...)
		}
		at = match[1]
	}
	return string(append(out, code[at:]...))
}
