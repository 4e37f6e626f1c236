// Package evidence reads the `audit` format: what one reviewer found in a whole project.
//
// A report is a JSON list of Items, each a fault in one file with a scenario that shows it. An
// item is known by its file, its summary and the Axis of the audit, and has no line number. Read
// takes a report whole or not at all: any fault in it is a Refusal, whose Code scripts can rely on.
package evidence

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/pkg/finding"
)

// Axis is one of the four ways in which an audit looks at a project.
type Axis string

// Axes lists every axis.
func Axes() []Axis { return []Axis{"performance", "code-quality", "architecture", "security"} }

// ParseAxis reads an axis in any letter case.
func ParseAxis(name string) (Axis, error) {
	axis := Axis(strings.ToLower(strings.TrimSpace(name)))
	if slices.Contains(Axes(), axis) {
		return axis, nil
	}
	return "", UnknownAxis.Refuse("%q is no axis: use performance, code-quality, architecture or security", name)
}

// Severity is a grade as the format spells it.
type Severity string

// Severities lists the grades, worst first.
func Severities() []Severity { return []Severity{"S1-stop-the-line", "S2-major", "S3-minor", "S4-nit"} }

// Level is the same grade on Gatepost's scale, or "" for an unknown one.
func (s Severity) Level() finding.Severity {
	i := slices.Index(Severities(), s)
	if i >= 0 {
		return []finding.Severity{finding.Critical, finding.Major, finding.Minor, finding.Trivial}[i]
	}
	return ""
}

// Worse reports whether s is more severe than other.
func (s Severity) Worse(other Severity) bool { return s.Level().Rank() > other.Level().Rank() }

// Scenario is how a fault shows itself.
type Scenario struct {
	Inputs   string `json:"inputs" shape:"nonblank"`
	Expected string `json:"expected" shape:"nonblank"`
	Actual   string `json:"actual" shape:"nonblank"`
}

// Item is one entry of a report. The shape tags give the schema that a reviewer is asked to follow.
type Item struct {
	File       string   `json:"file_path" shape:"nonblank"`
	Severity   Severity `json:"severity" shape:"enum=S1-stop-the-line|S2-major|S3-minor|S4-nit"`
	Summary    string   `json:"summary" shape:"nonblank"`
	Scenario   Scenario `json:"failure_scenario"`
	Confidence float64  `json:"confidence" shape:"min=0,max=1"`
}

// Fingerprint is the item's identity. The axis is its category, so two axes that report one
// fault give two findings; a report without an axis passes "". Severity does not count.
func (i *Item) Fingerprint(axis Axis) string {
	return finding.Fingerprint(finding.Defect, i.File, category(axis), i.Summary)
}

func category(axis Axis) string { return cmp.Or(string(axis), string(finding.FormatAudit)) }

// Finding converts the item. The caller fills in the Source.
func (i *Item) Finding(axis Axis) finding.Finding {
	return finding.Finding{
		Fingerprint: i.Fingerprint(axis),
		Format:      finding.FormatAudit,
		Rule:        category(axis),
		Kind:        finding.Defect,
		Severity:    i.Severity.Level(),
		Status:      finding.Open,
		File:        i.File,
		Title:       i.Summary,
		Subject:     i.Summary,
		Body:        "Inputs: " + i.Scenario.Inputs + "\nExpected: " + i.Scenario.Expected + "\nActual: " + i.Scenario.Actual,
	}
}

// Findings reads a report that names no axis, as findings. See Read for the roots.
func Findings(data []byte, roots ...string) ([]finding.Finding, error) {
	items, err := Read(data, roots...)
	var findings []finding.Finding
	for _, item := range Distinct(items) {
		findings = append(findings, item.Finding(""))
	}
	return findings, err
}

// Distinct keeps, of the items that share a fingerprint, the most severe, in the first one's place.
func Distinct(items []Item) []Item {
	var kept []Item
	places := map[string]int{}
	for _, item := range items {
		fingerprint := item.Fingerprint("")
		at, seen := places[fingerprint]
		if !seen {
			places[fingerprint] = len(kept)
			kept = append(kept, item)
		} else if item.Severity.Worse(kept[at].Severity) {
			kept[at] = item
		}
	}
	return kept
}

// CleanPath spells a reported path one way: with forward slashes, and from the first of the roots
// that it lies below.
func CleanPath(file string, roots ...string) string {
	file = path.Clean(strings.ReplaceAll(strings.TrimSpace(file), `\`, "/"))
	for _, root := range roots {
		rest, below := strings.CutPrefix(file, filepath.ToSlash(root)+"/")
		if below && root != "" {
			return rest
		}
	}
	return file
}
