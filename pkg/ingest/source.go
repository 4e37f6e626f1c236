package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/diagnostic"
	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// source is all that one tool or reviewer said, in any number of reports.
type source struct {
	name           string
	runs, baseline []*diagnostic.Run
	// files labels the arguments behind it.
	files []string
	// partial is true if a report that could not be read might have been this source's too.
	partial bool
	notes   []string
	reports *Reports
}

// roomForFiles holds the files that a report speaks of. They are read to place its findings, again to
// see which lines changed, and again by the runner.
const roomForFiles = 32 << 20

func (s *source) run(ctx context.Context, pass *check.Pass) (check.Outcome, error) {
	git.From(pass.Change.Git).KeepObjects(roomForFiles)
	outcome, failure := s.summarise(pass)
	head, err := s.reports.described(ctx, pass.Change)
	if err != nil {
		return outcome, errors.Join(failure, err)
	}
	defer head.close()
	note := head.unstaged(ctx, pass.Change)
	if note != "" && s.runs[0].Saved == nil {
		outcome.Partial = true
		outcome.Notes = append(outcome.Notes, s.name+" "+note)
	}
	subtracting := s.baseline != nil && !slices.ContainsFunc(s.baseline, func(r *diagnostic.Run) bool { return r.Failure != nil })
	byDiff := !subtracting && !s.alreadyJudged(pass)
	found, err := head.gather(ctx, s.runs)
	if err != nil {
		return outcome, errors.Join(failure, err)
	}
	failure = errors.Join(failure, s.unlinted(ctx, pass, head), overlooked(ctx, s.runs, head))

	all := found.placed
	if subtracting {
		outcome.Base, err = s.baseFindings(ctx, pass, head, all)
	} else if byDiff {
		err = head.setAsideOutsideDiff(ctx, pass.Change, all)
	}
	for i := range all {
		f := &all[i]
		onlyOnDisk := head.isDisk && f.presence == elsewhere
		if f.Status == "" && f.Format == "" && onlyOnDisk {
			f.Status = finding.OutsideDiff
			f.Reason = "not staged"
		}
	}
	outcome.Notes = append(outcome.Notes, s.noteUnknownFiles(all, pass)...)
	outcome.Head, outcome.Suppressed = found.split()
	if s.runs[0].Reviewer != "" {
		outcome.Head = answer.MergeEqual(outcome.Head)
	}
	return outcome, errors.Join(failure, err)
}

// summarise gathers what the runs say apart from their findings.
func (s *source) summarise(pass *check.Pass) (outcome check.Outcome, err error) {
	outcome = check.Outcome{Partial: s.partial, Reports: s.files, Notes: slices.Clone(s.notes)}
	floors := verdict.Result{}
	for _, run := range s.runs {
		err = errors.Join(err, run.Failure)
		outcome.Partial = outcome.Partial || run.Partial
		outcome.Notes = append(outcome.Notes, run.Notes...)
		floors.Checks = append(floors.Checks, verdict.Check{Floor: run.Floor})
		for _, d := range run.Dispositions {
			d.Source = s.name
			outcome.Dispositions = append(outcome.Dispositions, d)
		}
		saved := run.Saved
		head := pass.Change.Head.Commit
		if saved != nil && saved.Head != "" && head != "" && saved.Head != head {
			err = errors.Join(err, fmt.Errorf("the result is for commit %.12s, not for the head, %.12s", saved.Head, head))
		}
	}
	for _, run := range s.baseline {
		err = errors.Join(err, run.Failure)
	}
	worst := verdict.Compute(&floors)
	if worst != verdict.Pass {
		outcome.Floor = worst
	}
	only := s.runs[0]
	if len(s.runs) == 1 && only.Saved != nil {
		outcome.Rules = only.Rules
		outcome.Skipped = only.Saved.Skipped
	}
	return outcome, err
}

// overlooked returns an error if a report has a line that matters and gave no finding.
func overlooked(ctx context.Context, runs []*diagnostic.Run, v *view) (err error) {
	for _, run := range runs {
		err = errors.Join(err, run.Overlooked(ctx, v.origin))
	}
	return err
}

// unlinted returns an error if the tool gave up on changed code. The error that stopped it may be
// old, and setting that aside must not pass what lies behind it.
func (s *source) unlinted(ctx context.Context, pass *check.Pass, head *view) error {
	stopped := map[string]bool{}
	for _, run := range s.runs {
		for _, file := range run.Unlinted(ctx, head.origin) {
			stopped[cmp.Or(head.renames[file], file)] = true
		}
	}
	if stopped["."] {
		return errors.New("the code does not compile, so no linter ran")
	}
	for _, f := range pass.Change.Files {
		if stopped[f.New.Path] && !pass.Config.Excludes(f.New.Path) {
			return fmt.Errorf("%s does not parse, so no rule ran on it", f.New.Path)
		}
	}
	return nil
}

// alreadyJudged reports whether every finding counts wherever it is: a reviewer speaks of the
// change, and one of our results has had its base subtracted.
func (s *source) alreadyJudged(pass *check.Pass) bool {
	return !slices.ContainsFunc(s.runs, func(r *diagnostic.Run) bool {
		return r.Reviewer == "" && (r.Saved == nil || r.Saved.Base == "" && pass.Change.Base.Commit != "")
	})
}

// baseFindings returns the baseline's findings on the lines of the base.
func (s *source) baseFindings(ctx context.Context, pass *check.Pass, head *view, present []placed) ([]finding.Finding, error) {
	base, err := s.reports.describedByBaseline(ctx, pass.Change, head)
	if err != nil {
		return nil, err
	}
	found, err := base.gather(ctx, s.baseline)
	all := found.placed
	// A tool's own fingerprint ties two findings together even if it words them differently.
	subjects := map[string]string{}
	for i := range present {
		f := &present[i]
		if f.Fingerprint != "" && f.Subject != "" {
			subjects[f.Fingerprint] = f.Subject
		}
	}
	for i := range all {
		f := &all[i]
		subject, ok := subjects[f.Fingerprint]
		if ok && f.Subject != "" {
			f.Subject = subject
		}
		if f.Status == finding.Preexisting || f.Status == finding.OutsideDiff {
			f.Status = ""
		}
	}
	findings, _ := found.split()
	return findings, err
}

// noteUnknownFiles explains findings whose path leads nowhere, most often because the tool ran
// in another folder or on another revision.
func (s *source) noteUnknownFiles(all []placed, pass *check.Pass) []string {
	i := slices.IndexFunc(all, func(f placed) bool {
		return f.presence == nowhere && f.Status == "" && f.Format == "" && !pass.Config.Excludes(f.File)
	})
	if i < 0 || s.baseline != nil {
		return nil
	}
	return []string{fmt.Sprintf("%s names files that the repository does not have, such as %s; their findings count", s.name, all[i].File)}
}
