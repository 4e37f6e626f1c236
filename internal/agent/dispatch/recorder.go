package dispatch

import (
	"cmp"
	"context"
	"strings"

	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/verdict"
)

// Recorder logs what one of Gatepost's own commands dispatches. It is a modelcli.Observer.
type Recorder struct {
	log *Log
	Assignment
	// command is the command's name. tier is empty if no one has stated it.
	command string
	tier    Tier
	// dispatches gives the id of each job's dispatch.
	dispatches map[string]string
}

// Recorder refuses a session that is not open, so that no model's time is spent first. An empty
// tier is the one that the policy declares for the role, if any.
func (l *Log) Recorder(policy *Policy, command string, a Assignment, tier Tier) (*Recorder, error) {
	if err := l.require(a.Session); err != nil {
		return nil, err
	}
	a.Role = fold(a.Role)
	tier = cmp.Or(Tier(fold(string(tier))), policy.tiers[a.Role])
	if err := tier.validate(); tier != "" && err != nil {
		return nil, incompleteDispatch.Refuse("%v", err)
	}
	return &Recorder{log: l, Assignment: a, command: command, tier: tier, dispatches: map[string]string{}}, nil
}

// add logs even after an interrupt, since that is an outcome too.
func (r *Recorder) add(ctx context.Context, d draft) (*Event, error) {
	d.task = r.Task
	return last(r.log.add(context.WithoutCancel(ctx), r.Session, d))
}

func provider(reviewer modelcli.Reviewer) string {
	return cmp.Or(strings.ToLower(reviewer.CLI), "command")
}

// Started logs a job's dispatch.
func (r *Recorder) Started(ctx context.Context, job string, reviewer modelcli.Reviewer) error {
	program := provider(reviewer)
	if words := strings.Fields(reviewer.Command); len(words) > 0 && !strings.Contains(words[0], "=") {
		program = words[0]
	}
	e, err := r.add(ctx, draft{eventType: typeDispatch, payload: encode(facts{
		Role: r.Role, Provider: provider(reviewer), Tier: r.tier, Model: cmp.Or(reviewer.Model, program+defaultModel),
		Job: job, Source: r.command,
	})})
	if err == nil {
		r.dispatches[job] = e.ID
	}
	return err
}

// Ended logs a job's result or its error, with the model that answered and what all its attempts cost.
func (r *Recorder) Ended(ctx context.Context, job string, reviewer modelcli.Reviewer, usage modelcli.Usage, failure error) error {
	f := facts{Agent: r.Role, Provider: provider(reviewer), Tier: r.tier, Model: usage.Model, Job: job, Source: r.command, Tokens: unmeasured()}
	if usage.Measured {
		f.Tokens = measured(usage.InputTokens, usage.OutputTokens)
	}
	d := draft{eventType: typeResult, parent: r.dispatches[job]}
	if failure == nil {
		f.RunStatus = "done"
	} else {
		d.eventType = typeError
		f.Error = text.Clip(failure.Error(), 500)
	}
	d.payload = encode(f)
	_, err := r.add(ctx, d)
	return err
}

// Judged logs the command's verdict as the outcome of a gate.
func (r *Recorder) Judged(ctx context.Context, v verdict.Verdict) error {
	f := outcomeFacts(v)
	f.Source = r.command
	_, err := r.add(ctx, draft{eventType: typeOutcome, payload: encode(f)})
	return err
}

// Note logs a step that is no dispatch. Its payload must encode as a JSON object.
func Note[T any](ctx context.Context, r *Recorder, eventType string, payload T) error {
	_, err := r.add(ctx, draft{eventType: eventType, payload: encode(payload)})
	return err
}
