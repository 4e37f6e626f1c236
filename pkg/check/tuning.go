package check

import (
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/pkg/config"
	"github.com/gatepost/gatepost/pkg/finding"
)

// tunedFor returns the pass as one check sees it.
func (p Pass) tunedFor(c Check) Pass {
	if c.Untuned || c.Format != "" {
		return p
	}
	if c.GovernedByBase {
		p.Config = p.Config.Governing(c.Name)
	}
	p.tuning = p.Config.TuningOf(c.Name)
	if c.Parent != "" {
		p.tuning = p.tuning.Inheriting(p.Config.TuningOf(c.Parent))
	}
	return p.excluding(p.tuning.Exclude)
}

// excluding returns a pass whose config excludes these globs too.
func (p Pass) excluding(globs []string) Pass {
	if len(globs) > 0 {
		cfg := *p.Config
		cfg.Exclude = slices.Concat(cfg.Exclude, globs)
		p.Config = &cfg
	}
	return p
}

// heldBack returns the outcome of a check that its tuning keeps from running.
func (p *Pass) heldBack(c Check) (Outcome, bool) {
	switch {
	case p.tuning.Off:
		return Outcome{Skipped: "it is off in the config"}, true
	case p.Stage != "" && p.tuning.Stage.After(p.Stage):
		waits := "waits for the push"
		if p.tuning.Stage == config.CI {
			waits = "waits for CI"
		}
		note := fmt.Sprintf("%s %s; `gatepost check %s` runs it now", c.Name, waits, c.Name)
		return Outcome{Skipped: "it " + waits, Partial: true, Notes: []string{note}}, true
	}
	return Outcome{}, false
}

// tune sets aside what was found outside the check's paths, and gives its defects their severity.
func (r *run) tune(tuning config.Tuning, c Check) {
	if len(tuning.Paths)+len(tuning.Exclude) > 0 {
		r.setAside(func(file string) bool { return !tuning.Covers(file) }, "the config keeps "+c.Name+" from this file")
	}
	if tuning.Severity == "" {
		return
	}
	for _, findings := range [][]finding.Finding{r.Head, r.Base, r.Suppressed} {
		for i := range findings {
			f := &findings[i]
			keepsOwn := f.Kind == finding.Advisory || c.KeepsSeverities && f.Severity != ""
			if !keepsOwn {
				f.Severity = tuning.Severity
			}
		}
	}
}
