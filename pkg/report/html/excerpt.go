package html

import (
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// An excerpt has some lines on each side of at most so many of the finding's own, each cut to a width.
const (
	linesAround = 2
	linesWithin = 12
	lineWidth   = 200
)

type codeLine struct {
	Number int
	Text   string
	Marked bool
}

// excerpt returns the code at a finding, or nothing if these are not the lines that it was found in.
func excerpt(f *finding.Finding, lines []string) []codeLine {
	if f.Line < 1 || f.Status == finding.Resolved {
		return nil
	}
	if f.Line > len(lines) || hasDrifted(*f, lines) {
		if f.Excerpt == "" {
			return nil
		}
		return []codeLine{{f.Line, visible(f.Excerpt), true}}
	}
	last := max(f.Line, f.EndLine)
	var code []codeLine
	for n := max(f.Line-linesAround, 1); n <= min(min(last, f.Line+linesWithin)+linesAround, len(lines)); n++ {
		code = append(code, codeLine{n, visible(lines[n-1]), f.Line <= n && n <= last})
	}
	return code
}

// hasDrifted reports whether the code on both sides of a finding differs from what was hashed.
func hasDrifted(f finding.Finding, lines []string) bool {
	was := f.Hashes
	if was.Before == "" && was.After == "" {
		return false
	}
	f.Hash(lines)
	return (was.Before == "" || f.Hashes.Before != was.Before) && (was.After == "" || f.Hashes.After != was.After)
}

// visible shows the characters that could make code read as something else.
func visible(line string) string {
	return text.Printable(strings.ReplaceAll(text.Clip(line, lineWidth), "\t", "    "))
}
