package action

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/pullrequest"
	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// annotationsPerLevel is how many of one level the runner keeps from a step. Two are left for
// our own messages.
const annotationsPerLevel = 10 - 2

// report writes the log, the step summary, the result file and the outputs.
func (s *step) report(out pullrequest.Outcome) error {
	var log bytes.Buffer
	err := report.Text(&log, out.Result, false)
	s.Info(log.String())
	path, saveErr := s.save(out.Result)
	errs := []error{err, saveErr}
	if s.in.publish != publishLater {
		errs = append(errs, s.AddStepSummary(out.Summary))
	}
	for _, output := range s.outputs(out, path) {
		errs = append(errs, s.SetOutput(output.name, output.value))
	}
	return errors.Join(errs...)
}

// outputs are those of action.yml.
func (s *step) outputs(out pullrequest.Outcome, resultPath string) []property {
	count := func(findings []finding.Finding, counts func(*finding.Finding) bool) string {
		n := 0
		for i := range findings {
			if counts(&findings[i]) {
				n++
			}
		}
		return strconv.Itoa(n)
	}
	r := out.Result
	return []property{
		{"verdict", string(r.Verdict)},
		{"result", resultPath},
		{"open", strconv.Itoa(out.Counts.Open)},
		{"blocking", count(r.Findings, func(f *finding.Finding) bool { return f.Blocks(r.FailOn) })},
		{"new", strconv.Itoa(out.Counts.New)},
		{"fixed", strconv.Itoa(out.Counts.Fixed)},
		{"dismissed", count(r.Suppressed, func(f *finding.Finding) bool { return f.Status == finding.Dismissed })},
		{"sensitive", strings.Join(s.sensitive, "\n")},
	}
}

// save gives each run a folder of its own, so that two steps of one job keep both results.
func (s *step) save(result *verdict.Result) (string, error) {
	var data bytes.Buffer
	if err := report.JSON(&data, result); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(s.getenv("RUNNER_TEMP"), "gatepost-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "gatepost-result.json")
	return path, store.WriteFile(path, data.Bytes(), 0o644)
}

// annotateFindings shows the most severe open findings beside the diff, which needs no permission.
func (s *step) annotateFindings(r *verdict.Result) {
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	used := map[level]int{}
	annotate := func(l level, message string, properties ...property) {
		used[l]++
		if used[l] <= annotationsPerLevel {
			s.Annotate(l, message, properties...)
		}
	}
	for _, c := range r.Checks {
		if c.Status == verdict.Failed && !c.Waived {
			annotate(levelError, c.Reason, property{"title", c.Name + " could not check"})
		}
	}
	for i := range findings {
		f := &findings[i]
		annotate(annotationLevel(f, r.FailOn), strings.TrimSpace(f.Title+"\n"+f.Body), annotationPlace(f)...)
	}
}

func annotationLevel(f *finding.Finding, failOn finding.Severity) level {
	switch {
	case f.Blocks(failOn):
		return levelError
	case f.Kind == finding.Defect && f.Status == finding.Open:
		return levelWarning
	default:
		return levelNotice
	}
}

func annotationPlace(f *finding.Finding) []property {
	var properties []property
	add := func(when bool, name, value string) {
		if when {
			properties = append(properties, property{name, value})
		}
	}
	add(f.File != "", "file", f.File)
	add(f.Line > 0, "line", strconv.Itoa(f.Line))
	add(f.EndLine > f.Line, "endLine", strconv.Itoa(f.EndLine))
	add(f.Column > 0 && f.EndLine <= f.Line, "col", strconv.Itoa(f.Column))
	add(true, "title", strings.Trim(f.Source+"/"+f.Rule, "/"))
	return properties
}

// explain says what was published and what was not.
func (s *step) explain(out pullrequest.Outcome) {
	for _, write := range out.Writes {
		s.Info("done: " + write)
	}
	for _, warning := range out.Warnings {
		s.Annotate(levelWarning, warning)
	}
	if out.Err != nil {
		s.Annotate(levelWarning, "Gatepost could not publish everything: "+out.Err.Error())
	}
	if out.ReadOnly {
		s.Annotate(levelNotice, "The token may not comment, as for a fork or without the permission pull-requests: write. "+
			"Every finding is in the job's summary.")
	}
	switch {
	case out.Stale:
		s.Info("The pull request has a newer head, so publishing was left to its run.")
	case out.StatusErr == nil:
	case s.in.statusGate:
		s.Annotate(levelError, "gate: status needs the commit status, and the permission statuses: write: "+out.StatusErr.Error())
	case errors.Is(out.StatusErr, github.ErrForbidden):
		s.Info("No commit status was posted: that needs the permission statuses: write.")
	case out.Err == nil:
		s.Annotate(levelWarning, "Gatepost could not publish everything: "+out.StatusErr.Error())
	}
}

// exitCode is the verdict's, unless the commit status carries the verdict.
func (s *step) exitCode(out pullrequest.Outcome) int {
	code := out.Result.Verdict.ExitCode()
	switch {
	case !s.in.statusGate || out.Stale:
		return code
	case out.StatusErr != nil:
		return cmp.Or(code, verdict.Incomplete.ExitCode())
	default:
		return 0
	}
}
