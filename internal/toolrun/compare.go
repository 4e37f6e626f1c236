package toolrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/importgraph"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/internal/text/lazy"
	"github.com/gatepost/gatepost/pkg/check"
	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Check runs a plan on the head, and on the base as far as the head's findings call for it.
// The outcome is skipped, with the reason idle, if the plan is empty.
func Check(ctx context.Context, pass *check.Pass, plan Planner, idle string) (check.Outcome, error) {
	view, done := Open(ctx, pass)
	defer done()
	jobs, planErr := plan(ctx, view)
	jobs = view.carryOverSpared(ctx, jobs)
	if len(jobs) == 0 {
		return check.Outcome{Skipped: idle, Notes: view.notes}, planErr
	}
	head, err := view.execute(ctx, jobs, nil)
	if err != nil {
		return check.Outcome{}, err
	}
	c := comparison{view: view, head: head, upgrades: map[string]*upgrade{}}
	c.Notes = view.notes
	c.runBase(ctx, plan)
	if c.scans != nil {
		c.scans.Save(ctx)
	}
	c.Head = c.collect(head)
	c.Base = c.collect(c.base)
	c.collectSuppressed(head)
	err = errors.Join(planErr, c.incompleteness(ctx))
	return c.Outcome, err
}

// comparison builds an outcome from the tasks of both sides.
type comparison struct {
	check.Outcome
	view       *View
	head, base []*task
	// upgrades are the changed lock files that have been read, and scans the imports that were read for them.
	upgrades map[string]*upgrade
	scans    *importgraph.Store
}

func (c *comparison) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// collect merges the tasks' findings. Projects that share a file report its errors once.
func (c *comparison) collect(tasks []*task) []finding.Finding {
	type identity struct {
		file, rule, subject string
		line, column        int
	}
	var all []finding.Finding
	seen := map[identity]bool{}
	for _, t := range tasks {
		for _, f := range t.Findings {
			f.Subject = subjectOf(f)
			id := identity{f.File, f.Rule, f.Subject, f.Line, f.Column}
			if !seen[id] && !c.excluded(f) {
				seen[id] = true
				if t.Project != nil {
					f.Body = withLine(f.Body, "project: "+t.Project(f.File))
				}
				all = append(all, f)
			}
		}
	}
	return all
}

// collectSuppressed lists what the tools themselves suppressed in the files that the change touches.
func (c *comparison) collectSuppressed(tasks []*task) {
	for _, t := range tasks {
		for _, f := range t.Suppressed {
			if c.view.Touches(f.File) && !c.excluded(f) {
				c.Suppressed = append(c.Suppressed, f)
			}
		}
	}
}

func (c *comparison) excluded(f finding.Finding) bool {
	return f.File != "" && !c.view.pass.Covers(f.File)
}

// maxGaps is how many of a job's gaps are named.
const maxGaps = 3

// incompleteness returns why some of the head was not checked, unless a new finding is the reason.
func (c *comparison) incompleteness(ctx context.Context) error {
	fresh, err := c.freshCauses(ctx)
	errs := []error{err}
	for _, t := range c.head {
		if t.err != nil {
			errs = append(errs, c.about(t, t.err))
		} else if c.endedWorse(t) {
			errs = append(errs, c.about(t, errors.New(t.Exit.Failure)))
		}
		// What a tool did not reach, it cannot have found fixed.
		c.Partial = c.Partial || len(t.Gaps) > 0
		if err := oldGaps(t, fresh); err != nil {
			errs = append(errs, c.about(t, err))
		}
		for _, note := range t.Notes {
			c.note("%s", note)
		}
		skipped := slices.DeleteFunc(slices.Clone(t.Skipped), func(file string) bool {
			return !c.view.Touches(file) || c.view.Config.Excludes(file)
		})
		if len(skipped) > 0 {
			c.note("%s does not build %s %s", t.Name, text.List(skipped, maxNamed), t.SkippedWhy)
		}
	}
	return errors.Join(errs...)
}

// freshCauses counts the findings that will be reported as new, if a gap may need one for its cause.
// An old error in new words is none.
func (c *comparison) freshCauses(ctx context.Context) (map[Cause]int, error) {
	if !slices.ContainsFunc(c.head, func(t *task) bool { return len(t.Gaps) > 0 }) {
		return nil, nil
	}
	fresh, err := check.New(ctx, c.view.Change, c.Head, c.Base)
	return surplus(fresh, nil), err
}

// oldGaps names the gaps of a task that concern the change and have no new finding for a cause.
func oldGaps(t *task, fresh map[Cause]int) error {
	var reasons []string
	for _, gap := range t.Gaps {
		isNew := slices.ContainsFunc(gap.Causes, func(cause Cause) bool { return fresh[cause] > 0 })
		if !isNew && gap.concerns(t.Touched) && !slices.Contains(reasons, gap.Reason) {
			reasons = append(reasons, gap.Reason)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	if len(reasons) > maxGaps {
		reasons = append(reasons[:maxGaps], fmt.Sprintf("and %d more", len(reasons)-maxGaps))
	}
	return errors.New(strings.Join(reasons, "\n"))
}

// endedWorse reports whether a command exited with a higher code than at the base and has no new
// finding to show for it, as one does that gives up half way.
func (c *comparison) endedWorse(t *task) bool {
	at := slices.IndexFunc(c.base, func(b *task) bool { return b.Name == t.Name && b.err == nil })
	if at < 0 || t.Exit.Code <= c.base[at].Exit.Code {
		return false
	}
	fresh := surplus(t.Findings, c.base[at].Findings)
	return !slices.ContainsFunc(t.Findings, func(f finding.Finding) bool { return fresh[causeOf(f)] > 0 })
}

// surplus counts how much more often each cause occurs at the head than at the base.
func surplus(head, base []finding.Finding) map[Cause]int {
	counts := map[Cause]int{}
	for _, f := range head {
		counts[causeOf(f)]++
	}
	for _, f := range base {
		counts[causeOf(f)]--
	}
	return counts
}

// about names the task that an error comes from, unless the check goes by the same name.
func (c *comparison) about(t *task, err error) error {
	isToolsEntry := slices.ContainsFunc(c.view.Config.Tools, func(tool config.Tool) bool { return tool.Name == t.Name })
	if len(c.head) == 1 && isToolsEntry {
		return err
	}
	return fmt.Errorf("%s: %w", t.Name, err)
}

// positions matches the ways in which a diagnostic points at a line.
var positions = lazy.Regexp(`(\.\w+)(?::\d+)+|(\.\w+)\(\d+,\d+\)|\b(lines?) \d+`)

// subjectOf is a diagnostic without its positions.
func subjectOf(f finding.Finding) string {
	subject := f.Subject
	if subject == "" {
		subject = f.Title
	}
	if !strings.ContainsAny(subject, "0123456789") {
		return subject
	}
	return positions().ReplaceAllString(subject, "$1$2$3")
}
