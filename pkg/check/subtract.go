package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// keepNew completes a check's findings and moves those that do not count to Suppressed.
func (r *run) keepNew(ctx context.Context, c *change.Change, source Check) error {
	if len(r.Head) == 0 {
		r.Base = nil
	}
	headLines, headErr := describe(ctx, c.Head, source, r.Head, r.Suppressed)
	baseLines, baseErr := describe(ctx, c.Base, source, r.Base)
	if !source.GovernedByBase {
		applyAllows(r.Head, headLines)
		applyAllows(r.Base, baseLines)
	}

	head := r.Head
	matches := finding.Subtract(r.Base, head, carrier(r.Base, c.Renames(), baseLines, headLines))
	// Sizing both lists ahead spares a large report its costliest copies.
	old := 0
	for _, match := range matches {
		if match >= 0 {
			old++
		}
	}
	r.Head = make([]finding.Finding, 0, len(head)-old)
	r.Suppressed = slices.Grow(r.Suppressed, old)
	for i, match := range matches {
		f := head[i]
		switch {
		// Adding or removing an allow is news, even on an old line.
		case match >= 0 && r.Base[match].Status == f.Status:
			r.suppress(f, finding.Preexisting, "there before this change")
		case f.Status != finding.Open && f.Status != finding.Waived:
			r.suppress(f, f.Status, f.Reason)
		default:
			r.Head = append(r.Head, f)
		}
	}
	r.Base = nil
	return errors.Join(headErr, baseErr)
}

// describe fills in the fields that a check leaves to the runner, and returns the lines of the
// files that it read for that.
func describe(ctx context.Context, s *change.Snapshot, source Check, lists ...[]finding.Finding) (map[string][]string, error) {
	var files []string
	for _, findings := range lists {
		for i := range findings {
			if findings[i].Line > 0 {
				files = append(files, findings[i].File)
			}
		}
	}
	lines, err := s.ReadLines(ctx, files)
	var wg sync.WaitGroup
	for _, findings := range lists {
		for batch := range slices.Chunk(findings, describeBatch) {
			wg.Go(func() {
				for i := range batch {
					complete(&batch[i], source, lines[batch[i].File])
				}
			})
		}
	}
	wg.Wait()
	return lines, err
}

// describeBatch is how many findings are worth a goroutine of their own to hash.
const describeBatch = 1000

func complete(f *finding.Finding, source Check, lines []string) {
	f.Source = source.Name
	f.Format = cmp.Or(f.Format, source.Format)
	f.Status = cmp.Or(f.Status, finding.Open)
	f.Subject = cmp.Or(f.Subject, f.Title)
	f.Kind = cmp.Or(f.Kind, finding.Defect)
	f.Severity = cmp.Or(f.Severity, finding.Major)
	if f.Hashes.Subject == "" {
		f.Hash(lines)
	}
	if f.Line > 0 && f.Line <= len(lines) {
		f.Excerpt = lines[f.Line-1]
	}
}

// carrier follows base findings through renames and line diffs in which indentation does not count.
func carrier(base []finding.Finding, renames map[string]string, baseLines, headLines map[string][]string) finding.Carry {
	maps := map[string]change.LineMap{}
	return func(i int) finding.Place {
		f := &base[i]
		place := finding.Place{File: cmp.Or(renames[f.File], f.File)}
		if f.Line == 0 || headLines[place.File] == nil {
			return place
		}
		lineMap, ok := maps[f.File]
		if !ok {
			lineMap = change.MapLines(trimmed(baseLines[f.File]), trimmed(headLines[place.File]))
			maps[f.File] = lineMap
		}
		place.From, place.To = lineMap.Carry(f.Line)
		return place
	}
}

func trimmed(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.TrimSpace(line)
	}
	return out
}
