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
	r.Findings = nil
	r.Suppressed = nil
	r.Checks = nil
	r.Notes = nil
	addOpen := func(f finding.Finding) {
		f.Status = finding.Open
		f.Reason = ""
		r.Findings = append(r.Findings, bounded(f))
	}
	for _, f := range result.Findings {
		addOpen(f)
	}
	for _, f := range result.Suppressed {
		wellFormed := f.Severity.Rank() > 0 && isFingerprint(f.Fingerprint)
		if f.Status == finding.Dismissed && wellFormed {
			addOpen(f)
		} else {
			r.Suppressed = append(r.Suppressed, bounded(f))
		}
	}
	for _, c := range result.Checks {
		c.Name = sourceName(c.Name)
		c.Reason = clip(c.Reason, 1000)
		c.Waived = false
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

// bounded cuts a finding's text to what a marker has room for, and drops what would show a secret.
func bounded(f finding.Finding) finding.Finding {
	f.Source = sourceName(f.Source)
	f.Rule = clip(f.Rule, 200)
	f.File = clip(f.File, 1000)
	f.Anchor.File = clip(f.Anchor.File, 1000)
	f.Title = clip(f.Title, 300)
	f.Reason = clip(f.Reason, 300)
	f.Format = finding.Format(clip(string(f.Format), 20))
	for _, hash := range []*string{&f.Hashes.Subject, &f.Hashes.Words, &f.Hashes.Before, &f.Hashes.After, &f.Hashes.Scope, &f.Hashes.Lead, &f.Hashes.Trail} {
		*hash = clip(*hash, 64)
	}
	if f.Secret {
		f.Suggestion = nil
		f.Evidence = nil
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
		st.FailOn = r.FailOn
		st.CommentOn = r.CommentOn
		st.Approvals = r.Approvals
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
		if row.Merged() && !e.Merged() {
			e.MergedAt = now
		}
		e.Row = row
		if row.Found {
			e.Reported = reported
		}
	}
	st.recordSources(next.Sources, r, o, now)
	if st.Head != r.Head {
		st.Notes = nil
	}
	st.Base = r.Base
	st.Head = r.Head
	st.addNotes(r.Notes)
}

func (st *state) addNotes(notes []string) {
	for _, note := range notes {
		switch {
		case slices.Contains(st.Notes, note):
		case len(st.Notes) < maxNotes:
			st.Notes = append(slices.Clip(st.Notes), note)
		case len(st.Notes) == maxNotes:
			st.Notes = append(slices.Clip(st.Notes), "Further notes are in the result file.")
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
		i := slices.IndexFunc(earlier, func(s source) bool { return s.Name == latest.Name })
		if i >= 0 {
			s = earlier[i]
		}
		if !hasCheck(r, s.Name) && s.Name == latest.Name {
			keep := s.carryOver(r, o)
			if keep {
				st.Sources = append(st.Sources, s)
			}
			continue
		}
		if s.Head != r.Head || !s.stops() {
			s.Since = now
		}
		latest.Rules = nil
		latest.Reports = nil
		s = source{Source: latest, Job: o.Job, Since: s.Since, Reported: o.isReported(latest.Name)}
		s.setAside(r.Suppressed)
		st.Sources = append(st.Sources, s)
	}
}

// carryOver updates a source that a result does not mention, and reports whether to keep it.
func (s *source) carryOver(r *verdict.Result, o Options) bool {
	// Some failures, such as a config that cannot be read, have a name that no success ever has.
	repeated := s.Name == earlierState || s.Job == o.Job && (o.Job.Task != "" || s.Name == ResultFiles)
	if s.Status == verdict.Failed && (repeated || s.Head != r.Head) {
		if s.Finished == "" || s.Finished == r.Head && s.Blocking == 0 {
			return false
		}
		s.Head = s.Finished
		s.Status = verdict.OK
		s.Reason = ""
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
			s.Tally[f.Status]++
			if s.Tally[f.Status] <= listedAside[f.Status] {
				f.Hashes = finding.Hashes{}
				f.Fingerprint = ""
				s.Aside = append(s.Aside, brief(f))
			}
		}
	}
	slices.SortStableFunc(s.Aside, func(a, b finding.Finding) int { return cmp.Compare(a.Status, b.Status) })
}
