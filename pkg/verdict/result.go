package verdict

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Version is the version of the result format that this package writes.
const Version = 1

// Result is all that a run found. It carries what a publisher without a checkout needs.
type Result struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Base and Head are commit ids. Base is empty when there is none, and Head when the index or
	// the files on disk were checked.
	Base string `json:"base"`
	Head string `json:"head"`

	FailOn    finding.Severity `json:"fail_on"`
	CommentOn finding.Severity `json:"comment_on"`
	Approvals Approvals        `json:"approvals,omitzero"`

	Checks []Check `json:"checks"`
	// AllChecks means that Checks is all that the config turns on, and nothing else. A source that
	// an earlier such result had, and this one lacks, has then been taken out of the config.
	AllChecks bool `json:"all_checks,omitempty"`
	// Findings count against the change. Suppressed holds the rest, each with its reason.
	Findings   []finding.Finding `json:"findings"`
	Suppressed []finding.Finding `json:"suppressed"`

	// Files are the paths that the change adds or alters, when Head is a commit. Nil is unknown.
	Files []string `json:"files,omitzero"`
	// Renames maps paths in the base to their new names.
	Renames      map[string]string `json:"renames,omitempty"`
	Dispositions []Disposition     `json:"dispositions,omitempty"`
	// Notes are things a reader should know that are not findings.
	Notes []string `json:"notes,omitempty"`
}

// Approvals narrows who may dismiss and waive. The zero value is anyone with write access.
type Approvals struct {
	By        []string `json:"by,omitempty"`
	NotAuthor bool     `json:"not_author,omitempty"`
}

// nobody stands in By for a list without a login, since an empty list means anyone. No account
// can have this name.
const nobody = "(nobody)"

// Strictest returns the approvals that admit only the people whom both a and b admit.
func (a Approvals) Strictest(b Approvals) Approvals {
	both := Approvals{NotAuthor: a.NotAuthor || b.NotAuthor}
	if len(a.By) == 0 || len(b.By) == 0 {
		both.By = slices.Concat(a.By, b.By)
		return both
	}
	for _, login := range a.By {
		same := func(other string) bool {
			return strings.EqualFold(strings.TrimPrefix(login, "@"), strings.TrimPrefix(other, "@"))
		}
		if slices.ContainsFunc(b.By, same) {
			both.By = append(both.By, login)
		}
	}
	if len(both.By) == 0 {
		both.By = []string{nobody}
	}
	return both
}

// Status says whether a check ran.
type Status string

// The statuses of a check.
const (
	OK      Status = "ok"
	Skipped Status = "skipped" // nothing for it to do
	Failed  Status = "failed"  // it could not check everything
)

// Check is how one source of findings fared. Its name is its findings' Source.
type Check struct {
	Name   string         `json:"name"`
	Status Status         `json:"status"`
	Reason string         `json:"reason,omitempty"`
	Format finding.Format `json:"format,omitempty"`
	// Partial means that it did not cover the whole change, so its silence resolves nothing.
	Partial bool `json:"partial,omitempty"`
	// Rules lists every rule in force, for a source that knows them.
	Rules []string `json:"rules,omitzero"`
	// Floor is the source's own word, which can make the verdict worse and never better.
	Floor Verdict `json:"floor,omitempty"`
	// Reports names the files that it was read from. A file that cannot be read fails as a check
	// of that name, whose place this one takes.
	Reports []string `json:"reports,omitempty"`
	// Waived means that a person waived its failure or its floor on this head.
	Waived bool `json:"waived,omitempty"`
}

// Disposition is a reviewer's answer about an earlier finding: open or resolved.
type Disposition struct {
	Source      string         `json:"source"`
	Fingerprint string         `json:"fingerprint"`
	Status      finding.Status `json:"status"`
	Evidence    string         `json:"evidence,omitempty"`
}

// Finish fills defaults, sorts the result and computes its verdict. Call it after any edit.
func (r *Result) Finish() {
	r.Version = Version
	r.FailOn = cmp.Or(r.FailOn, finding.Major)
	r.CommentOn = cmp.Or(r.CommentOn, finding.Minor)
	for _, list := range []*[]finding.Finding{&r.Findings, &r.Suppressed} {
		if *list == nil {
			*list = []finding.Finding{}
		}
		finding.Sort(*list)
	}
	if r.Checks == nil {
		r.Checks = []Check{}
	}
	slices.SortStableFunc(r.Checks, func(a, b Check) int { return cmp.Compare(a.Name, b.Name) })
	r.Verdict = Compute(r)
}

// Parse reads a saved result, validates it and computes its verdict afresh.
func Parse(data []byte) (*Result, error) {
	var r Result
	if err := json.Unmarshal(text.Decode(data), &r); err != nil {
		return nil, fmt.Errorf("not a Gatepost result: %w", err)
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	r.Finish()
	return &r, nil
}

func (r *Result) validate() error {
	switch {
	case r.Version > Version:
		return fmt.Errorf("result version %d is newer than this Gatepost reads (%d): upgrade Gatepost", r.Version, Version)
	case r.Version < 1 || r.Checks == nil || r.Findings == nil:
		return errors.New(`not a Gatepost result: it needs "version", "checks" and "findings"`)
	}
	for _, s := range []*finding.Severity{&r.FailOn, &r.CommentOn} {
		if *s == "" {
			continue
		}
		parsed, err := finding.ParseSeverity(string(*s))
		if err != nil {
			return fmt.Errorf("fail_on or comment_on: %w", err)
		}
		*s = parsed
	}
	for i, c := range r.Checks {
		if c.Status != OK && c.Status != Skipped && c.Status != Failed {
			return fmt.Errorf("checks[%d].status is %q: want ok, skipped or failed", i, c.Status)
		}
		if err := c.Floor.Validate(); err != nil {
			return fmt.Errorf("checks[%d].floor: %w", i, err)
		}
	}
	for i := range r.Findings {
		if err := validateFinding(&r.Findings[i]); err != nil {
			return fmt.Errorf("findings[%d].%w", i, err)
		}
	}
	return nil
}

func validateFinding(f *finding.Finding) error {
	f.Status = cmp.Or(f.Status, finding.Open)
	switch {
	case !isFingerprint(f.Fingerprint):
		return fmt.Errorf("fingerprint is %q: want 16 lower-case hex digits", f.Fingerprint)
	case f.Kind == "":
		return errors.New("kind is missing: want defect or advisory")
	case f.Severity == "":
		return errors.New("severity is missing: want critical, major, minor or trivial")
	case f.Status != finding.Open && f.Status != finding.Waived:
		return fmt.Errorf("status is %q: want open or waived", f.Status)
	}
	return f.Validate()
}

func isFingerprint(s string) bool {
	return len(s) == 16 && strings.Trim(s, "0123456789abcdef") == ""
}
