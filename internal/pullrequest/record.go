package pullrequest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// earlierState is the check that fails when a pull request's comments cannot be read.
const earlierState = "earlier state"

const maxNotes = 200

// listedAside is how many suppressed findings of one source the summary can name.
var listedAside = map[finding.Status]int{finding.Allowed: 1000, finding.OutsideDiff: 50, finding.Suppressed: 50}

// prepare returns a copy of a result that is fit to publish. Decisions in it are undone, for
// only the pull request's own count. Its text is bounded, and a missing source has failed.
func prepare(result *verdict.Result, expect []string) *verdict.Result {
	r := *result
	r.Findings, r.Suppressed, r.Checks, r.Notes = nil, nil, nil, nil
	for _, f := range result.Findings {
		f.Status, f.Reason = finding.Open, ""
		r.Findings = append(r.Findings, bounded(f))
	}
	for _, f := range result.Suppressed {
		if f.Status == finding.Dismissed && f.Severity.Rank() > 0 && isFingerprint(f.Fingerprint) {
			f.Status, f.Reason = finding.Open, ""
			r.Findings = append(r.Findings, bounded(f))
		} else {
			r.Suppressed = append(r.Suppressed, bounded(f))
		}
	}
	for _, c := range result.Checks {
		c.Name, c.Reason, c.Waived = sourceName(c.Name), clip(c.Reason, 1000), false
		r.Checks = append(r.Checks, c)
	}
	for _, name := range expect {
		if !hasCheck(&r, name) {
			r.Checks = append(r.Checks, verdict.Check{Name: name, Status: verdict.Failed, Reason: "expected, but no result holds it"})
		}
	}
	for _, note := range result.Notes {
		r.Notes = append(r.Notes, clip(note, 500))
	}
	r.Finish()
	return &r
}

// clip also mends what JSON would, so that text reads back from a marker as it went in.
func clip(s string, limit int) string { return text.Clip(strings.ToValidUTF8(s, "\uFFFD"), limit) }

func sourceName(name string) string { return clip(name, 100) }

func (o Options) isReported(source string) bool {
	return slices.ContainsFunc(o.Reported, func(name string) bool { return sourceName(name) == source })
}

func bounded(f finding.Finding) finding.Finding {
	f.Source, f.Rule, f.File = sourceName(f.Source), clip(f.Rule, 200), clip(f.File, 1000)
	f.Title, f.Reason, f.Format = clip(f.Title, 300), clip(f.Reason, 300), finding.Format(clip(string(f.Format), 20))
	h := &f.Hashes
	h.Subject, h.Words, h.Before, h.After = clip(h.Subject, 64), clip(h.Words, 64), clip(h.Before, 64), clip(h.After, 64)
	if f.Secret {
		f.Suggestion, f.Evidence = nil, nil
	}
	return f
}

// WithFailure returns a copy of a result with one more check, which could not run.
func WithFailure(result *verdict.Result, name string, err error) *verdict.Result {
	r := *result
	r.Checks = append(slices.Clone(r.Checks), verdict.Check{Name: name, Status: verdict.Failed, Reason: clip(err.Error(), 1000)})
	r.Finish()
	return &r
}

// adopt takes a result's rules, by which commands are judged.
func (st *state) adopt(r *verdict.Result) {
	// A run that could check nothing may not have read the config either.
	checked := len(r.Findings) > 0 || slices.ContainsFunc(r.Checks, func(c verdict.Check) bool { return c.Status != verdict.Failed })
	if checked || st.FailOn == "" {
		st.FailOn, st.CommentOn, st.Approvals = r.FailOn, r.CommentOn, r.Approvals
	}
}

// record enters a result. now is the last command written so far.
func (st *state) record(r *verdict.Result, o Options, now position, carry ledger.Carry) {
	if o.Configured {
		r = st.withRemoved(r, o.Job)
	}
	next := st.ledger().Advance(r, carry)
	for i, row := range next.Rows {
		reported := o.isReported(row.Source)
		if i == len(st.Entries) {
			st.Entries = append(st.Entries, entry{Row: row, Since: now, Reported: reported})
			continue
		}
		e := &st.Entries[i]
		if reported && !e.Reported && e.Counts() {
			continue // a fork's word does not close or soften what we found ourselves
		}
		worse := row.Severity.Rank() > e.Severity.Rank() || row.Kind != e.Kind
		if row.Status == finding.Open && (e.Status != finding.Open || worse) {
			e.Since = now
		}
		if e.Row = row; row.Found {
			e.Reported = reported
		}
	}
	st.recordSources(next.Sources, r, o, now)
	if st.Head != r.Head {
		st.Notes = nil
	}
	st.Base, st.Head = r.Base, r.Head
	for _, note := range r.Notes {
		if !slices.Contains(st.Notes, note) && len(st.Notes) <= maxNotes {
			if len(st.Notes) == maxNotes {
				note = "Further notes are in the result file."
			}
			st.Notes = append(slices.Clip(st.Notes), note)
		}
	}
}

// withRemoved adds a check without rules for each source that the job no longer has, which
// closes its findings.
func (st *state) withRemoved(result *verdict.Result, job Job) *verdict.Result {
	r := *result
	for _, s := range st.Sources {
		if s.Job == job && s.Finished != "" && s.Format == "" && !hasCheck(&r, s.Name) {
			r.Checks = append(slices.Clip(r.Checks), verdict.Check{Name: s.Name, Status: verdict.Skipped, Rules: []string{}})
		}
	}
	return &r
}

func (st *state) recordSources(next []ledger.Source, r *verdict.Result, o Options, now position) {
	earlier := st.Sources
	st.Sources = nil
	for _, latest := range next {
		var s source
		if i := slices.IndexFunc(earlier, func(s source) bool { return s.Name == latest.Name }); i >= 0 {
			s = earlier[i]
		}
		if !hasCheck(r, s.Name) && s.Name == latest.Name {
			if s.outlives(r, o) {
				st.Sources = append(st.Sources, s)
			}
			continue
		}
		if s.Head != r.Head || !s.stops() {
			s.Since = now
		}
		latest.Rules, latest.Reports = nil, nil
		s = source{Source: latest, Job: o.Job, Since: s.Since, Reported: o.isReported(latest.Name)}
		s.setAside(r.Suppressed)
		st.Sources = append(st.Sources, s)
	}
}

// outlives decides about a source that a result does not mention.
func (s *source) outlives(r *verdict.Result, o Options) bool {
	// Some failures, such as a config that cannot be read, have a name that no success ever has.
	repeated := s.Name == earlierState || s.Job == o.Job && (o.Job.Task != "" || s.Name == ResultFiles)
	if s.Status == verdict.Failed && (repeated || s.Head != r.Head) {
		if s.Finished == "" || s.Finished == r.Head && s.Blocking == 0 {
			return false
		}
		s.Head, s.Status, s.Reason = s.Finished, verdict.OK, ""
	}
	if len(o.Expect) > 0 && s.Head != r.Head {
		s.Job.Name = o.Job.Name // the user has said what to wait for, and this is not among it
	}
	return true
}

func (s *source) setAside(suppressed []finding.Finding) {
	// Defects go first: one outside the diff decides between PASS and CONCERNS.
	for _, defects := range []bool{true, false} {
		for _, f := range suppressed {
			if f.Source != s.Name || defects != (f.Kind == finding.Defect) {
				continue
			}
			if s.Tally == nil {
				s.Tally = map[finding.Status]int{}
			}
			if f.Status != finding.Preexisting && listedAside[f.Status] == 0 {
				f.Status = finding.Suppressed
			}
			if s.Tally[f.Status]++; s.Tally[f.Status] <= listedAside[f.Status] {
				f.Hashes, f.Fingerprint = finding.Hashes{}, ""
				s.Aside = append(s.Aside, brief(f))
			}
		}
	}
	slices.SortStableFunc(s.Aside, func(a, b finding.Finding) int { return cmp.Compare(a.Status, b.Status) })
}
