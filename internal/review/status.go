package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// Status is how a target's latest round stands, for a person or an agent that does the jobs.
type Status struct {
	Target string `json:"target"`
	// Round is 0 before the first plan.
	Round    int    `json:"round"`
	Since    string `json:"since,omitempty"`
	Finished bool   `json:"finished"`
	// Void is why the round is void, if it is.
	Void     string            `json:"void,omitempty"`
	Manifest string            `json:"manifest,omitempty"`
	Schema   string            `json:"schema,omitempty"`
	Files    map[Treatment]int `json:"files,omitempty"`
	Pending  int               `json:"owed"`
	Jobs     []JobStatus       `json:"jobs"`
}

// JobStatus is how one job stands. Its paths are absolute.
type JobStatus struct {
	Job
	Done   bool   `json:"done"`
	Reason string `json:"reason,omitempty"`
}

// Status reads a plan's answers. A finished round has no pending job.
func (p *Plan) Status(finished bool) Status {
	s := Status{Target: p.folder.Target, Round: p.Round, Since: p.Since, Finished: finished, Files: p.Files, Jobs: []JobStatus{}}
	if p.Tree != nil {
		s.Manifest = p.Path(manifestFile)
		s.Schema = p.Path(schemaFile)
	}
	for _, a := range p.answers() {
		job := JobStatus{Job: *a.Job, Done: finished || a.Review != nil}
		job.Prompt = p.Path(a.Prompt)
		job.Output = p.Path(a.Output)
		if !job.Done {
			job.Reason = a.Reason
			s.Pending++
		}
		s.Jobs = append(s.Jobs, job)
	}
	return s
}

// Status tells how the latest round stands. It takes no lock, so it can watch a run.
func (f Folder) Status(ctx context.Context) (Status, error) {
	state, err := f.State()
	if err != nil {
		return Status{}, err
	}
	p, err := f.latestPlan()
	if p == nil {
		return Status{Target: f.Target, Round: state.last().N, Finished: len(state.Rounds) > 0, Jobs: []JobStatus{}}, err
	}
	s := p.Status(state.Finished(p))
	if s.Finished {
		return s, nil
	}
	err = p.Verify(ctx)
	if errors.Is(err, errVoid) {
		s.markVoid(err)
		return s, nil
	}
	return s, err
}

// markVoid makes every job pending again, since no answer of a void round counts.
func (s *Status) markVoid(cause error) {
	s.Void = cause.Error()
	s.Pending = len(s.Jobs)
	for i := range s.Jobs {
		s.Jobs[i].Done = false
		s.Jobs[i].Reason = errVoid.Error()
	}
}

// NeedsWork reports whether a job is pending or the round is void.
func (s Status) NeedsWork() bool {
	return s.Pending > 0 || s.Void != ""
}

// String is the status for a terminal.
func (s Status) String() string {
	var lines []string
	add := func(format string, args ...any) {
		lines = append(lines, text.LogLine(fmt.Sprintf(format, args...))+"\n")
	}
	switch {
	case s.Round == 0:
		add("%s has not been reviewed: nothing is owed", s.Target)
	case s.Finished:
		add("round %d of %s is finished: nothing is owed", s.Round, s.Target)
	case s.Void != "":
		add("round %d of %s: %s", s.Round, s.Target, strings.ReplaceAll(s.Void, "\n", "; "))
		add("%s owed: run the review again", text.Count(s.Pending, "job"))
	default:
		since := ""
		if s.Since != "" {
			since = fmt.Sprintf(", since %.7s", s.Since)
		}
		add("round %d of %s%s: %d selected, %d ignored, %d skipped", s.Round, s.Target, since, s.Files[Selected], s.Files[Ignored], s.Files[Skipped])
		add("manifest: %s", s.Manifest)
		for _, job := range s.Jobs {
			if job.Done {
				add("%s: done", job.ID)
				continue
			}
			add("%s: owed (%s)", job.ID, strings.ReplaceAll(job.Reason, "\n", "; "))
			add("  prompt: %s", job.Prompt)
			add("  output: %s", job.Output)
		}
		add("%d of %s owed; with every answer in, run `gatepost review merge`", s.Pending, text.Count(len(s.Jobs), "job"))
	}
	return strings.Join(lines, "")
}
