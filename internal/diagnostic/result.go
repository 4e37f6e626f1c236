package diagnostic

import (
	"cmp"
	"errors"
	"slices"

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
		run := runOf(c.Name)
		run.Reviewer, run.Partial, run.Rules, run.Floor = c.Format, c.Partial, c.Rules, c.Floor
		switch c.Status {
		case verdict.Failed:
			run.Failure = errors.New(cmp.Or(c.Reason, "the check failed"))
		case verdict.Skipped:
			run.Saved.Skipped = cmp.Or(c.Reason, "nothing to do")
		}
	}
	for i := range result.Findings {
		result.Findings[i].Status, result.Findings[i].Reason = "", ""
	}
	for i := range result.Suppressed {
		if f := &result.Suppressed[i]; f.Status == "" || f.Status == finding.Open {
			f.Status = finding.Suppressed
		}
	}
	all := slices.Concat(result.Findings, result.Suppressed)
	for i := range all {
		runOf(all[i].Source).addWhole(all[i : i+1])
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
