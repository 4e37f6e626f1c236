package golang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/internal/toolrun"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Go's errors have no codes, so the rule is the stage that failed. Only after ruleCompile has the
// whole package been looked at.
const (
	ruleCompile = "go-compile"
	ruleSyntax  = "go-syntax"
	ruleImport  = "go-import"
	rulePackage = "go-package"
)

// diagnosticLine matches a position and a message. After a //line directive the file may have any name, or none.
var diagnosticLine = lazy.Regexp(`^(?:vet: )?([^\s:]*|\S.*?\.\w+):(\d+)(?::(\d+))?(?:\[.*?\])?: (.*)$`)

// diagnostic is a finding that has yet to be placed in the file that the go command named.
type diagnostic struct {
	finding.Finding
	name string
}

// parseDiagnostics reads lines of "file:line:column: message", each with indented lines beneath.
func parseDiagnostics(checkout toolrun.Locator, dir, output string) []finding.Finding {
	var found []finding.Finding
	for _, d := range scanDiagnostics(checkout, output) {
		found = append(found, toolrun.Place(checkout, dir, d.name, d.Finding))
	}
	return found
}

func scanDiagnostics(checkout toolrun.Locator, output string) []diagnostic {
	var found []diagnostic
	for _, line := range text.Lines([]byte(output)) {
		match := diagnosticLine().FindStringSubmatch(line)
		switch {
		case match != nil && (match[4] == "too many errors" || strings.HasPrefix(match[4], "note: ") || strings.HasPrefix(match[4], "warning: ")):
		case match != nil:
			f := finding.Finding{Rule: stageOf(match[4]), Title: checkout.Scrub(strings.TrimSuffix(match[4], "; to add it:"))}
			f.Line, _ = strconv.Atoi(match[2])
			f.Column, _ = strconv.Atoi(match[3])
			found = append(found, diagnostic{f, match[1]})
		case strings.HasPrefix(line, "\t") && len(found) > 0:
			last := &found[len(found)-1]
			last.Body = strings.TrimPrefix(last.Body+"\n"+checkout.Scrub(line[1:]), "\n")
		}
	}
	return found
}

func stageOf(message string) string {
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, sign) })
	}
	switch {
	case has("syntax error", "not terminated", "newline in ", "invalid character", "invalid UTF-8", "invalid NUL", "unknown escape"):
		return ruleSyntax
	case has("module provides package", "module providing package", "is not in std", "cannot find package", "could not import", "missing go.sum entry"):
		return ruleImport
	case has("error: "): // a C compiler's, which cgo runs first
		return rulePackage
	}
	return ruleCompile
}
