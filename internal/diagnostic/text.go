package diagnostic

import (
	"bytes"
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
	colour, place, wholeFile, level, leadingRule, trailingRule, clock, allClear *regexp.Regexp
}

var patterns = sync.OnceValue(func() *linePatterns {
	const levels = `(fatal error|error|warning|warn|note|info|hint|style|help)`
	return &linePatterns{
		colour: regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\x1b\]8;[^\x1b\a]*(?:\x1b\\|\a)`),
		// file:line, file:line:col, with an optional end, or file(line,col).
		place: regexp.MustCompile(`^(.+?)(?::(\d+)(?::(\d+)(?::\d+:\d+|-\d+)?)?(?::| -| )|\((\d+)(?:,(\d+))?(?:,\d+,\d+)?\) ?:)`),
		// An error or a warning without a line: about a whole file, or about none.
		wholeFile:    regexp.MustCompile(`^(?:(\S+): )?((?:fatal error|error|warning)(?: [A-Z]+\d+|\[\w+\])?: .*)`),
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
		line = line[:min(len(line), maxLine)]
		if strings.Contains(line, "\x1b") {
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
		if continues && indented {
			last := &run.diagnostics[len(run.diagnostics)-1]
			if len(last.message) < maxLine {
				last.message += "\n" + line
			}
			continue
		}
		d, ok := parseLine(strings.TrimSpace(line), indented)
		// Only tsc goes on in indented lines. Other tools quote the source there.
		continues = ok && strings.HasPrefix(d.rule, "TS")
		unterminated := i == len(lines)-1 && !bytes.HasSuffix(data, []byte("\n"))
		switch {
		case ok:
			run.add(d)
		case line == "":
		// A last word with no line ending, after findings, is the start of one more.
		case unterminated && !run.Empty() && !strings.ContainsAny(line, " \t"):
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
	if !r.Empty() || len(lines) == 0 {
		return
	}
	last := strings.TrimSpace(lines[len(lines)-1])
	if !patterns().allClear.MatchString(last) {
		r.Unread = firstLine(lines[0])
	}
}

// parseLine reads one line as a diagnostic, if it is one. An indented line may be quoted source,
// so more is asked of it.
func parseLine(line string, indented bool) (d diagnostic, ok bool) {
	d = splitPlace(line, indented)
	hasWords := strings.Trim(d.message, "0123456789") != ""
	if !hasWords {
		return d, false
	}
	d.takeLevel()
	if d.rule == "" {
		d.takeRule()
	}
	return d, true
}

// splitPlace splits a line into its place and its message. The message is empty if it has no such form.
func splitPlace(line string, indented bool) diagnostic {
	m := patterns().place.FindStringSubmatch(line)
	if m != nil && isFileName(m[1], indented) {
		// Groups 2 and 3 are those of file:line:col, and 4 and 5 those of file(line,col).
		lineNumber := number(cmp.Or(m[2], m[4]))
		column := number(cmp.Or(m[3], m[5]))
		return diagnostic{path: m[1], at: lineSpan(lineNumber, column, 0, 0, characters), message: strings.TrimSpace(line[len(m[0]):])}
	}
	if indented {
		return diagnostic{}
	}
	m = patterns().wholeFile.FindStringSubmatch(line)
	if m != nil && (isFileName(m[1], true) || strings.HasPrefix(line, "error TS")) {
		return diagnostic{path: m[1], message: m[2]}
	}
	return diagnostic{}
}

// takeLevel moves a level out of the start of the message, with the rule that some tools put beside
// it: "[warning]", "error TS2322:" or "error[E0308]:".
func (d *diagnostic) takeLevel() {
	m := patterns().level.FindStringSubmatch(d.message)
	if m == nil {
		return
	}
	d.level = cmp.Or(m[1], m[2])
	d.rule = cmp.Or(m[3], m[4])
	d.message = d.message[len(m[0]):]
}

// takeRule moves a rule out of the message: "F401 " at its start, or "[rule]" or "(rule)" at its end.
func (d *diagnostic) takeRule() {
	m := patterns().leadingRule.FindStringSubmatch(d.message)
	if m != nil {
		d.rule = m[1]
		d.message = d.message[len(m[0]):]
		return
	}
	if !strings.HasSuffix(d.message, "]") && !strings.HasSuffix(d.message, ")") {
		return
	}
	m = patterns().trailingRule.FindStringSubmatch(d.message)
	if m != nil {
		d.rule = cmp.Or(m[1], m[2])
		d.message = strings.TrimSuffix(d.message, m[0])
	}
}

// isFileName tells a path from the time of day, a web address or a piece of quoted code. Where
// doubt is greater, strict asks for an extension and no space.
func isFileName(s string, strict bool) bool {
	isCode := strings.ContainsAny(s, "\"<>|*?=`\t") || strings.Contains(s, ": ")
	isWebAddress := strings.Contains(s, "://") && !strings.HasPrefix(s, "file://")
	if isCode || isWebAddress || !strings.ContainsFunc(s, unicode.IsLetter) {
		return false
	}
	hasSpace := strings.Contains(s, " ")
	if strict {
		return hasExtension(s) && !hasSpace
	}
	return hasExtension(s) || !hasSpace && !patterns().clock.MatchString(s)
}

func hasExtension(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	if dot < 0 {
		return false
	}
	extension := s[dot+1:]
	return strings.ContainsFunc(extension, unicode.IsLetter) && !strings.ContainsAny(extension, " /\\:([")
}
