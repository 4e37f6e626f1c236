package audit

import (
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// screen is text for a terminal.
type screen struct{ strings.Builder }

// linef adds one line, in which nothing that a reviewer wrote can act on the terminal.
func (p *screen) linef(format string, args ...any) {
	p.WriteString(text.Printable(fmt.Sprintf(format, args...)))
	p.WriteByte('\n')
}

func (o *Opened) String() string {
	var p screen
	p.linef("Opened audit %s of %.12s.", o.AuditID, o.Head)
	p.linef("worktree: %s", o.Worktree)
	p.linef("axes: %s", strings.Trim(fmt.Sprint(o.Axes), "[]"))
	p.linef("live: %s, not raised again", text.Count(len(o.Live), "finding"))
	for _, f := range o.Live {
		p.linef("  %s %-8s %s: %s", f.Fingerprint, f.Status, f.File, f.Summary)
	}
	return p.String()
}

func (p *screen) recorded(axis string, appended, suppressed []string) {
	p.linef("%s: %d appended, %d suppressed", axis, len(appended), len(suppressed))
	for _, fingerprint := range appended {
		p.linef("  appended   %s", fingerprint)
	}
	for _, fingerprint := range suppressed {
		p.linef("  suppressed %s", fingerprint)
	}
}

func (r *Recorded) String() string {
	var p screen
	p.recorded(string(r.Axis), r.Appended, r.Suppressed)
	return p.String()
}

func (r *Ran) String() string {
	var p screen
	for _, run := range r.Axes {
		switch run.Status {
		case "recorded":
			p.recorded(string(run.Axis), run.Appended, run.Suppressed)
		case "earlier":
			p.linef("%s: recorded by an earlier run", run.Axis)
		default:
			p.linef("%s: not recorded: %s", run.Axis, text.Clip(run.Reason, 300))
		}
	}
	return p.String()
}

func (c *Consolidated) String() string {
	var p screen
	for i, cluster := range c.Clusters {
		p.linef("%d. %s (%s, %d of 4 axes, confidence %g)", i+1, cluster.File, cluster.Severity, len(cluster.Axes), cluster.Confidence)
		for _, f := range cluster.Findings {
			p.linef("   %s %s [%s] %s", f.Fingerprint, f.Severity, f.Axis, f.Summary)
		}
		for _, m := range cluster.Merges {
			p.linef("   one fault? --fingerprint %s --decision merge --same-as %s", m.Fingerprint, m.SameAs)
		}
	}
	p.linef("%s", c.tally())
	return p.String()
}

func (c *Consolidated) tally() string {
	var counts []string
	for _, status := range statuses() {
		counts = append(counts, fmt.Sprintf("%d %s", c.Counts[status], status))
	}
	return strings.Join(counts, ", ")
}

func (d *Decided) String() string {
	var p screen
	if d.SameAs != "" {
		p.linef("%s is merged into %s.", d.Fingerprint, d.SameAs)
	} else {
		p.linef("%s is %s.", d.Fingerprint, d.Status)
	}
	return p.String()
}

func (e *Epic) String() string { return e.Milestone + "\n---\n\n" + e.Spec }

func (c *Closed) String() string {
	var p screen
	switch {
	case !c.Verified:
		p.linef("Closed audit %s, unverified: its worktree was gone or unreadable.", c.AuditID)
	case c.Unchanged:
		p.linef("Closed audit %s. Its worktree was unchanged.", c.AuditID)
	default:
		p.linef("Closed audit %s, although its worktree had changed:", c.AuditID)
	}
	for _, drift := range c.Drift {
		p.linef("  %s", drift)
	}
	if c.Left != "" {
		p.linef("%s is still there: %s", c.Worktree, c.Left)
	}
	return p.String()
}

func (r *Resolved) String() string {
	var p screen
	p.linef("%s: %s marked fixed, %d fixed already", r.Epic, text.Count(len(r.Fixed), "finding"), len(r.Already))
	return p.String()
}
