package diagnostic

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/gatepost/gatepost/internal/text"
)

// maxLine is how much of a line of text is looked at, in bytes.
const maxLine = 4 * maxBody

type linePatterns struct {
	colour, place, whole, level, leadingRule, trailingRule, clock, allClear *regexp.Regexp
}

var patterns = sync.OnceValue(func() *linePatterns {
	const levels = `(fatal error|error|warning|warn|note|info|hint|style|help)`
	return &linePatterns{
		colour: regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\x1b\]8;[^\x1b\a]*(?:\x1b\\|\a)`),
		// file:line, file:line:col, with an optional end, or file(line,col).
		place:        regexp.MustCompile(`^(.+?)(?::(\d+)(?::(\d+)(?::\d+:\d+|-\d+)?)?(?::| -| )|\((\d+)(?:,(\d+))?(?:,\d+,\d+)?\) ?:)`),
		whole:        regexp.MustCompile(`^(?:(\S+): )?((?:fatal error|error|warning)(?: [A-Z]+\d+|\[\w+\])?: .*)`),
		level:        regexp.MustCompile(`^(?i)(?:\[` + levels + `\]:?|` + levels + `(?: ([a-z]+\d+)|\[([\w-]+)\])?:)\s*`),
		leadingRule:  regexp.MustCompile(`^([A-Z]{1,5}\d{2,5}):? (?:\[\*\] )?`),
		trailingRule: regexp.MustCompile(`\s+(?:\[([\w@/.+=-]+)\]|\(([a-zA-Z][\w@/-]+)\))$`),
		clock:        regexp.MustCompile(`(?:^|[ T\[])\d\d?$`),
		allClear:     regexp.MustCompile(`^(?i)(?:success: no issues found|all checks passed|0 issues|found 0 errors|0 errors|no (?:issues|problems|errors) found)`),
	}
})

// plainText splits a tool's output into lines without colours.
func plainText(data []byte) []string {
	lines := text.Lines(data)
	for i, line := range lines {
		if line = line[:min(len(line), maxLine)]; strings.Contains(line, "\x1b") {
			line = patterns().colour.ReplaceAllString(line, "")
		}
		lines[i] = line
	}
	return lines
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return text.Clip(strings.TrimSpace(line), maxTitle)
}

// parseText reads `file:line:col: message`, its shorter forms, and tsc's `file(line,col): message`.
func parseText(data []byte) ([]*Run, error) {
	run := &Run{}
	var unread []string
	lines := plainText(data)
	continues := false
	for i, line := range lines {
		line = strings.TrimRight(line, " \t")
		indented := line != strings.TrimLeft(line, " \t")
		if n := len(run.diagnostics); continues && indented {
			if last := &run.diagnostics[n-1]; len(last.message) < maxLine {
				last.message += "\n" + line
			}
			continue
		}
		d, ok := parseLine(strings.TrimSpace(line), indented)
		// Only tsc goes on in indented lines. Other tools quote the source there.
		continues = ok && strings.HasPrefix(d.rule, "TS")
		switch {
		case ok:
			run.add(d)
		case line == "":
		case i == len(lines)-1 && data[len(data)-1] != '\n' && !run.Empty() && !strings.ContainsAny(line, " \t"):
			run.Failure = fmt.Errorf("%w: it ends in %q", errCutOff, firstLine(line))
		default:
			unread = append(unread, line)
		}
	}
	run.noteUnread(unread)
	return []*Run{run}, nil
}

// noteUnread takes the lines that were no finding. They matter if there is nothing else, unless
// they end in the words that a common linter has for "clean".
func (r *Run) noteUnread(lines []string) {
	if r.Empty() && len(lines) > 0 && !patterns().allClear.MatchString(strings.TrimSpace(lines[len(lines)-1])) {
		r.Unread = firstLine(lines[0])
	}
}

func parseLine(line string, indented bool) (d diagnostic, ok bool) {
	p := patterns()
	if m := p.place.FindStringSubmatch(line); m != nil && isFileName(m[1], indented) {
		d.path, d.message = m[1], strings.TrimSpace(line[len(m[0]):])
		d.at = lineSpan(number(m[2]+m[4]), number(m[3]+m[5]), 0, 0, characters)
	} else if m := p.whole.FindStringSubmatch(line); m != nil && !indented && (isFileName(m[1], true) || strings.HasPrefix(line, "error TS")) {
		d.path, d.message = m[1], m[2]
	}
	if strings.Trim(d.message, "0123456789") == "" {
		return d, false
	}
	if m := p.level.FindStringSubmatch(d.message); m != nil {
		d.level, d.rule, d.message = m[1]+m[2], m[3]+m[4], d.message[len(m[0]):]
	}
	if m := p.leadingRule.FindStringSubmatch(d.message); m != nil && d.rule == "" {
		d.rule, d.message = m[1], d.message[len(m[0]):]
	}
	if d.rule == "" && (strings.HasSuffix(d.message, "]") || strings.HasSuffix(d.message, ")")) {
		if m := p.trailingRule.FindStringSubmatch(d.message); m != nil {
			d.rule, d.message = cmp.Or(m[1], m[2]), strings.TrimSuffix(d.message, m[0])
		}
	}
	return d, true
}

// isFileName tells a path from the time of day, a web address or a piece of quoted code. Where
// doubt is greater, strict asks for an extension and no space.
func isFileName(s string, strict bool) bool {
	if strings.ContainsAny(s, "\"<>|*?=`\t") || strings.Contains(s, ": ") || !strings.ContainsFunc(s, unicode.IsLetter) ||
		strings.Contains(s, "://") && !strings.HasPrefix(s, "file://") {
		return false
	}
	dot := strings.LastIndexByte(s, '.')
	hasExtension := dot >= 0 && dot < len(s)-1 && !strings.ContainsAny(s[dot:], " /\\:([") && strings.ContainsFunc(s[dot:], unicode.IsLetter)
	if strict {
		return hasExtension && !strings.Contains(s, " ")
	}
	return hasExtension || !strings.Contains(s, " ") && !patterns().clock.MatchString(s)
}
