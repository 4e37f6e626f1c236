// Package finding defines what a check reports, gives each report an identity,
// and pairs the findings of one revision with those of another.
//
// A [Finding]'s identity is what it is about, never where it is. [Hashes] hold its subject and the
// code around it, [Identify] turns them into a fingerprint, and [Subtract] uses them to say which
// of the head's findings the base already had. A doubtful pair is no pair, so the finding is new.
package finding

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Kind tells a fault from a piece of advice.
type Kind string

// Only a Defect can block.
const (
	Defect   Kind = "defect"
	Advisory Kind = "advisory"
)

// Status says whether a finding counts against a change and, if not, why.
type Status string

// The statuses of a finding.
const (
	Open        Status = "open"
	Waived      Status = "waived"       // still there, but a person let it through
	Resolved    Status = "resolved"     // found earlier and gone now
	Dismissed   Status = "dismissed"    // a person rejected it
	Allowed     Status = "allowed"      // a gatepost:allow comment covers it
	Preexisting Status = "preexisting"  // the base has it too
	OutsideDiff Status = "outside-diff" // on an unchanged line, with no base to compare
	Suppressed  Status = "suppressed"   // its own tool or reviewer set it aside
)

var statuses = []Status{Open, Waived, Resolved, Dismissed, Allowed, Preexisting, OutsideDiff, Suppressed}

// Format names the kind of model reviewer that wrote a finding. It is empty for checks and tools.
type Format string

// The reviewers' formats. Each has its own rule for when a finding is resolved.
const (
	FormatReview  Format = "review"
	FormatAuditor Format = "auditor"
	FormatAudit   Format = "audit"
)

// Finding is one thing that a check, a tool or a reviewer objects to.
type Finding struct {
	Fingerprint string   `json:"fingerprint"`
	Source      string   `json:"source"`
	Rule        string   `json:"rule"`
	Kind        Kind     `json:"kind"`
	Severity    Severity `json:"severity"`
	Status      Status   `json:"status"`

	// File is relative to the repository root, with forward slashes. File and Line may be
	// empty: the finding then has no place, or concerns the whole file. Counting starts at 1.
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line,omitempty"`
	Column  int    `json:"column,omitempty"`
	// Anchor is set when the change did not touch File. It is the changed place that most likely
	// caused the finding, where a pull request can hold a thread about it.
	Anchor Anchor `json:"anchor,omitzero"`

	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	// Suggestion replaces the whole lines from Line to EndLine. An empty one deletes them.
	Suggestion  *string  `json:"suggestion,omitempty"`
	Evidence    []string `json:"evidence,omitempty"`
	AlsoApplies []string `json:"also_applies,omitempty"`
	URL         string   `json:"url,omitempty"`
	// Diagram is Mermaid source, drawn where the reader can show it.
	Diagram string `json:"diagram,omitempty"`
	// Reason explains any status but Open.
	Reason string `json:"reason,omitempty"`

	Format     Format     `json:"format,omitempty"`
	Unwaivable Unwaivable `json:"waivable"`
	// Secret marks lines whose text must not be shown anywhere.
	Secret bool   `json:"secret,omitempty"`
	Hashes Hashes `json:"hashes,omitzero"`

	// Subject is what the finding is about: the offending code, or a diagnostic without its
	// positions. It decides identity and never leaves the process; Hashes stands in for it.
	Subject string `json:"-"`
	// Excerpt is the source line, for a terminal.
	Excerpt string `json:"-"`
	// Hint is the next step, for a terminal.
	Hint string `json:"-"`
	// OwnLines is how many lines the finding itself covers, if EndLine was moved down to make room
	// for the Suggestion.
	OwnLines int `json:"-"`
}

// LastLine is the last line of the code at fault. A suggestion may reach further.
func (f *Finding) LastLine() int {
	if f.OwnLines > 0 {
		return f.Line + f.OwnLines - 1
	}
	return max(f.Line, f.EndLine)
}

// Anchor is a line of a file at the head, or with Line 0 the whole file.
type Anchor struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}

// Unwaivable is true for a finding that cannot be waived, dismissed or allowed inline.
// JSON holds its opposite, so that the zero value and a missing field both mean waivable.
type Unwaivable bool

// MarshalJSON writes whether the finding is waivable.
func (u Unwaivable) MarshalJSON() ([]byte, error) { return json.Marshal(!bool(u)) }

// UnmarshalJSON reads whether the finding is waivable.
func (u *Unwaivable) UnmarshalJSON(data []byte) error {
	waivable := true
	err := json.Unmarshal(data, &waivable)
	*u = Unwaivable(!waivable)
	return err
}

// Validate returns an error if Kind, Severity or Status is none of its constants, or if a line is
// negative. An empty field is valid, and stands for its default.
func (f *Finding) Validate() error {
	switch {
	case f.Kind != "" && f.Kind != Defect && f.Kind != Advisory:
		return fmt.Errorf("kind is %q: want defect or advisory", f.Kind)
	case f.Severity != "" && f.Severity.Rank() == 0:
		return fmt.Errorf("severity is %q: want critical, major, minor or trivial", f.Severity)
	case f.Status != "" && !slices.Contains(statuses, f.Status):
		return fmt.Errorf("status is %q: want one of %v", f.Status, statuses)
	case f.Line < 0 || f.EndLine < 0:
		return errors.New("line is negative")
	}
	return nil
}

// Blocks reports whether f is an open defect at or above failOn.
func (f *Finding) Blocks(failOn Severity) bool {
	return f.Status == Open && f.Kind == Defect && f.Severity.AtLeast(failOn)
}

// Sort orders findings by place, then by source, rule and title.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		c := cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
		if c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Title, b.Title))
	})
}
