package diagnostic

import (
	"cmp"
	"errors"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// parseResult reads one of our own results as a run for each of its checks. A waiver belongs to
// the pull request where it was given, so none is carried over.
func parseResult(data []byte) ([]*Run, error) {
	result, err := verdict.Parse(data)
	if err != nil {
		return nil, explainJSON(data, err)
	}
	var runs []*Run
	bySource := map[string]*Run{}
	runOf := func(source string) *Run {
		source = cmp.Or(source, "gatepost")
		if bySource[source] == nil {
			bySource[source] = &Run{Source: source, Saved: &Saved{Base: result.Base, Head: result.Head}}
			runs = append(runs, bySource[source])
		}
		return bySource[source]
	}
	for _, c := range result.Checks {
		runOf(c.Name).restore(c)
	}
	for _, f := range result.Findings {
		f.Status = ""
		f.Reason = ""
		runOf(f.Source).add(diagnostic{ready: &f})
	}
	for _, f := range result.Suppressed {
		if f.Status == "" || f.Status == finding.Open {
			f.Status = finding.Suppressed
		}
		runOf(f.Source).add(diagnostic{ready: &f})
	}
	for _, d := range result.Dispositions {
		run := runOf(d.Source)
		run.Dispositions = append(run.Dispositions, d)
	}
	if len(runs) == 0 {
		runOf("")
	}
	runs[0].Notes = result.Notes
	return runs, nil
}

// restore gives a run what a saved result says about its check.
func (r *Run) restore(c verdict.Check) {
	r.Reviewer = c.Format
	r.Partial = c.Partial
	r.Rules = c.Rules
	r.Floor = c.Floor
	switch c.Status {
	case verdict.Failed:
		r.Failure = errors.New(cmp.Or(c.Reason, "the check failed"))
	case verdict.Skipped:
		r.Saved.Skipped = cmp.Or(c.Reason, "nothing to do")
	}
}
