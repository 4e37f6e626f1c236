package review

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/diagnostic/strictjson"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
)

// hunkKey identifies a hunk by file and name. The names new:7 and new:7-7 give the same key.
func hunkKey(file, name string) string {
	_, lines, _ := strings.Cut(name, ":")
	if !strings.Contains(lines, "-") {
		name += "-" + lines
	}
	return answer.CleanPath(strings.ToValidUTF8(file, "\ufffd")) + " " + name
}

func (h *Hunk) key() string { return hunkKey(h.File, h.Name) }

// accept parses a job's answer and checks it against the job's contract: it must account for all
// that the job was given, and report only within the job's hunks.
func (p *Plan) accept(job *Job, data []byte) (*answer.Review, error) {
	r, err := answer.ParseReview(data)
	if err != nil {
		return nil, err
	}
	var problems strictjson.Problems
	job.checkCoverage(&problems, r)
	allowedHunks := sync.OnceValue(func() map[string]*Hunk { return p.allowedHunks(job) })
	r.EachResult(func(field string, kind finding.Kind, result *answer.Result) {
		if prior, ok := job.findPrior(result.Fingerprint(kind)); ok {
			problems.Addf("%s raises the open finding %s again: answer for it in prior_findings only", field, prior.Fingerprint)
		}
		if job.Kind == Sweep && !spansFiles(result) {
			problems.Addf("%s.also_applies names no second file: a sweep reports only what spans files", field)
		}
		if result.InDiff {
			hunk := allowedHunks()[hunkKey(result.File, result.Hunk)]
			anchor(&problems, field, result, hunk)
		}
	})
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// findPrior returns the open finding that has, or once had, this fingerprint.
func (j *Job) findPrior(fingerprint string) (Prior, bool) {
	for _, prior := range j.Prior {
		if prior.Fingerprint == fingerprint || prior.Latest == fingerprint {
			return prior, true
		}
	}
	return Prior{}, false
}

// checkCoverage requires an answer to account once for each of the job's hunks, rules and open findings.
func (j *Job) checkCoverage(problems *strictjson.Problems, r *answer.Review) {
	hunks := mapSlice(r.Coverage.Hunks, func(h answer.HunkCoverage) string { return hunkKey(h.File, h.Hunk) })
	exactlyOnce(problems, "coverage.hunks", mapSlice(j.Hunks, (*Hunk).key), hunks)

	rules := mapSlice(r.Coverage.Rules, func(r answer.RuleCoverage) string { return r.RuleID })
	exactlyOnce(problems, "coverage.rules", j.Rules, rules)

	priors := mapSlice(r.PriorFindings, func(p answer.PriorFinding) string { return p.Fingerprint })
	exactlyOnce(problems, "prior_findings", j.priorFingerprints(), priors)
	for i, prior := range r.PriorFindings {
		if prior.Status == finding.Resolved && strings.TrimSpace(prior.Evidence) == "" {
			problems.Addf("prior_findings[%d].evidence is blank: say what in the code resolves it", i)
		}
	}
}

// mapSlice returns the string that convert gives for each item. The result is never nil.
func mapSlice[T any](items []T, convert func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func exactlyOnce(problems *strictjson.Problems, field string, want, got []string) {
	times := make(map[string]int, len(want))
	for _, key := range want {
		times[key] = 0
	}
	for i, key := range got {
		n, given := times[key]
		switch {
		case !given:
			problems.Addf("%s[%d] is %q, which this job was not given", field, i, text.Clip(key, 200))
			continue
		case n > 0:
			problems.Addf("%s[%d] repeats %q", field, i, key)
		}
		times[key]++
	}
	for _, key := range want {
		if times[key] == 0 {
			problems.Addf("%s lacks %q", field, key)
		}
	}
}

// allowedHunks returns, by key, the hunks in which a job may report: its own or, for a sweep, all.
func (p *Plan) allowedHunks(job *Job) map[string]*Hunk {
	owners := []*Job{job}
	if job.Kind == Sweep {
		owners = p.Jobs
	}
	hunks := map[string]*Hunk{}
	for _, owner := range owners {
		for _, h := range owner.Hunks {
			hunks[h.key()] = h
		}
	}
	return hunks
}

// anchor checks an in-diff result against the hunk that it names, which is nil if the job has
// none such. A result about removed lines moves to where they stood.
func anchor(problems *strictjson.Problems, field string, result *answer.Result, h *Hunk) {
	switch {
	case h == nil:
		problems.Addf("%s.hunk is %q, which is not one of this job's hunks in %s: name one, or set in_diff to false",
			field, result.Hunk, text.Clip(result.File, 200))
	case result.Line < h.First || result.Line > h.Last:
		problems.Addf("%s.line is %d, outside its hunk %s", field, result.Line, h.Name)
	case h.Near > 0:
		result.Body += fmt.Sprintf("\n\nThis concerns what the change removes here (%s).", h.Name)
		result.Line = h.Near
		result.EndLine = 0
		result.Hunk = ""
		result.Suggestion = ""
	}
}

func spansFiles(result *answer.Result) bool {
	return slices.ContainsFunc(result.AlsoApplies, func(place string) bool {
		file, _ := answer.FileOf(place)
		return file != result.File
	})
}
