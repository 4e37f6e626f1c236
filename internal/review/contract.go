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

// hunkKey names a hunk as an answer does. new:7 and new:7-7 are the same.
func hunkKey(file, name string) string {
	if _, line, _ := strings.Cut(name, ":"); !strings.Contains(line, "-") {
		name += "-" + line
	}
	return answer.CleanPath(strings.ToValidUTF8(file, "\ufffd")) + " " + name
}

// accept reads a job's answer and holds it to the job's contract.
func (p *Plan) accept(job *Job, data []byte) (*answer.Review, error) {
	r, err := answer.ParseReview(data)
	if err != nil {
		return nil, err
	}
	var problems strictjson.Problems
	job.checkCoverage(&problems, r)
	anchors := sync.OnceValue(func() map[string]*Hunk { return p.anchors(job) })
	r.EachResult(func(field string, kind finding.Kind, result *answer.Result) {
		fingerprint := result.Fingerprint(kind)
		if i := slices.IndexFunc(job.Prior, func(p Prior) bool { return p.Fingerprint == fingerprint || p.Latest == fingerprint }); i >= 0 {
			problems.Addf("%s raises the open finding %s again: answer for it in prior_findings only", field, job.Prior[i].Fingerprint)
		}
		if job.Kind == Sweep && !spansFiles(result) {
			problems.Addf("%s.also_applies names no second file: a sweep reports only what spans files", field)
		}
		if result.InDiff {
			anchor(&problems, field, result, anchors()[hunkKey(result.File, result.Hunk)])
		}
	})
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

func (j *Job) checkCoverage(problems *strictjson.Problems, r *answer.Review) {
	exactlyOnce(problems, "coverage.hunks",
		keys(j.Hunks, func(h *Hunk) string { return hunkKey(h.File, h.Name) }),
		keys(r.Coverage.Hunks, func(h answer.HunkCoverage) string { return hunkKey(h.File, h.Hunk) }))
	exactlyOnce(problems, "coverage.rules", j.Rules, keys(r.Coverage.Rules, func(r answer.RuleCoverage) string { return r.RuleID }))
	exactlyOnce(problems, "prior_findings",
		keys(j.Prior, func(p Prior) string { return p.Fingerprint }),
		keys(r.PriorFindings, func(p answer.PriorFinding) string { return p.Fingerprint }))
	for i, prior := range r.PriorFindings {
		if prior.Status == finding.Resolved && strings.TrimSpace(prior.Evidence) == "" {
			problems.Addf("prior_findings[%d].evidence is blank: say what in the code resolves it", i)
		}
	}
}

func keys[T any](items []T, key func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = key(item)
	}
	return out
}

func exactlyOnce(problems *strictjson.Problems, field string, want, got []string) {
	times := make(map[string]int, len(want))
	for _, key := range want {
		times[key] = 0
	}
	for i, key := range got {
		switch n, given := times[key]; {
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

// anchors are the hunks in which a job may place a result: its own or, for a sweep, any.
func (p *Plan) anchors(job *Job) map[string]*Hunk {
	owners := []*Job{job}
	if job.Kind == Sweep {
		owners = p.Jobs
	}
	anchors := map[string]*Hunk{}
	for _, owner := range owners {
		for _, h := range owner.Hunks {
			anchors[hunkKey(h.File, h.Name)] = h
		}
	}
	return anchors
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
		result.Line, result.EndLine, result.Hunk, result.Suggestion = h.Near, 0, "", ""
	}
}

func spansFiles(result *answer.Result) bool {
	return slices.ContainsFunc(result.AlsoApplies, func(place string) bool {
		file, _ := answer.FileOf(place)
		return file != result.File
	})
}
