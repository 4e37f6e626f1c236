// Package answer reads what model reviewers write, and turns it into findings.
//
// There are two formats. A Review lists defects and advisories in a diff, with an account of what
// was checked. An Auditor gives one verdict and a risk score for one artifact. Each is a Go type
// that strictjson turns into both the model's schema and the reader. Outcome converts either into
// a check's outcome; an auditor's stated verdict can make that worse, never better.
package answer

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Review is a report in the review format.
type Review struct {
	Defects       []Result       `json:"defects"`
	Advisories    []Result       `json:"advisories"`
	Suppressions  []Suppression  `json:"suppressions"`
	Coverage      Coverage       `json:"coverage"`
	PriorFindings []PriorFinding `json:"prior_findings" shape:"optional"`
}

// Result is a defect or an advisory.
type Result struct {
	File        string           `json:"file" shape:"nonblank"`
	Line        int              `json:"line" shape:"min=1"`
	EndLine     int              `json:"end_line,omitempty" shape:"optional,min=1"`
	InDiff      bool             `json:"in_diff"`
	Hunk        string           `json:"hunk" shape:"nullable"`
	Category    string           `json:"category" shape:"enum=potential-issue|refactor|nitpick"`
	Severity    finding.Severity `json:"severity" shape:"enum=critical|major|minor|trivial"`
	QuickWin    bool             `json:"quick_win"`
	Title       string           `json:"title" shape:"nonblank,max=100"`
	Body        string           `json:"body"`
	RuleIDs     []string         `json:"rule_ids"`
	Evidence    []string         `json:"evidence" shape:"min=1,nonblank"`
	AlsoApplies []string         `json:"also_applies" shape:"optional"`
	Guideline   string           `json:"guideline" shape:"optional"`
	Suggestion  string           `json:"suggestion" shape:"optional"`
}

// Suppression is something that the reviewer noticed and chose not to report.
type Suppression struct {
	File      string   `json:"file" shape:"nonblank"`
	Line      int      `json:"line" shape:"nullable,min=0"`
	Hunk      string   `json:"hunk" shape:"nullable"`
	Candidate string   `json:"candidate" shape:"nonblank"`
	Reason    string   `json:"reason" shape:"enum=linter-overlap|intentional|generated-vendored|formatting|speculative|pre-existing|phantom-knowledge|duplicate-within-job"`
	RuleIDs   []string `json:"rule_ids"`
	Note      string   `json:"note"`
}

// Coverage is the reviewer's account of what it looked at.
type Coverage struct {
	Hunks []HunkCoverage `json:"hunks"`
	Rules []RuleCoverage `json:"rules"`
}

// HunkCoverage says what was checked in one hunk.
type HunkCoverage struct {
	File    string   `json:"file" shape:"nonblank"`
	Hunk    string   `json:"hunk" shape:"nonblank"`
	Checks  []string `json:"checks"`
	Outcome string   `json:"outcome" shape:"enum=clear|reported"`
}

// RuleCoverage says how the change stands with one rule.
type RuleCoverage struct {
	RuleID string `json:"rule_id" shape:"nonblank"`
	Status string `json:"status" shape:"enum=compliant|violated|not-applicable"`
	Note   string `json:"note"`
}

// PriorFinding is the reviewer's word on a finding of an earlier round.
type PriorFinding struct {
	Fingerprint string         `json:"fingerprint" shape:"nonblank"`
	Status      finding.Status `json:"status" shape:"enum=resolved|open"`
	Evidence    string         `json:"evidence"`
}

// DefectCategory is the category of every defect.
const DefectCategory = "potential-issue"

// ParseReview reads and validates a report. Its paths come back clean, from the root.
func ParseReview(data []byte) (*Review, error) {
	r, err := strictjson.Decode[Review](data, strictjson.AnyKeys)
	if err != nil {
		return nil, err
	}
	var problems strictjson.Problems
	r.EachResult(func(field string, kind finding.Kind, result *Result) { result.validate(&problems, field, kind) })
	for i := range r.Suppressions {
		s := &r.Suppressions[i]
		validatePlace(&problems, fmt.Sprintf("suppressions[%d]", i), &s.File, s.Hunk)
	}
	for i := range r.Coverage.Hunks {
		h := &r.Coverage.Hunks[i]
		validatePlace(&problems, fmt.Sprintf("coverage.hunks[%d]", i), &h.File, h.Hunk)
	}
	for i := range r.PriorFindings {
		prior := &r.PriorFindings[i]
		prior.Fingerprint = strings.ToLower(strings.TrimSpace(prior.Fingerprint))
		if !IsFingerprint(prior.Fingerprint) {
			problems.Addf("prior_findings[%d].fingerprint is %q: want 16 hex digits", i, text.Clip(prior.Fingerprint, 40))
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// Append adds all of another report to r.
func (r *Review) Append(other *Review) {
	r.Defects = append(r.Defects, other.Defects...)
	r.Advisories = append(r.Advisories, other.Advisories...)
	r.Suppressions = append(r.Suppressions, other.Suppressions...)
	r.Coverage.Hunks = append(r.Coverage.Hunks, other.Coverage.Hunks...)
	r.Coverage.Rules = append(r.Coverage.Rules, other.Coverage.Rules...)
	r.PriorFindings = append(r.PriorFindings, other.PriorFindings...)
}

// EachResult visits the defects, then the advisories. field is the result's path in the document.
func (r *Review) EachResult(visit func(field string, kind finding.Kind, result *Result)) {
	for i := range r.Defects {
		visit(fmt.Sprintf("defects[%d]", i), finding.Defect, &r.Defects[i])
	}
	for i := range r.Advisories {
		visit(fmt.Sprintf("advisories[%d]", i), finding.Advisory, &r.Advisories[i])
	}
}

// resultRules is what the format asks of a defect, or of an advisory.
type resultRules struct {
	categories     []string
	allowsSeverity func(finding.Severity) bool
	// severities names the allowed ones, for a message.
	severities string
	// steps are those of the certificate: the first piece of evidence, which argues the result.
	steps []string
}

func rulesFor(kind finding.Kind) resultRules {
	if kind == finding.Advisory {
		return resultRules{
			categories:     []string{"refactor", "nitpick"},
			allowsSeverity: func(s finding.Severity) bool { return !s.AtLeast(finding.Major) },
			severities:     "minor or trivial",
			steps:          []string{"Premise", "Improvement", "Fix"},
		}
	}
	return resultRules{
		categories:     []string{DefectCategory},
		allowsSeverity: func(s finding.Severity) bool { return s != finding.Trivial },
		severities:     "critical, major or minor",
		steps:          []string{"Premise", "Path", "Verdict"},
	}
}

func (r *Result) validate(problems *strictjson.Problems, field string, kind finding.Kind) {
	validatePlace(problems, field, &r.File, r.Hunk)
	if r.EndLine != 0 && r.EndLine < r.Line {
		problems.Addf("%s.end_line is %d: want at least line, %d", field, r.EndLine, r.Line)
	}
	want := rulesFor(kind)
	if !slices.Contains(want.categories, r.Category) {
		problems.Addf("%s.category is %q: want %s", field, r.Category, strings.Join(want.categories, " or "))
	}
	if !want.allowsSeverity(r.Severity) {
		problems.Addf("%s.severity is %q: want %s", field, r.Severity, want.severities)
	}
	if !isCertificate(r.Evidence[0], want.steps) {
		problems.Addf(`%s.evidence[0] is not a certificate: want "%s: …"`, field, strings.Join(want.steps, ": … → "))
	}
	for i, place := range r.AlsoApplies {
		if _, ok := FileOf(place); !ok {
			problems.Addf("%s.also_applies[%d] is %q: want path:line or path:from-to", field, i, text.Clip(place, 80))
		}
	}
}

// validatePlace cleans a path, and checks it and a hunk, which may be empty.
func validatePlace(problems *strictjson.Problems, field string, file *string, hunk string) {
	*file = CleanPath(*file)
	hasDrive := strings.Index(*file, ":/") == 1
	if !fs.ValidPath(*file) || *file == "." || hasDrive {
		problems.Addf("%s.file is %q: want a path from the repository's root", field, text.Clip(*file, 80))
	}
	side, lines, _ := strings.Cut(hunk, ":")
	isHunkName := (side == "new" || side == "old") && isRange(lines)
	if hunk != "" && !isHunkName {
		problems.Addf("%s.hunk is %q: want new:FROM-TO or old:FROM-TO", field, text.Clip(hunk, 40))
	}
}

// IsFingerprint reports whether s is 16 lower-case hex digits.
func IsFingerprint(s string) bool { return len(s) == 16 && strings.Trim(s, "0123456789abcdef") == "" }

// CleanPath spells a path as a parsed report does.
func CleanPath(file string) string { return path.Clean(strings.ReplaceAll(file, `\`, "/")) }

// FileOf returns the path of a place written path:line or path:from-to.
func FileOf(place string) (file string, ok bool) {
	colon := strings.LastIndexByte(place, ':')
	return CleanPath(place[:max(colon, 0)]), colon > 0 && isRange(place[colon+1:])
}

func isRange(lines string) bool {
	first, last, isPair := strings.Cut(lines, "-")
	if !isPair {
		last = first
	}
	from, fromErr := strconv.ParseUint(first, 10, 31)
	to, toErr := strconv.ParseUint(last, 10, 31)
	return fromErr == nil && toErr == nil && from <= to
}

// isCertificate reports whether evidence is the steps in order, each with some text, joined by arrows.
func isCertificate(evidence string, steps []string) bool {
	compact := strings.ToLower(strings.Join(strings.Fields(evidence), ""))
	// With an arrow in front, the first step looks like the others.
	rest := "→" + strings.ReplaceAll(compact, "->", "→")
	for i, step := range steps {
		before, after, found := strings.Cut(rest, "→"+strings.ToLower(step)+":")
		textBeforeFirst := i == 0 && before != ""
		previousIsBlank := i > 0 && before == ""
		if !found || textBeforeFirst || previousIsBlank {
			return false
		}
		rest = after
	}
	return rest != ""
}
