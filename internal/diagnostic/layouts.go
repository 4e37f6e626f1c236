package diagnostic

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// ruffLayout is ruff's json and json-lines.
func ruffLayout() layout {
	at := spanFields{line: "location.row", column: "location.column", endLine: "end_location.row", endColumn: "end_location.column"}
	return layout{
		path: "filename", at: at, level: "severity", rule: "code", message: "message", url: "url",
		edits: "fix.edits", editText: "content", editAt: at,
		// Some versions give a syntax error no code. E902 is a file that cannot be read.
		stops: map[string]stop{"": stopsFile, "E902": stopsFile},
		adjust: func(record node, d *diagnostic) {
			d.cell = record.number("cell")
			if !strings.EqualFold(record.text("fix.applicability"), "safe") {
				d.fix = nil
			}
		},
	}
}

// biomeLayout is Biome's json reporter.
func biomeLayout() layout {
	return layout{
		list: "diagnostics", path: "location.path.file|location.path", level: "severity", rule: "category",
		// Older versions have the plain text in description, and markup in message.
		message: "description|message",
		at: spanFields{
			line: "location.start.line", column: "location.start.column", endLine: "location.end.line", endColumn: "location.end.column",
		},
		adjust: func(record node, d *diagnostic) {
			d.stop = biomeStop(d.rule)
			if record.text("location.span.0") != "" {
				d.at = span{atOffset(record.number("location.span.0")), atOffset(record.number("location.span.1")), utf8Bytes}
			}
		},
		failure: func(report node) error {
			hidden := report.number("summary.diagnosticsNotPrinted")
			if hidden > 0 {
				return fmt.Errorf("%w: it leaves out %s; pass --max-diagnostics=none", errCutOff, text.Count(hidden, "diagnostic"))
			}
			return nil
		},
	}
}

// biomeStop tells from a category whether Biome could not read or parse the file.
func biomeStop(category string) stop {
	group, _, _ := strings.Cut(category, "/")
	if group == "parse" || group == "fs" || group == "internalError" {
		return stopsFile
	}
	return goesOn
}

// shellcheckLayout is ShellCheck's json1, and its json, which is the list alone.
func shellcheckLayout() layout {
	at := spanFields{line: "line", column: "column", endLine: "endLine", endColumn: "endColumn"}
	return layout{
		list: "comments", path: "file", at: at, level: "level", rule: "code", rulePrefix: "SC", message: "message",
		edits: "fix.replacements", editText: "replacement", editAt: at,
		adjust: func(_ node, d *diagnostic) { d.url = shellcheckWiki + d.rule },
	}
}

const (
	shellcheckWiki = "https://www.shellcheck.net/wiki/"
	// shellcheckGivesUp is the rule that ends every report of a script that does not parse.
	shellcheckGivesUp = "SC1072"
)

// parseShellcheck takes no fixes from the plain json, whose columns have a tab stop at every eighth.
func parseShellcheck(data []byte) ([]*Run, error) {
	l := shellcheckLayout()
	if startsWith(data, "[") {
		l.edits = ""
	}
	return l.parse(data)
}

// mypyLayout is mypy's --output json.
func mypyLayout() layout {
	return layout{
		path: "file", level: "severity", rule: "code", message: "message", detail: "hint",
		at: spanFields{line: "line", column: "column", endLine: "end_line", columnsFromZero: true, unit: utf8Bytes},
		adjust: func(_ node, d *diagnostic) {
			// The errors that end a run are those of syntax, and those that have no code to ignore them by.
			if d.level == "error" && (d.rule == "" || d.rule == "syntax") {
				d.stop = stopsAll
			}
		},
	}
}

// pyrightLayout is pyright's --outputjson.
func pyrightLayout() layout {
	return layout{
		list: "generalDiagnostics", path: "file", level: "severity", rule: "rule", message: "message",
		at: spanFields{
			line: "range.start.line", column: "range.start.character", endLine: "range.end.line", endColumn: "range.end.character",
			linesFromZero: true, columnsFromZero: true, unit: utf16Units,
		},
		adjust: func(_ node, d *diagnostic) { d.message = strings.ReplaceAll(d.message, "\u00a0", " ") },
	}
}

// codeClimateLayout is the Code Climate format, which GitLab calls a Code Quality report. Its
// fingerprints are passed over, since most tools hash the line's number into them.
func codeClimateLayout() layout {
	// Biome spreads its levels over all five of the format's, so that its warnings are "major".
	biomeLevels := map[string]string{"minor": "info", "major": "warning"}
	return layout{
		path: "location.path", level: "severity", rule: "check_name", message: "description", detail: "content.body",
		at: spanFields{
			line: "location.lines.begin|location.positions.begin.line", column: "location.positions.begin.column",
			endLine: "location.lines.end|location.positions.end.line", endColumn: "location.positions.end.column",
		},
		adjust: func(_ node, d *diagnostic) {
			d.message = strings.TrimPrefix(d.message, d.rule+": ")
			if strings.HasPrefix(d.rule, "lint/") || strings.HasPrefix(d.rule, "assist/") {
				d.level = cmp.Or(biomeLevels[d.level], d.level)
			}
		},
	}
}
