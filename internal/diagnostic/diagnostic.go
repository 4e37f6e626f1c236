package diagnostic

import (
	"cmp"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/finding"
)

// The longest title and body that a tool's message becomes, in characters.
const (
	maxTitle = 300
	maxBody  = 8000
)

// diagnostic is a finding in its tool's own terms.
type diagnostic struct {
	// path is as the tool spelled it, and may be empty.
	path string
	at   span
	// level is the tool's word for how bad it is.
	level         string
	rule, message string
	// detail follows the message in the body, and is no part of the finding's identity.
	detail string
	url    string
	// cell is the notebook's cell in which the span counts its lines, if the tool says.
	cell int
	stop stop
	// subject replaces the message in the finding's identity.
	subject string
	// identity is the tool's own ingredients for a fingerprint.
	identity string
	// suppressed is the reason, if the tool set the finding aside.
	suppressed string
	secret     bool
	// fix is edits to the same file that belong together.
	fix []edit
	// ready is set in place of all the above by a format that already holds findings like ours.
	ready *finding.Finding
}

// stop is how much a tool leaves unchecked because of a diagnostic, such as a syntax error.
type stop uint8

const (
	goesOn stop = iota
	stopsFile
	stopsAll
)

func (r *Run) add(d diagnostic) {
	// Scanners give a secret no level, or a warning's. A fix for it would quote it.
	if d.secret {
		d.level = "error"
		d.fix = nil
	}
	r.Partial = r.Partial || d.stop != goesOn
	_, _, known := grade(d.level)
	if !known && r.unknownLevel == "" {
		r.unknownLevel = d.level
	}
	r.diagnostics = append(r.diagnostics, d)
}

// addFindings adds findings that need no conversion.
func (r *Run) addFindings(findings []finding.Finding) {
	for i := range findings {
		r.add(diagnostic{ready: &findings[i]})
	}
}

// grade maps a tool's level to ours. A diagnostic without a level is an error.
func grade(level string) (kind finding.Kind, severity finding.Severity, known bool) {
	switch strings.ToLower(strings.TrimSpace(level)) {
	case "", "e", "f", "err", "error", "failure", "fatal", "fatal error", "blocker", "critical", "high", "major":
		return finding.Defect, finding.Major, true
	case "w", "warn", "warning", "medium", "moderate", "minor":
		return finding.Defect, finding.Minor, true
	case "i", "n", "h", "3", "info", "information", "informational", "note", "notice", "remark", "none", "hint", "help",
		"c", "r", "convention", "refactor", "style", "low", "ignore":
		known = true
	}
	return finding.Advisory, finding.Trivial, known
}

// finding builds all of a finding but its place. The message is given apart, with paths made relative.
func (d *diagnostic) finding(message string) finding.Finding {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	message = text.Clip(cmp.Or(message, d.rule, "(no message)"), maxBody)
	first, rest, _ := strings.Cut(message, "\n")
	f := finding.Finding{
		Rule: text.Clip(d.rule, maxTitle), URL: d.url, Secret: d.secret,
		Title: text.Clip(strings.TrimSpace(first), maxTitle), Body: strings.Trim(rest, "\n"),
		Subject: cmp.Or(d.subject, withoutPositions(message)),
	}
	titleWasClipped := len(f.Title) < len(strings.TrimSpace(first))
	if titleWasClipped {
		f.Body = message
	}
	if d.detail != "" {
		f.Body = text.Clip(strings.Trim(f.Body+"\n"+d.detail, "\n"), maxBody)
	}
	f.Kind, f.Severity, _ = grade(d.level)
	if d.suppressed != "" {
		f.Status = finding.Suppressed
		f.Reason = text.Clip(d.suppressed, maxTitle)
	}
	return f
}

var positions = lazy.Regexp(`(?i)(\.[a-z]\w*)(?::\d+(?:[:-]\d+)*|\(\d+,\d+\))|\b(lines?|col|column|row) \d+(?:[:-]\d+)*|^\d+-\d+ (lines)`)

// withoutPositions drops the line and column numbers that a message quotes, since they change
// with every edit above them.
func withoutPositions(message string) string {
	if !mayQuotePosition(message) {
		return message
	}
	return positions().ReplaceAllString(message, "$1$2$3")
}

// mayQuotePosition is a quick test that lets most messages skip the regular expression. It looks
// for a number after punctuation or after the end of "line", "lines", "col", "column" or "row".
func mayQuotePosition(message string) bool {
	for i := 1; i < len(message); i++ {
		startsNumber := isDigit(message[i]) && !isDigit(message[i-1])
		if !startsNumber {
			continue
		}
		before := strings.ToLower(message[max(i-4, 0):i])
		for _, lead := range []string{":", "(", "-", "ine ", "nes ", "col ", "umn ", "row "} {
			if strings.HasSuffix(before, lead) {
				return true
			}
		}
	}
	return false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
