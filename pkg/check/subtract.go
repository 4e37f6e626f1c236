package check

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gatepost/gatepost/internal/proc/interrupt"
	"github.com/gatepost/gatepost/pkg/change"
	"github.com/gatepost/gatepost/pkg/finding"
)

// New returns those of the head's findings that the base did not have, by the rules of [Run]. It
// is for a check whose own outcome depends on that, and leaves both lists as they are.
func New(ctx context.Context, c *change.Change, head, base []finding.Finding) ([]finding.Finding, error) {
	r := run{Outcome: Outcome{Head: slices.Clone(head), Base: slices.Clone(base)}}
	err := r.keepNew(ctx, c, Check{}, false)
	return r.Head, err
}

// keepNew completes a check's findings and moves those that do not count to Suppressed.
func (r *run) keepNew(ctx context.Context, c *change.Change, source Check, omitHashes bool) error {
	if len(r.Head) == 0 {
		r.Base = nil
	}
	withHashes := !omitHashes || len(r.Base) > 0
	headLines, headErr := describe(ctx, c.Head, source, withHashes, r.Head, r.Suppressed)
	baseLines, baseErr := describe(ctx, c.Base, source, withHashes, r.Base)
	if !source.GovernedByBase {
		applyAllows(r.Head, headLines)
		applyAllows(r.Base, baseLines)
	}

	p := &pairing{base: r.Base, head: r.Head, baseLines: baseLines, headLines: headLines, renames: c.Renames()}
	r.Head = nil
	r.Base = nil
	matches, err := p.run(ctx, c)
	if err != nil {
		// Nothing can be called new, and the error keeps the check from passing.
		return cmp.Or(headErr, baseErr, err)
	}
	// Sizing both lists ahead spares a large report its costliest copies.
	old := 0
	for _, match := range matches {
		if match >= 0 {
			old++
		}
	}
	r.Head = make([]finding.Finding, 0, len(p.head)-old)
	r.Suppressed = slices.Grow(r.Suppressed, old)
	for i, match := range matches {
		f := p.head[i]
		switch {
		// Adding or removing an allow is news, even on an old line.
		case match >= 0 && (p.base[match].Status == f.Status || p.wrappedAwayFromAllow(&p.base[match], &p.head[i])):
			r.suppress(f, finding.Preexisting, "there before this change")
		case f.Status != finding.Open && f.Status != finding.Waived:
			r.suppress(f, f.Status, f.Reason)
		default:
			r.Head = append(r.Head, f)
		}
	}
	return errors.Join(headErr, baseErr)
}

// run reads what became of the changed files that only the base has findings in, and matches.
func (p *pairing) run(ctx context.Context, c *change.Change) ([]int, error) {
	if len(p.base) == 0 {
		return slices.Repeat([]int{-1}, len(p.head)), nil
	}
	var cleaned []string
	for _, f := range c.Files {
		if p.baseLines[f.Old.Path] != nil && p.headLines[f.New.Path] == nil && f.New.Path != "" {
			cleaned = append(cleaned, f.New.Path)
		}
	}
	lines, err := c.Head.ReadLines(ctx, cleaned)
	if err != nil {
		return nil, err
	}
	maps.Copy(lines, p.headLines)
	p.headLines = lines
	return interrupt.Run(ctx, func() ([]int, error) { return p.match(), nil })
}

// describe fills in the fields that a check leaves to the runner, and returns the lines of the
// files that it read for that.
func describe(ctx context.Context, s *change.Snapshot, source Check, withHashes bool, lists ...[]finding.Finding) (map[string][]string, error) {
	var files []string
	byFile := map[string][]*finding.Finding{}
	for _, findings := range lists {
		for i := range findings {
			f := &findings[i]
			byFile[f.File] = append(byFile[f.File], f)
			isRepeat := len(files) > 0 && files[len(files)-1] == f.File
			if f.Line > 0 && !isRepeat {
				files = append(files, f.File)
			}
		}
	}
	lines, err := readLines(ctx, s, files)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for file, findings := range byFile {
		for _, f := range findings {
			complete(f, source, lines[file])
		}
		if withHashes {
			workers.Go(func() error { return hashAll(ctx, findings, lines[file]) })
		}
	}
	interrupted := workers.Wait()
	return lines, cmp.Or(err, interrupted)
}

// hashAll hashes those of one file's findings that are not hashed yet.
func hashAll(ctx context.Context, findings []*finding.Finding, lines []string) error {
	var hasher *finding.Hasher
	for _, f := range findings {
		if f.Hashes.Subject != "" {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if hasher == nil {
			hasher = finding.NewHasher(lines)
		}
		hasher.Hash(f)
	}
	return nil
}

func complete(f *finding.Finding, source Check, lines []string) {
	f.Source = source.Name
	f.Format = cmp.Or(f.Format, source.Format)
	f.Status = cmp.Or(f.Status, finding.Open)
	f.Subject = cmp.Or(f.Subject, f.Title)
	f.Kind = cmp.Or(f.Kind, finding.Defect)
	f.Severity = cmp.Or(f.Severity, finding.Major)
	if f.Line > 0 && f.Line <= len(lines) {
		f.Excerpt = lines[f.Line-1]
	}
}
