package bans

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun/astgrep"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// SyntaxRules returns the ids of the bans that start ast-grep. It may be the repository's own copy,
// so they count as running the project's code.
func SyntaxRules(cfg *config.Config) []string {
	var ids []string
	for _, ban := range cfg.Bans {
		if ban.Syntax != "" {
			ids = append(ids, ban.ID)
		}
	}
	return ids
}

var patternWord = lazy.Regexp(`\$*\w+`)

// syntaxLiterals returns the longest word of a pattern that is no metavariable, if there is one.
// Only a file that holds it is worth a parse.
func syntaxLiterals(pattern string) []string {
	words := slices.DeleteFunc(patternWord().FindAllString(pattern, -1), func(word string) bool { return word[0] == '$' })
	if len(words) == 0 {
		return nil
	}
	return []string{slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })}
}

// searchSyntax adds what ast-grep finds in files. A pattern's index is that of its rule.
func (s scanner) searchSyntax(ctx context.Context, files []astgrep.File, into *scanned) error {
	if len(files) == 0 {
		return nil
	}
	patterns := make([]astgrep.Pattern, len(s.rules))
	for i, r := range s.rules {
		patterns[i] = astgrep.Pattern{Name: fmt.Sprintf("the `syntax` of ban %q", r.ID), Code: r.Syntax, Replace: r.Replace}
	}
	result, err := s.astGrep.Search(ctx, patterns, files)
	if err != nil {
		return err
	}
	for _, i := range slices.Sorted(maps.Keys(result.Foreign)) {
		into.notes = append(into.notes, fmt.Sprintf("ban %s left out %s, where its `syntax` is not valid code: give it `paths`",
			s.rules[i].ID, text.List(slices.Compact(slices.Sorted(slices.Values(result.Foreign[i]))), maxListed)))
	}
	matches := result.Matches
	slices.SortFunc(matches, func(a, b astgrep.Match) int {
		return cmp.Or(a.File-b.File, a.Pattern-b.Pattern, a.Start-b.Start, b.End-a.End)
	})
	for len(matches) > 0 {
		file := files[matches[0].File]
		count := countOnSameLines(file.Content, matches)
		into.findings = append(into.findings, s.rules[matches[0].Pattern].syntaxFindings(file, matches[:count])...)
		matches = matches[count:]
	}
	return nil
}

// countOnSameLines counts the first matches of one rule whose lines overlap.
func countOnSameLines(content []byte, matches []astgrep.Match) int {
	first := matches[0]
	lastLine := first.Line
	for i, m := range matches {
		if m.File != first.File || m.Pattern != first.Pattern || m.Line > lastLine {
			return i
		}
		lastLine = max(lastLine, endLine(content, m))
	}
	return len(matches)
}

func endLine(content []byte, m astgrep.Match) int {
	return m.Line + bytes.Count(content[m.Start:m.End], []byte("\n"))
}

// syntaxFindings describes matches whose lines overlap. A suggestion replaces whole lines, so one
// stands for them all, and goes to each finding that spans those lines.
func (r *rule) syntaxFindings(file astgrep.File, matches []astgrep.Match) []finding.Finding {
	firstLine := matches[0].Line
	lastLine := firstLine
	for _, m := range matches {
		lastLine = max(lastLine, endLine(file.Content, m))
	}
	suggestion := replaceMatches(file.Content, matches)
	var findings []finding.Finding
	for _, m := range matches {
		h := hit{line: m.Line, column: m.Column, subject: string(file.Content[m.Start:m.End])}
		last := endLine(file.Content, m)
		if m.Line == firstLine && suggestion != nil {
			h.suggestion = suggestion
			last = lastLine
		}
		if last > m.Line {
			h.endLine = last
		}
		findings = append(findings, r.finding(file.Path, h))
	}
	return findings
}

// replaceMatches returns the lines of some matches with the outermost ones replaced, or nil.
func replaceMatches(content []byte, matches []astgrep.Match) *string {
	from := bytes.LastIndexByte(content[:matches[0].Start], '\n') + 1
	var b strings.Builder
	at := from
	for _, m := range matches {
		if m.Replacement == nil {
			return nil
		}
		if m.Start >= at {
			b.Write(content[at:m.Start])
			b.WriteString(*m.Replacement)
			at = m.End
		}
	}
	rest, _, _ := bytes.Cut(content[at:], []byte("\n"))
	b.Write(bytes.TrimSuffix(rest, []byte("\r")))
	old := content[from : at+len(rest)]
	if len(old) > maxSuggestion || !utf8.Valid(old) || text.IsBinary(old) {
		return nil
	}
	return new(strings.ReplaceAll(b.String(), "\r\n", "\n"))
}
