package audit

import (
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// screen is text for a terminal.
type screen struct{ strings.Builder }

// linef adds one line, in which nothing that a reviewer wrote can act on the terminal.
func (s *screen) linef(format string, args ...any) {
	s.WriteString(text.Printable(fmt.Sprintf(format, args...)))
	s.WriteByte('\n')
}

func (o *Opened) String() string {
	var s screen
	s.linef("Opened audit %s of %.12s.", o.AuditID, o.Head)
	s.linef("worktree: %s", o.Worktree)
	s.linef("axes: %s", strings.Trim(fmt.Sprint(o.Axes), "[]"))
	s.linef("live: %s, not raised again", text.Count(len(o.Live), "finding"))
	for _, f := range o.Live {
		s.linef("  %s %-8s %s: %s", f.Fingerprint, f.Status, f.File, f.Summary)
	}
	return s.String()
}

func (s *screen) recorded(axis string, appended, suppressed []string) {
	s.linef("%s: %d appended, %d suppressed", axis, len(appended), len(suppressed))
	for _, fingerprint := range appended {
		s.linef("  appended   %s", fingerprint)
	}
	for _, fingerprint := range suppressed {
		s.linef("  suppressed %s", fingerprint)
	}
}

func (r *Recorded) String() string {
	var s screen
	s.recorded(string(r.Axis), r.Appended, r.Suppressed)
	return s.String()
}

func (r *Ran) String() string {
	var s screen
	for _, run := range r.Axes {
		switch run.Status {
		case axisRecorded:
			s.recorded(string(run.Axis), run.Appended, run.Suppressed)
		case axisEarlier:
			s.linef("%s: recorded by an earlier run", run.Axis)
		default:
			s.linef("%s: not recorded: %s", run.Axis, text.Clip(run.Reason, 300))
		}
	}
	return s.String()
}

func (c *Consolidated) String() string {
	var s screen
	for i, cluster := range c.Clusters {
		s.linef("%d. %s (%s, %d of 4 axes, confidence %g)", i+1, cluster.File, cluster.Severity, len(cluster.Axes), cluster.Confidence)
		for _, f := range cluster.Findings {
			s.linef("   %s %s [%s] %s", f.Fingerprint, f.Severity, f.Axis, f.Summary)
		}
		for _, m := range cluster.Merges {
			s.linef("   one fault? --fingerprint %s --decision merge --same-as %s", m.Fingerprint, m.SameAs)
		}
	}
	s.linef("%s", tally(c.Counts))
	return s.String()
}

func tally(counts map[Status]int) string {
	var parts []string
	for _, status := range statuses() {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return strings.Join(parts, ", ")
}

func (o *Overview) String() string {
	var s screen
	if o.Open == nil {
		s.linef("No audit is open.")
	} else {
		s.linef("Audit %s of %.12s is open.", o.Open.AuditID, o.Open.Head)
		s.linef("worktree: %s", o.Open.Worktree)
		s.linef("axes that `audit run` would still ask about: %v", o.Open.Pending)
	}
	s.linef("%s", tally(o.Counts))
	return s.String()
}

func (l *Listing) String() string {
	var s screen
	for _, f := range l.Findings {
		s.linef("%s %-8s %s [%s] %s: %s", f.Fingerprint, f.Status, f.Severity, f.Axis, f.File, f.Summary)
	}
	s.linef("%s", text.Count(len(l.Findings), "finding"))
	return s.String()
}

func (d *Decided) String() string {
	var s screen
	if d.SameAs != "" {
		s.linef("%s is merged into %s.", d.Fingerprint, d.SameAs)
	} else {
		s.linef("%s is %s.", d.Fingerprint, d.Status)
	}
	return s.String()
}

func (e *Epic) String() string { return e.Milestone + "\n---\n\n" + e.Spec }

func (c *Closed) String() string {
	var s screen
	switch {
	case !c.Verified:
		s.linef("Closed audit %s, unverified: its worktree was gone or unreadable.", c.AuditID)
	case c.Unchanged:
		s.linef("Closed audit %s. Its worktree was unchanged.", c.AuditID)
	default:
		s.linef("Closed audit %s, although its worktree had changed:", c.AuditID)
	}
	for _, drift := range c.Drift {
		s.linef("  %s", drift)
	}
	if c.Left != "" {
		s.linef("%s is still there: %s", c.Worktree, c.Left)
	}
	return s.String()
}

func (r *Resolved) String() string {
	var s screen
	s.linef("%s: %s marked fixed, %d fixed already", r.Epic, text.Count(len(r.Fixed), "finding"), len(r.Already))
	return s.String()
}
