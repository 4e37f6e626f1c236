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

var diagnostic = lazy.Regexp(`^(?:vet: )?(\S.*?\.\w+):(\d+)(?::(\d+))?(?:\[.*?\])?: (.*)$`)

// parseDiagnostics reads lines of "file:line:column: message", each with indented lines beneath.
func parseDiagnostics(checkout toolrun.Locator, dir, output string) []finding.Finding {
	var found []finding.Finding
	for _, line := range text.Lines([]byte(output)) {
		match := diagnostic().FindStringSubmatch(line)
		switch {
		case match != nil && (match[4] == "too many errors" || strings.HasPrefix(match[4], "note: ") || strings.HasPrefix(match[4], "warning: ")):
		case match != nil:
			f := finding.Finding{Rule: stageOf(match[4]), Title: checkout.Scrub(strings.TrimSuffix(match[4], "; to add it:"))}
			f.Line, _ = strconv.Atoi(match[2])
			f.Column, _ = strconv.Atoi(match[3])
			found = append(found, toolrun.Place(checkout, dir, match[1], f))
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
