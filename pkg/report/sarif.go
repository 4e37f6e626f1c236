package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// The limits of GitHub's code scanning.
const (
	sarifResultsPerRun = 25_000
	sarifDescription   = 1024
)

// SARIF writes the findings that count as SARIF 2.1.0, fit for GitHub's code scanning. Suppressed
// findings are left out, since code scanning would raise alerts for them. A check that could not
// run makes the invocation unsuccessful.
func SARIF(w io.Writer, r *verdict.Result) error {
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	for part := range slices.Chunk(r.Findings, sarifResultsPerRun) {
		run := newSARIFRun(r, part)
		// Runs of one tool and category overwrite each other.
		if len(log.Runs) > 0 {
			run.Automation.ID = "gatepost-part-" + strconv.Itoa(len(log.Runs)+1) + "/"
		}
		log.Runs = append(log.Runs, run)
	}
	if log.Runs == nil {
		run := newSARIFRun(r, nil)
		// Code scanning asks for at least one rule.
		run.Tool.Driver.Rules = []sarifRule{newSARIFRule(&finding.Finding{Source: "gatepost", Title: "A change passes the gate"})}
		log.Runs = []sarifRun{run}
	}
	return writeJSON(w, "", log)
}

func newSARIFRun(r *verdict.Result, findings []finding.Finding) sarifRun {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(findings))}
	run.Tool.Driver.Name = "Gatepost"
	run.Properties.Verdict = r.Verdict
	invocation := sarifInvocation{Successful: true}
	for _, c := range r.Checks {
		if c.Status == verdict.Failed {
			invocation.Successful = false
			invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", sarifMessage(couldNotCheck(c))})
		}
	}
	run.Invocations = []sarifInvocation{invocation}

	indexes := map[string]int{}
	for i := range findings {
		f := &findings[i]
		index, known := indexes[ruleID(f)]
		if !known {
			index, indexes[ruleID(f)] = len(indexes), len(indexes)
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(f))
		}
		run.Results[i] = newSARIFResult(f, index)
	}
	return run
}

func newSARIFRule(f *finding.Finding) sarifRule {
	// Code scanning heads each alert of a rule with its description, so one finding's words will not do.
	summary := sarifMessage(text.Clip(ruleID(f), sarifDescription/2))
	description := sarifMessage(text.Clip("Reported by "+f.Source+". For example: "+f.Title, sarifDescription/2))
	rule := sarifRule{ID: ruleID(f), Short: summary, Full: description, Help: description, HelpURI: webAddress(f.URL)}
	if f.Secret {
		rule.Properties.Tags = []string{"secret"}
	}
	return rule
}

func newSARIFResult(f *finding.Finding, ruleIndex int) sarifResult {
	// Code scanning wants a file and a line even for a finding that has neither.
	artifact := sarifArtifact{URI: strings.TrimPrefix((&url.URL{Path: cmp.Or(f.File, ".")}).String(), "./")}
	if strings.Contains(f.File, ":") {
		artifact.URI = strings.ReplaceAll(artifact.URI, ":", "%3A")
	}
	first := max(f.Line, 1)
	last := max(f.Line, f.EndLine, 1)
	result := sarifResult{
		RuleID: ruleID(f), RuleIndex: ruleIndex, Level: level(f, "error", "warning", "note"), Message: sarifMessage(message(f)),
		Locations:    []sarifLocation{{sarifPhysical{artifact, sarifRegion{StartLine: first, StartColumn: max(f.Column, 0), EndLine: last}}}},
		Fingerprints: sarifFingerprints{f.Fingerprint, f.Fingerprint + ":1"},
		Properties:   sarifResultProperties{f.Kind, f.Severity},
	}
	if f.Status == finding.Waived {
		result.Suppressions = []sarifSuppression{{"external", "accepted", f.Reason}}
	}
	if suggests(f) {
		replacement := sarifReplacement{Deleted: sarifRegion{first, 1, last + 1, 1}}
		if *f.Suggestion != "" {
			replacement.Inserted.Text = *f.Suggestion + "\n"
		}
		result.Fixes = []sarifFix{{[]sarifChange{{artifact, []sarifReplacement{replacement}}}}}
	}
	return result
}

// sarifMessage keeps braces from reading as placeholders, and brackets as a link.
func sarifMessage(s string) sarifText {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "{", "{{"), "}", "}}")
	if strings.Contains(s, "](") {
		s = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(s)
	}
	return sarifText{s}
}

// webAddress returns an http or https address as a valid URI, and nothing for anything else.
func webAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsAny(u.RawQuery, " \"<>\\^`{|}") {
		return ""
	}
	return u.String()
}

func ruleID(f *finding.Finding) string {
	return strings.TrimSuffix(cmp.Or(f.Source, "gatepost")+"/"+f.Rule, "/")
}

func message(f *finding.Finding) string {
	return cmp.Or(strings.TrimSpace(f.Title+"\n\n"+f.Body), ruleID(f))
}

func couldNotCheck(c verdict.Check) string { return c.Name + " could not check: " + c.Reason }

func suggests(f *finding.Finding) bool { return f.Suggestion != nil && f.Line > 0 && !f.Secret }

// level picks another format's word for how bad a finding is.
func level(f *finding.Finding, failure, warning, note string) string {
	switch {
	case f.Kind != finding.Defect || f.Severity == finding.Trivial:
		return note
	case f.Severity == finding.Minor:
		return warning
	}
	return failure
}
