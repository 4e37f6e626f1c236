package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/finding"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// statusOf is the commit status for a verdict. It is not green while a source is awaited.
func statusOf(r *verdict.Result, awaited []string, key, url string) github.Status {
	status := github.Status{Context: "gatepost", State: "success", URL: url, Description: string(r.Verdict) + ": " + headline(r)}
	if key != "" {
		status.Context += "/" + key
	}
	switch {
	case r.Verdict == verdict.Fail:
		status.State = "failure"
	case r.Verdict.ExitCode() != 0:
		status.State = "error"
	case len(awaited) > 0:
		status.State = "pending"
		status.Description = "Waiting for " + text.List(awaited, 3)
	}
	// GitHub refuses more than 140 characters, and any of four bytes.
	status.Description = text.Clip(strings.Map(func(r rune) rune {
		if utf8.RuneLen(r) == utf8.UTFMax {
			return '?'
		}
		return r
	}, text.Printable(status.Description)), 140)
	return status
}

// headline is the reason for a verdict, in plain text.
func headline(r *verdict.Result) string {
	var blocking, defects, waived int
	for i := range r.Findings {
		f := &r.Findings[i]
		switch {
		case f.Blocks(r.FailOn):
			blocking++
		case f.Status == finding.Waived:
			waived++
		case f.Kind == finding.Defect:
			defects++
		}
	}
	var failed, objecting []string
	for _, c := range r.Checks {
		if c.Status == verdict.Failed {
			failed = append(failed, c.Name)
		} else if c.Floor == verdict.Fail {
			objecting = append(objecting, c.Name)
		}
	}
	var parts []string
	add := func(when bool, part string) {
		if when {
			parts = append(parts, part)
		}
	}
	add(blocking > 0, text.Count(blocking, "blocking finding"))
	add(waived > 0, text.Count(waived, "waived finding"))
	add(defects > 0, text.Count(defects, "non-blocking defect"))
	add(len(objecting) > 0, "failed by "+text.List(objecting, 3))
	add(len(failed) > 0, "could not check "+text.List(failed, 3))
	add(len(parts) == 0 && r.Verdict == verdict.Pass, "no open defects")
	add(len(parts) == 0, "nothing blocks")
	return strings.Join(parts, ", ")
}

// headLacks is lacks for the head of a pull request, whose statuses the snapshot may hold.
func (w *writer) headLacks(ctx context.Context, snap *snapshot, status github.Status) bool {
	// If GraphQL does not show what was just posted, it may show no statuses at all.
	doubtful := w.posted == status && !slices.Contains(snap.Statuses, status)
	if !snap.HasStatuses || doubtful {
		return w.lacks(ctx, snap.Pull.Head, status)
	}
	return !w.statusRefused() && w.lacksAmong(snap.Statuses, status)
}

// lacks reports whether a commit needs this status and it is worth trying to post it.
func (w *writer) lacks(ctx context.Context, commit string, status github.Status) bool {
	if w.statusRefused() {
		return false
	}
	// Posting is harmless, so statuses that cannot be read are taken to be missing, once.
	statuses, err := w.client.Statuses(ctx, commit)
	if err != nil && w.statusInPlace {
		statuses = []github.Status{w.posted}
	}
	return w.lacksAmong(statuses, status)
}

func (w *writer) statusRefused() bool {
	return errors.Is(w.out.StatusErr, github.ErrForbidden) || errors.Is(w.out.StatusErr, github.ErrRateLimited)
}

func (w *writer) lacksAmong(statuses []github.Status, status github.Status) bool {
	outOfTries := w.tries[statusWrites] >= maxTries
	readLags := outOfTries && w.posted == status
	w.statusInPlace = readLags || slices.Contains(statuses, status)
	if w.statusInPlace {
		w.posted = status
		w.out.StatusErr = nil
		return false
	}
	if outOfTries && w.out.StatusErr == nil {
		w.out.StatusErr = errors.New("post the commit status: it kept changing")
	}
	return !outOfTries
}

func (w *writer) setStatus(ctx context.Context, commit string, status github.Status) {
	w.tries[statusWrites]++
	what := fmt.Sprintf("set the status %s to %s", status.Context, status.State)
	err := w.do(what, func() error { return w.client.SetStatus(ctx, commit, status) })
	w.out.StatusErr = notFoundAsForbidden(err)
	w.statusInPlace = err == nil
	if w.statusInPlace {
		w.posted = status
	}
}
