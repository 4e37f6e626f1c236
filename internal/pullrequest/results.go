package pullrequest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// ResultFiles is the check that fails when a saved result cannot be used.
const ResultFiles = "result files"

const (
	maxResultSize = 128 << 20
	maxChecks     = 1000
)

// ReadResults reads the files that some names or globs match. It returns those that it could
// read along with an error for the rest.
func ReadResults(patterns []string) ([]*verdict.Result, error) {
	var results []*verdict.Result
	var errs []error
	for _, pattern := range patterns {
		paths := []string{pattern}
		_, err := os.Stat(pattern)
		if err != nil {
			paths, err = doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly())
			if err != nil || len(paths) == 0 {
				errs = append(errs, fmt.Errorf("%s: no such file", pattern))
			}
		}
		for _, path := range paths {
			r, err := readResult(path)
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", path, err))
			} else {
				results = append(results, r)
			}
		}
	}
	return results, errors.Join(errs...)
}

func readResult(path string) (*verdict.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxResultSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxResultSize {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxResultSize>>20)
	}
	r, err := verdict.Parse(data)
	if err == nil && len(r.Checks) > maxChecks {
		return nil, fmt.Errorf("more checks than the limit of %d", maxChecks)
	}
	return r, err
}

// Merge joins the results for one head. What several of them found counts once, and where they
// disagree the stricter one wins. A result for another commit makes the whole INCOMPLETE.
func Merge(head string, results []*verdict.Result) *verdict.Result {
	merged := &verdict.Result{Head: head, Renames: map[string]string{}}
	for _, r := range results {
		if r.Head != head {
			mergeCheck(merged, verdict.Check{Name: ResultFiles, Status: verdict.Failed, Reason: fmt.Sprintf(
				"a result is for commit %.7q, not %.7q: check the pull request's head, not its merge commit", r.Head, head)})
			continue
		}
		merged.Base = r.Base
		merged.FailOn = stricter(merged.FailOn, r.FailOn)
		merged.CommentOn = stricter(merged.CommentOn, r.CommentOn)
		merged.Approvals = merged.Approvals.Strictest(r.Approvals)
		for _, c := range r.Checks {
			mergeCheck(merged, c)
		}
		merged.Findings = union(merged.Findings, r.Findings)
		merged.Suppressed = union(merged.Suppressed, r.Suppressed)
		if r.Files != nil {
			merged.Files = r.Files
		}
		maps.Copy(merged.Renames, r.Renames)
		merged.Dispositions = append(merged.Dispositions, r.Dispositions...)
		merged.Notes = append(merged.Notes, r.Notes...)
	}
	merged.WithholdSecrets(nil)
	merged.Finish()
	return merged
}

func stricter(a, b finding.Severity) finding.Severity {
	if a == "" || a == finding.None || b.Rank() > 0 && b.Rank() < a.Rank() {
		return b
	}
	return a
}

func mergeCheck(merged *verdict.Result, c verdict.Check) {
	i := slices.IndexFunc(merged.Checks, func(other verdict.Check) bool { return other.Name == c.Name })
	if i < 0 {
		merged.Checks = append(merged.Checks, c)
		return
	}
	kept := &merged.Checks[i]
	if kept.Status == verdict.Skipped || kept.Status == verdict.OK && c.Status == verdict.Failed {
		kept.Status = c.Status
		kept.Reason = c.Reason
	}
	kept.Reports = slices.Concat(kept.Reports, c.Reports)
	kept.Partial = kept.Partial || c.Partial
	kept.Floor = verdict.Compute(&verdict.Result{Checks: []verdict.Check{{Floor: kept.Floor}, {Floor: c.Floor}}})
	if !slices.Equal(kept.Rules, c.Rules) {
		kept.Rules = nil
	}
}

// union adds the findings that are not there yet. Fingerprints cannot tell: each result numbers
// its own equal findings.
func union(have, more []finding.Finding) []finding.Finding {
	type key struct {
		source, rule, file, title, subject string
		line, column                       int
	}
	keyOf := func(f *finding.Finding) key {
		return key{f.Source, f.Rule, f.File, f.Title, f.Hashes.Subject, f.Line, f.Column}
	}
	unclaimed := map[key][]int{}
	for i := range have {
		unclaimed[keyOf(&have[i])] = append(unclaimed[keyOf(&have[i])], i)
	}
	for _, f := range more {
		twins := unclaimed[keyOf(&f)]
		if len(twins) == 0 {
			have = append(have, f)
			continue
		}
		unclaimed[keyOf(&f)] = twins[1:]
		twin := &have[twins[0]]
		moreSevere := f.Kind == twin.Kind && f.Severity.Rank() > twin.Severity.Rank()
		onlyDefect := f.Kind == finding.Defect && twin.Kind != finding.Defect
		if moreSevere || onlyDefect {
			twin.Kind = f.Kind
			twin.Severity = f.Severity
		}
		twin.Unwaivable = twin.Unwaivable || f.Unwaivable
	}
	return have
}
