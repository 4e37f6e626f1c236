package pullrequest

import (
	"context"
	"errors"
	"slices"

	"github.com/gatepost/gatepost/internal/pullrequest/github"
	"github.com/gatepost/gatepost/pkg/ledger"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// maxCommitLookups bounds the commits of one push whose pull requests are looked up.
const maxCommitLookups = 100

// Conclude judges a pushed commit, or a merge queue's, by the decisions in the pull requests
// behind it, and posts the status there. queued is the pull request that the queue names, or 0.
func Conclude(ctx context.Context, client *github.Client, result *verdict.Result, queued int, o Options) Outcome {
	h := &inheritance{client: client, key: o.Key, result: prepare(result, o.Expect)}
	var warnings []string
	if err := h.inherit(ctx, queued); err != nil {
		// Decisions only ever let a change through, so the verdict without them is the safe one.
		warnings = append(warnings, "Dismissals and waivers may be missing: "+err.Error())
	}
	st := &state{}
	st.adopt(h.result)
	st.record(h.result, o, position{}, nil)
	for _, row := range h.decided {
		st.Entries = append(st.Entries, entry{Row: row})
	}
	w := newWriter(client, 0, o.DryRun)
	w.out.Warnings = warnings
	w.out.show(page{state: st, key: o.Key}, h.result)

	// A push covers only its own commits, so it must not speak for a whole pull request.
	if queued == 0 {
		pulls, err := client.PullsWith(ctx, result.Head)
		if err != nil {
			// Not wrapped: a refusal here says nothing about the right to post statuses.
			w.out.StatusErr = errors.New("no commit status was posted, since the commit may be the head of a pull request: " + err.Error())
		}
		w.out.Unchecked = slices.ContainsFunc(pulls, func(p github.Pull) bool { return p.Open && p.Head == result.Head })
	}
	status := statusOf(w.out.Result, nil, o.Key, "")
	if w.out.StatusErr == nil && !w.out.Unchecked && w.lacks(ctx, result.Head, status) {
		w.setStatus(ctx, result.Head, status)
	}
	return w.outcome()
}

// inheritance gathers the decisions of pull requests, one after the other.
type inheritance struct {
	client *github.Client
	key    string
	// result loses each finding that a decision covers to decided.
	result  *verdict.Result
	decided []ledger.Row
	seen    []int
}

// satisfied reports whether nothing is left for a decision to cover.
func (h *inheritance) satisfied() bool {
	return len(h.result.Findings) == 0 && verdict.Compute(h.result).ExitCode() == 0
}

func (h *inheritance) inherit(ctx context.Context, queued int) error {
	if queued != 0 && !h.satisfied() {
		if err := h.from(ctx, queued); err != nil {
			return err
		}
	}
	if h.satisfied() || !IsCommit(h.result.Base) {
		return nil
	}
	pushed, compareErr := h.client.Compare(ctx, h.result.Base, h.result.Head)
	if compareErr != nil {
		pushed.Commits = []string{h.result.Head}
	}
	for _, commit := range slices.Backward(pushed.Commits[max(0, len(pushed.Commits)-maxCommitLookups):]) {
		pulls, err := h.client.PullsWith(ctx, commit)
		for _, p := range pulls {
			// Another open pull request may merely be built on these commits.
			if err == nil && (p.Merged || p.Open && slices.Contains(pushed.Commits, p.Head)) {
				err = h.from(ctx, p.Number)
			}
		}
		if err != nil || h.satisfied() {
			return err
		}
	}
	return compareErr
}

func (h *inheritance) from(ctx context.Context, number int) error {
	if slices.Contains(h.seen, number) {
		return nil
	}
	h.seen = append(h.seen, number)
	st, snap, err := recall(ctx, h.client, number, h.key)
	if err != nil {
		return err
	}
	rows := st.ledger().Advance(h.result, nil).Rows
	h.result.Findings = nil
	for _, row := range rows {
		if row.Found && row.Decision != nil {
			h.decided = append(h.decided, row)
		} else if row.Found {
			h.result.Findings = append(h.result.Findings, row.Finding)
		}
	}
	// A waived failure carries over only from the head that is being merged.
	for i := range h.result.Checks {
		c := &h.result.Checks[i]
		c.Waived = c.Waived || slices.ContainsFunc(st.Sources, func(s source) bool {
			return s.Waived && s.Head == snap.Pull.Head && s.Name == c.Name && s.Status == c.Status
		})
	}
	return nil
}
