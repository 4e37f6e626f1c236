package review

import (
	"context"
	"errors"

	"github.com/gatepost/gatepost/internal/review/modelcli"
	"github.com/gatepost/gatepost/pkg/check"
)

// Once runs a round for a caller that keeps the ledger itself, as a pull request's comments do.
// The folder then serves only to resume a run that was stopped.
func (r *Request) Once(ctx context.Context, runner modelcli.Runner) (check.Outcome, error) {
	c := r.Change
	if last := lastReport(r.Ledger); last.Finished == c.Head.Commit && last.Base == c.Base.Commit {
		return check.Outcome{}, nil
	}
	unlock, err := r.Folder.Lock(ctx)
	if err != nil {
		return check.Outcome{}, err
	}
	defer unlock()
	p, err := r.Plan(ctx)
	if err == nil {
		err = p.Run(ctx, runner)
	}
	if err == nil {
		err = p.Verify(ctx)
	}
	if err != nil {
		return check.Outcome{}, err
	}
	report, owed := combine(p.answers())
	outcome, err := p.outcome(report)
	return outcome, errors.Join(owed, err)
}
