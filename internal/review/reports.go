package review

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/internal/store"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/report"
	"github.com/gatepost/gatepost/pkg/report/html"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// writeReports puts the result and its reports into the round's folder.
func (m *merge) writeReports(ctx context.Context, result *verdict.Result, l ledger.Ledger, answers *answer.Review) error {
	if m.plan.Tree == nil {
		return nil // the round's folder is gone
	}
	coverage, err := m.plan.coverage(answers)
	if err != nil {
		return err
	}
	lines, err := m.Pass.Change.Head.ReadLines(ctx, filesOf(slices.Concat(result.Findings, result.Suppressed)))
	if err != nil {
		return err
	}
	page := html.Page{
		Result: withResolved(result, l), Title: m.state.Target, Rounds: m.state.history(), Coverage: coverage, Lines: lines,
	}
	var group errgroup.Group
	write := func(name string, render func(io.Writer) error) {
		group.Go(func() error {
			var b bytes.Buffer
			if err := render(&b); err != nil {
				return err
			}
			return store.WriteUnsynced(m.plan.Path(name), b.Bytes())
		})
	}
	write("result.json", func(w io.Writer) error { return report.JSON(w, result) })
	write("review.md", func(w io.Writer) error { return report.Markdown(w, page.Result) })
	write("review.html", func(w io.Writer) error { return html.Write(w, page) })
	return group.Wait()
}

func filesOf(findings []finding.Finding) []string {
	return mapSlice(findings, func(f finding.Finding) string { return f.File })
}

// withResolved returns a copy of the result that lists the resolved findings among its suppressed ones.
func withResolved(result *verdict.Result, l ledger.Ledger) *verdict.Result {
	shown := *result
	shown.Suppressed = slices.Clone(result.Suppressed)
	evidence := map[string]string{}
	for _, d := range result.Dispositions {
		evidence[d.Fingerprint] = d.Evidence
	}
	for _, row := range l.Rows {
		if row.Status == finding.Resolved {
			row.Reason = evidence[row.Fingerprint]
			shown.Suppressed = append(shown.Suppressed, row.Finding)
		}
	}
	finding.Sort(shown.Suppressed)
	return &shown
}

func (s *State) history() []html.Round {
	rounds := make([]html.Round, len(s.Rounds))
	for i, r := range s.Rounds {
		rounds[i] = html.Round{Number: r.N, Base: r.Base, Head: r.Head, Verdict: string(r.Verdict)}
		rounds[i].At, _ = time.Parse(time.RFC3339, r.ReviewedAt)
		if r.Rework != "" {
			rounds[i].Note = "REWORK: " + r.Rework
		}
	}
	return rounds
}

// coverage says what became of each file and each rule.
func (p *Plan) coverage(answers *answer.Review) ([]html.Coverage, error) {
	rows := p.hunkCoverage(answers.Coverage.Hunks)
	for _, r := range answers.Coverage.Rules {
		rows = append(rows, html.Coverage{Subject: "rule " + r.RuleID, Status: r.Status, Note: r.Note})
	}
	if p.Files[Ignored]+p.Files[Skipped] == 0 {
		return rows, nil
	}
	var manifest storedManifest
	err := readJSON(p.Path(manifestFile), &manifest)
	for _, f := range manifest.Files {
		if f.Treatment != Selected {
			rows = append(rows, html.Coverage{Subject: f.Path, Status: string(f.Treatment), Note: f.Reason})
		}
	}
	return rows, err
}

// hunkCoverage has a row for each file with hunks. Its status is the worst of its hunks' ("owed",
// then "reported", then "clear"), and its note lists what was checked in each.
func (p *Plan) hunkCoverage(covered []answer.HunkCoverage) []html.Coverage {
	byHunk := make(map[string]answer.HunkCoverage, len(covered))
	for _, h := range covered {
		byHunk[hunkKey(h.File, h.Hunk)] = h
	}
	var rows []html.Coverage
	for _, job := range p.Jobs {
		for _, h := range job.Hunks {
			c := byHunk[h.key()]
			if len(rows) == 0 || rows[len(rows)-1].Subject != h.File {
				rows = append(rows, html.Coverage{Subject: h.File, Status: "clear"})
			}
			row := &rows[len(rows)-1]
			if c.Outcome != "clear" && row.Status != "owed" {
				row.Status = cmp.Or(c.Outcome, "owed")
			}
			if row.Note != "" {
				row.Note += "; "
			}
			row.Note += strings.TrimSpace(h.Name + " " + strings.Join(c.Checks, ", "))
		}
	}
	return rows
}
