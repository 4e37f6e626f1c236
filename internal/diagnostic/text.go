package diagnostic

import (
	"bytes"
	"cmp"
	"errors"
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
	cell, category, quotedCode, carets                                          *regexp.Regexp
}

var patterns = sync.OnceValue(func() *linePatterns {
	const levels = `(fatal error|error|warning|warn|note|information|info|notice|remark|hint|style|help)`
	return &linePatterns{
		colour: regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\x1b\]8;[^\x1b\a]*(?:\x1b\\|\a)`),
		// file:line, file:line:col, with an optional end, or file(line,col).
		place: regexp.MustCompile(`^(.+?)(?::(\d+)(?::(\d+)(?::\d+:\d+|-\d+)?)?(?::| -| )|\((\d+)(?:,(\d+))?(?:,\d+,\d+)?\) ?:)`),
		// An error or a warning without a line: about a whole file, or about none.
		wholeFile:    regexp.MustCompile(`^(?:(\S+): )?((?:fatal error|error|warning)(?: [A-Z]+\d+|\[\w+\])?: .*)`),
		level:        regexp.MustCompile(`^(?i)(?:\[` + levels + `\]:?|` + levels + `(?: ([a-z]+\d+)|\[([\w-]+)\])?(?:\[\*\])?:)\s*`),
		leadingRule:  regexp.MustCompile(`^([A-Z]{1,5}\d{2,5}):? (?:\[\*\] )?`),
		trailingRule: regexp.MustCompile(`\s+(?:\[([\w@/.+=-]+)\]|\(([a-zA-Z][\w@/-]+)\))$`),
		clock:        regexp.MustCompile(`(?:^|[ T\[])\d\d?$`),
		cell:         regexp.MustCompile(`\.ipynb:cell[ _](\d+):`),
		// The letter with which pylint and RuboCop say how bad it is: "C0114: text (name)" and "C: text".
		category:   regexp.MustCompile(`^(?:([CRWEFI])\d{4}: .* \([a-z\d-]+\)$|([CRWEFI]): )`),
		quotedCode: regexp.MustCompile(`^[\s>]*\d*[\s\d]*[|│](?: |$)`),
		carets:     regexp.MustCompile(`^\s*[\^~]+$`),
		allClear:   regexp.MustCompile(`^(?i)(?:success: no issues found|all checks passed|0 issues|found 0 errors|0 errors(?:[,.]|$| found)|checked \d+ files? in \S+ no fixes applied|your code has been rated at 10|no (?:issues|problems|errors) found)`),
	}
})

// plainText splits a tool's output into lines without colours. A carriage return ends a line too,
// since a progress meter may leave one before a finding.
func plainText(data []byte) []string {
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	lines := text.Lines(bytes.ReplaceAll(data, []byte("\r"), []byte("\n")))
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

// textReader reads what tools print for people. One report may mix shapes, as when a script runs
// several tools.
type textReader struct {
	run    *Run
	unread []string
	// heading is the file that the entries of a listing are in.
	heading  string
	unescape *strings.Replacer
}

func parseText(data []byte) ([]*Run, error) {
	r := &textReader{run: &Run{}, unescape: strings.NewReplacer("%0A", "\n", "%0D", "\r", "%3A", ":", "%2C", ",", "%25", "%")}
	lines := plainText(data)
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t")
	}
	for rest := lines; len(rest) > 0; {
		rest = rest[r.read(rest):]
	}
	// A last word with no line ending, after findings, is the start of one more.
	if len(r.unread) > 0 && !r.run.Empty() {
		last := r.unread[len(r.unread)-1]
		if bytes.HasSuffix(data, []byte(last)) && !strings.ContainsAny(last, " \t") {
			r.run.Failure = fmt.Errorf("%w: it ends in %q", errCutOff, firstLine(last))
		}
	}
	r.run.noteUnread(r.unread)
	return []*Run{r.run}, nil
}

// ErrNoReport is the error for text with no finding in it, where a tool's own format was named.
var ErrNoReport = errors.New("it is neither JSON nor text with findings")

// parseKnownText reads text in place of a tool's JSON. Text with no finding is then no report.
func parseKnownText(data []byte) ([]*Run, error) {
	runs, err := parseText(data)
	if err == nil && runs[0].Unread != "" {
		return nil, fmt.Errorf("%w: it starts %q", ErrNoReport, runs[0].Unread)
	}
	return runs, err
}

// read takes one or more lines from the start, and returns how many.
func (r *textReader) read(lines []string) (taken int) {
	line := lines[0]
	if line == "" {
		return 1
	}
	if !crash().MatchString(line) {
		for _, shape := range []func([]string) int{r.annotation, r.arrowed, r.ruled, r.pointed, r.listing, r.placed, r.context} {
			taken = shape(lines)
			if taken > 0 {
				return taken
			}
		}
	}
	isMypyStop := strings.HasSuffix(line, "(errors prevented further checking)")
	if isMypyStop && !r.run.Empty() {
		r.run.diagnostics[len(r.run.diagnostics)-1].stop = stopsAll
		r.run.Partial = true
	}
	r.unread = append(r.unread, line)
	return 1
}

func (r *textReader) add(d diagnostic) {
	d.stop = max(d.stop, stopOf(&d))
	r.run.add(d)
}

// stopOf knows the syntax errors of common linters in a format that does not mark them.
func stopOf(d *diagnostic) stop {
	switch d.rule {
	case "invalid-syntax", "E999", "E0001", "F0001", "F0002", "F0010", "parse", "CssSyntaxError", shellcheckGivesUp:
		return stopsFile
	case "":
		if strings.HasPrefix(d.message, "Parsing error") || strings.HasPrefix(d.message, "invalid-syntax: ") {
			return stopsFile
		}
	}
	return goesOn
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

// placed reads `file:line:col: message`, its shorter forms, and tsc's `file(line,col): message`.
func (r *textReader) placed(lines []string) int {
	d, ok := parseLine(strings.TrimSpace(lines[0]), isIndented(lines[0]))
	if !ok {
		return 0
	}
	taken := 1
	// tsc goes on in indented lines, and pyright in lines with no-break spaces. Other tools quote the source there.
	for ; taken < len(lines) && isIndented(lines[taken]) && !crash().MatchString(lines[taken]); taken++ {
		next := lines[taken]
		isPyright := strings.HasPrefix(strings.TrimLeft(next, " "), "\u00a0")
		if !isPyright && !strings.HasPrefix(d.rule, "TS") {
			break
		}
		if isPyright && len(d.detail) < maxLine {
			d.detail += strings.TrimSpace(next) + "\n"
		} else if !isPyright && len(d.message) < maxLine {
			d.message += "\n" + next
		}
	}
	r.add(d)
	return taken
}

// context passes over what stands around findings: quoted code, and a file's name above its findings.
func (r *textReader) context(lines []string) int {
	next := ""
	if len(lines) > 1 {
		next = lines[1]
	}
	isHeading := strings.HasPrefix(strings.TrimSpace(next), lines[0]+":")
	switch {
	case isHeading:
		return 1
	case r.run.Empty():
		return 0
	case patterns().carets.MatchString(next):
		return 2
	case patterns().quotedCode.MatchString(lines[0]):
		return 1
	}
	return 0
}

// noteUnread keeps the lines that were no finding. If there is nothing else they stand for the
// report, unless they end in the words that a common linter has for "clean".
func (r *Run) noteUnread(lines []string) {
	r.unreadLines = lines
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
	line, cell := withoutCell(line)
	d = splitPlace(line, indented)
	d.cell = cell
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

// withoutCell takes the number of a notebook's cell out of "a.ipynb:cell 2:1:8: message".
func withoutCell(line string) (rest string, cell int) {
	if !strings.Contains(line, ".ipynb:cell") {
		return line, 0
	}
	m := patterns().cell.FindStringSubmatch(line)
	if m == nil {
		return line, 0
	}
	return strings.Replace(line, m[0], ".ipynb:", 1), number(m[1])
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
	m := patterns().category.FindStringSubmatch(d.message)
	if m != nil {
		d.level = cmp.Or(m[1], m[2])
		return
	}
	m = patterns().level.FindStringSubmatch(d.message)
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
